import { useEffect, useState } from "preact/hooks";
import type { ApiError } from "./client";
import { type Feed, isCutOff } from "./feed";
import type { Stored } from "./types";

/** How long data counts as live after the server last confirmed it. */
const liveMs = 6000;

/** What can be said of all the data on the screen. */
export interface Freshness {
  state: "live" | "connecting" | "old" | "none";
  /** For old data: when it was last confirmed, if it ever was, and why it is old. */
  since?: number;
  cause?: ApiError | "cut off" | "silent";
  /** The server's other warnings. */
  doubts: string[];
}

/** The feeds behind the screen, with the time at which each was started. */
const followed = new Map<Feed<Stored>, number>();
const listeners = new Set<() => void>();

export function reconsider(): void {
  for (const listener of listeners) listener();
}

/** Counts a feed towards the screen's freshness until the function that it returns is called. */
export function follow(feed: Feed<Stored>): () => void {
  followed.set(feed, Date.now());
  reconsider();
  return () => followed.delete(feed);
}

function judge(): Freshness {
  // What the user may not read is not on the screen.
  const feeds = [...followed].filter(([{ snapshot }]) => snapshot.error?.code !== 403 && snapshot.error?.code !== 401);
  const warnings = [...new Set(feeds.flatMap(([feed]) => feed.warnings))];
  const doubts = warnings.filter((warning) => !isCutOff(warning));
  if (feeds.length === 0) return { state: "none", doubts };
  const error = feeds.find(([feed]) => feed.answered && feed.snapshot.error)?.[0].snapshot.error;
  const silent = feeds.some(([feed, started]) => Date.now() - Math.max(feed.confirmedAt, started) > liveMs);
  const cause = error ?? (warnings.some(isCutOff) ? "cut off" : silent ? "silent" : undefined);
  if (cause) {
    const confirmed = feeds.map(([feed]) => feed.confirmedAt).filter(Boolean);
    return { state: "old", cause, doubts, since: confirmed.length > 0 ? Math.min(...confirmed) : undefined };
  }
  return { state: feeds.every(([feed]) => feed.answered) ? "live" : "connecting", doubts };
}

const fingerprint = ({ cause, ...rest }: Freshness) => JSON.stringify([rest, String(cause)]);

/** The one judgement of whether the screen may be trusted. */
export function useFreshness(): Freshness {
  const [freshness, setFreshness] = useState(judge);
  useEffect(() => {
    const update = () => {
      const next = judge();
      setFreshness((current) => (fingerprint(current) === fingerprint(next) ? current : next));
    };
    update();
    listeners.add(update);
    // A server that hangs gives no event.
    const timer = setInterval(update, 500);
    return () => {
      listeners.delete(update);
      clearInterval(timer);
    };
  }, []);
  return freshness;
}
