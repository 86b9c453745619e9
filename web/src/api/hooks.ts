import { useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { ApiError, collection, send, warningsOf, where } from "./client";
import { Feed, type Snapshot } from "./feed";
import { follow, reconsider } from "./freshness";
import type { Stored } from "./types";

/** Recent feeds resume their watch, so going back to a long list does not load it again. */
const recent = new Map<string, Feed<Stored>>();
const recentLimit = 16;

function feedFor(path: string): Feed<Stored> {
  const feed = recent.get(path) ?? new Feed(path);
  recent.delete(path);
  recent.set(path, feed);
  for (const old of [...recent.keys()].slice(0, -recentLimit)) recent.delete(old);
  return feed;
}

/** Follows collections as one. The first is required; the others add to it if they can be read. */
export function useLive<T extends Stored>(paths: string[]): Snapshot<T> {
  const key = paths.join(" ");
  const feeds = useMemo(() => key.split(" ").map(feedFor), [key]);
  const [revision, setRevision] = useState(0);
  // Before the first paint, so that what a feed remembers is never shown as live.
  useLayoutEffect(() => {
    let stop = () => {};
    // A hidden tab asks nothing, and catches up when it is shown.
    const restart = () => {
      stop();
      const running = new AbortController();
      for (const feed of document.hidden ? [] : feeds) {
        void feed.run(running.signal, () => setRevision((n) => n + 1), reconsider);
        running.signal.addEventListener("abort", follow(feed));
      }
      stop = () => running.abort();
    };
    restart();
    document.addEventListener("visibilitychange", restart);
    // A sign-in or sign-out in another tab counts at once.
    addEventListener("storage", restart);
    return () => {
      stop();
      document.removeEventListener("visibilitychange", restart);
      removeEventListener("storage", restart);
    };
  }, [feeds]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: revision stands for the feeds' contents.
  return useMemo(() => {
    const snapshots = feeds.map((feed) => feed.snapshot);
    if (!snapshots[0]?.items) return { error: snapshots[0]?.error };
    if (snapshots.some(({ items, error }) => !items && !error)) return {};
    return {
      items: snapshots.flatMap(({ items }) => (items ?? []) as T[]),
      error: snapshots.find(({ error }) => error)?.error,
    };
  }, [feeds, revision]);
}

/** Gives a screen that shows no collection something by which to tell whether Prism is there. */
export function useHeartbeat(namespace: string): void {
  useLive([where(collection("policymatches", namespace), "metadata.name", "-")]);
}

interface Answer<T> {
  value?: T;
  warnings?: string[];
  error?: ApiError;
  busy?: boolean;
}

/** Returns the latest request's answer, a function that makes one in place of any under way, and one that cancels. */
export function useRequest<T>(): [Answer<T>, (path: string, body?: unknown) => void, () => void] {
  const [answer, setAnswer] = useState<Answer<T>>({});
  const running = useRef<AbortController>();
  useEffect(() => () => running.current?.abort(), []);
  const ask = useCallback(async (path: string, body?: unknown) => {
    running.current?.abort();
    running.current = new AbortController();
    const { signal } = running.current;
    setAnswer(({ value }) => ({ value, busy: true }));
    try {
      const response = await send(path, signal, body);
      const value: T = await response.json();
      if (!signal.aborted) setAnswer({ value, warnings: warningsOf(response) });
    } catch (error) {
      if (!signal.aborted) setAnswer({ error: ApiError.from(error) });
    }
  }, []);
  const cancel = useCallback(() => {
    running.current?.abort();
    setAnswer({});
  }, []);
  return [answer, ask, cancel];
}
