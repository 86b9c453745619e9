import type { ComponentType } from "preact";
import { useEffect, useErrorBoundary, useLayoutEffect, useRef, useState } from "preact/hooks";
import { besideDashboard } from "./api/login";
import { Empty } from "./components/basics";
import { href, type Route, useRoute } from "./route";
import { ObjectView } from "./views/object";
import { Overview } from "./views/overview";
import { Policies } from "./views/policies";
import { PolicyView } from "./views/policy";
import { Preview } from "./views/preview";

const views = new Map<string, ComponentType<Route>>([
  ["", Overview],
  ["object", ObjectView],
  ["policies", Policies],
  ["policy", PolicyView],
  ["preview", Preview],
]);

const sections = [
  { label: "Overview", view: "", detail: "object" },
  { label: "Policies", view: "policies", detail: "policy" },
  { label: "Preview", view: "preview" },
];

export function App() {
  const route = useRoute();
  const main = useRef<HTMLElement>(null);
  const place = route.query.name
    ? href(route.view, { namespace: route.query.namespace, name: route.query.name })
    : route.view;
  // biome-ignore lint/correctness/useExhaustiveDependencies: each new place takes the focus, as a new document would.
  useLayoutEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);
  useEffect(() => {
    addEventListener("keydown", focusSearch);
    return () => removeEventListener("keydown", focusSearch);
  }, []);
  return (
    <>
      <header class="top">
        <a class="brand" href={href("")}>
          <img src="icon.svg" alt="" /> Prism
        </a>
        <nav aria-label="Views">
          {sections.map(({ label, view, detail }) => (
            <a
              key={view}
              href={href(view)}
              aria-current={route.view === view || route.view === detail ? "page" : undefined}
            >
              {label}
            </a>
          ))}
        </nav>
        {besideDashboard && <a href="../">Karmada dashboard</a>}
        <ThemeChoice />
      </header>
      <main ref={main} tabIndex={-1}>
        <View key={place} route={route} />
      </main>
    </>
  );
}

function View({ route }: { route: Route }) {
  const [error] = useErrorBoundary(console.error);
  const Component = views.get(route.view);
  if (error)
    return (
      <div class="card" role="alert">
        <Empty title="This view cannot be shown">
          <p class="detail">{String(error)}</p>
        </Empty>
      </div>
    );
  return Component ? (
    <Component {...route} />
  ) : (
    <div class="card">
      <Empty title="No such page">
        <a href={href("")}>Go to the overview</a>
      </Empty>
    </div>
  );
}

function focusSearch(event: KeyboardEvent): void {
  const search = document.querySelector<HTMLElement>("input[type=search]");
  if (event.key !== "/" || !search || document.activeElement?.matches("input, textarea, select")) return;
  event.preventDefault();
  search.focus();
}

const themeKey = "prism-theme";

function ThemeChoice() {
  const [theme, setTheme] = useState(localStorage.getItem(themeKey) ?? "");
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = theme;
    localStorage.setItem(themeKey, theme);
  }, [theme]);
  return (
    <select aria-label="Theme" value={theme} onChange={(event) => setTheme(event.currentTarget.value)}>
      <option value="">System theme</option>
      <option value="light">Light</option>
      <option value="dark">Dark</option>
    </select>
  );
}
