import type { RefObject } from "preact";
import { useEffect, useLayoutEffect } from "preact/hooks";

/** Where the reader was on a screen. It is kept in that screen's entry of the history. */
interface Place {
  scroll: number;
  /** The address of the link that they left by, and which of the links to it that was. */
  link?: string;
  index?: number;
}

const linksTo = (address: string) =>
  [...document.querySelectorAll<HTMLElement>("main a")].filter((link) => link.getAttribute("href") === address);

function remember({ target }: MouseEvent): void {
  const link = target instanceof Element ? target.closest("a") : null;
  const address = link?.getAttribute("href");
  if (!link || !address) return;
  history.replaceState({ scroll: scrollY, link: address, index: linksTo(address).indexOf(link) } satisfies Place, "");
}

const rememberScroll = () => history.replaceState({ scroll: scrollY } satisfies Place, "");

/** Scrolls as far as the data that has come allows, and again as more comes, until the reader takes over. */
function restoreScroll(top: number): () => void {
  const done = new AbortController();
  const observer = new ResizeObserver(() => {
    scrollTo(0, top);
    if (scrollY >= top - 1) done.abort();
  });
  done.signal.addEventListener("abort", () => observer.disconnect());
  for (const event of ["wheel", "pointerdown", "keydown"])
    addEventListener(event, () => done.abort(), { signal: done.signal });
  scrollTo(0, top);
  observer.observe(document.body);
  return () => done.abort();
}

/** Starts a new screen at its top, as a new document would, and a screen that is returned to where it was left. */
export function usePlace(screen: string, main: RefObject<HTMLElement>): void {
  useEffect(() => {
    history.scrollRestoration = "manual";
    addEventListener("click", remember, true);
    addEventListener("beforeunload", rememberScroll);
    return () => {
      removeEventListener("click", remember, true);
      removeEventListener("beforeunload", rememberScroll);
    };
  }, []);
  // biome-ignore lint/correctness/useExhaustiveDependencies: it runs for each new screen.
  useLayoutEffect(() => {
    const place: Place | null = history.state;
    const link = place?.link ? linksTo(place.link)[place.index ?? 0] : undefined;
    (link ?? main.current)?.focus({ preventScroll: true });
    return restoreScroll(place?.scroll ?? 0);
  }, [screen]);
}
