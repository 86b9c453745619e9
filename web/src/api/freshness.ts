import { type Query, type QueryClient, useQueryClient } from "@tanstack/preact-query";
import { createContext } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { ApiError } from "./client";
import { isCutOff, type Polled } from "./poll";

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

/** Whether an error is the server's answer to the question, which its card shows, and no sign of trouble. */
const isAnswer = (error?: ApiError) => !!error && [400, 401, 403, 404].includes(error.code);

/** Judges the polled queries that are on the screen. */
class Judge {
  /** When each came on the screen. What it had before that is not live. */
  private shownAt = new Map<Query, number>();
  private last: Freshness = { state: "none", doubts: [] };

  constructor(private readonly client: QueryClient) {}

  judge(): Freshness {
    const now = Date.now();
    // A hidden tab asks nothing, and starts afresh when it is shown.
    const queries = document.hidden
      ? []
      : this.client.getQueryCache().findAll({ queryKey: ["polled"], type: "active" });
    this.shownAt = new Map(queries.map((query) => [query, this.shownAt.get(query) ?? now]));
    const all = [...this.shownAt].map(([{ state }, shownAt]) => {
      const data = state.data as Polled<unknown> | undefined;
      return { ...data, shownAt, heardAt: state.dataUpdatedAt, answered: state.dataUpdatedAt >= shownAt };
    });
    const shown = all.filter(({ error }) => !isAnswer(error));
    const warnings = [...new Set(shown.flatMap(({ warnings = [] }) => warnings))];
    const doubts = warnings.filter((warning) => !isCutOff(warning));
    const silent = shown.some(({ heardAt, shownAt }) => now - Math.max(heardAt, shownAt) > liveMs);
    // Another screen is no news of the server.
    const standing = all.some(({ answered }) => answered) ? undefined : this.last.cause;
    const cause =
      shown.find(({ answered, error }) => answered && error)?.error ??
      (warnings.some(isCutOff) ? "cut off" : silent ? "silent" : standing);
    if (cause) {
      const confirmed = shown.flatMap(({ confirmedAt }) => confirmedAt || []);
      this.last = { state: "old", cause, doubts, since: confirmed.length > 0 ? Math.min(...confirmed) : undefined };
    } else {
      const state = shown.length === 0 ? "none" : shown.every(({ answered }) => answered) ? "live" : "connecting";
      this.last = { state, doubts };
    }
    return this.last;
  }
}

const fingerprint = ({ cause, ...rest }: Freshness) => JSON.stringify([rest, String(cause)]);

/** Whether the header says "Live", for a card whose words depend on that. */
export const IsLive = createContext(false);

/** The one judgement of whether the screen may be trusted. Cards read IsLive: a second judge would start later. */
export function useFreshness(): Freshness {
  const client = useQueryClient();
  const [freshness, setFreshness] = useState<Freshness>({ state: "connecting", doubts: [] });
  useLayoutEffect(() => {
    const judge = new Judge(client);
    const update = () => {
      const next = judge.judge();
      setFreshness((current) => (fingerprint(current) === fingerprint(next) ? current : next));
    };
    const unsubscribe = client.getQueryCache().subscribe(() => queueMicrotask(update));
    // A server that hangs gives no event.
    const timer = setInterval(update, 500);
    return () => {
      unsubscribe();
      clearInterval(timer);
    };
  }, [client]);
  return freshness;
}
