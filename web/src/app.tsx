import { QueryClientProvider } from "@tanstack/preact-query";
import type { ComponentType } from "preact";
import { useEffect, useErrorBoundary, useLayoutEffect, useRef, useState } from "preact/hooks";
import { IsLive, useFreshness } from "./api/freshness";
import { besideDashboard, onFiles } from "./api/login";
import { useSession } from "./api/session";
import { Empty } from "./components/basics";
import { FilesBanner } from "./components/files";
import { FreshnessBanner, Liveness } from "./components/status";
import { claimDraft } from "./draft";
import { usePlace } from "./place";
import { href, type Route, useRoute } from "./route";
import { ClusterView } from "./views/cluster";
import { ControlPlane } from "./views/controlplane";
import { Drain } from "./views/drain";
import { Drill } from "./views/drill";
import { Fleet } from "./views/fleet";
import { HistoryView } from "./views/history";
import { ObjectView } from "./views/object";
import { Overview } from "./views/overview";
import { Policies } from "./views/policies";
import { PolicyView } from "./views/policy";
import { Preview } from "./views/preview";
import { Rules } from "./views/rules";

const views = new Map<string, ComponentType<Route>>([
  ["", Overview],
  ["object", ObjectView],
  ["fleet", Fleet],
  ["cluster", ClusterView],
  ["policies", Policies],
  ["policy", PolicyView],
  ["rules", Rules],
  ["history", HistoryView],
  ["preview", Preview],
  ["drill", Drill],
  ["drain", Drain],
  ["control-plane", ControlPlane],
]);

const sections = [
  { label: "Overview", view: "", detail: "object", lists: true },
  { label: "Fleet", view: "fleet", detail: "cluster", lists: true },
  { label: "Policies", view: "policies", detail: "policy", lists: true },
  { label: "Rules", view: "rules", lists: true },
  { label: "History", view: "history", lists: true },
  { label: "Preview", view: "preview" },
  { label: "Drill", view: "drill", detail: "drain" },
  { label: "Control plane", view: "control-plane" },
];

/** Starts afresh for each user, so that nothing of one reaches the next. */
export function App() {
  const { id, queries } = useSession();
  claimDraft();
  return (
    <QueryClientProvider key={id} client={queries}>
      <Screens />
    </QueryClientProvider>
  );
}

function Screens() {
  const route = useRoute();
  const freshness = useFreshness();
  const main = useRef<HTMLElement>(null);
  const screen = route.query.name
    ? href(route.view, { namespace: route.query.namespace, name: route.query.name })
    : route.view;
  usePlace(screen, main);
  useEffect(() => {
    addEventListener("keydown", focusSearch);
    return () => removeEventListener("keydown", focusSearch);
  }, []);
  // The lists share one namespace, and each has its other filters again when it is returned to.
  const filters = useRef({ namespace: route.query.namespace, byView: new Map<string, Route["query"]>() }).current;
  if (sections.some(({ view, lists }) => lists && view === route.view)) {
    filters.namespace = route.query.namespace;
    filters.byView.set(route.view, route.query);
  }
  return (
    <>
      <header class="top">
        <a class="brand" href={href("")}>
          <img src="icon.svg" alt="" /> Prism
        </a>
        <nav aria-label="Views">
          {sections.map(({ label, view, detail, lists }) => (
            <a
              key={view}
              href={href(view, lists ? { ...filters.byView.get(view), namespace: filters.namespace } : {})}
              aria-current={route.view === view || route.view === detail ? "page" : undefined}
            >
              {label}
            </a>
          ))}
        </nav>
        <Liveness freshness={freshness} />
        {besideDashboard && <a href="../">Karmada dashboard</a>}
        <ThemeChoice />
      </header>
      {onFiles && <FilesBanner />}
      <FreshnessBanner freshness={freshness} />
      <main ref={main} tabIndex={-1} class={freshness.state === "old" ? "old" : undefined}>
        <IsLive.Provider value={freshness.state === "live"}>
          <View key={screen} route={route} />
        </IsLive.Provider>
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
  if (event.key !== "/" || !search || document.activeElement?.matches("input, textarea, select, .editor-host")) return;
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
