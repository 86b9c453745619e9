import { useCallback, useEffect, useMemo, useRef, useState } from "preact/hooks";
import { ApiError, request } from "./client";
import { Feed, type Snapshot } from "./feed";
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
  useEffect(() => {
    let running = new AbortController();
    // A browser opens six HTTP/1 connections to a host, so hidden tabs give theirs up.
    const follow = () => {
      running.abort();
      running = new AbortController();
      if (document.hidden) return;
      for (const feed of feeds) void feed.run(running.signal, () => setRevision((n) => n + 1));
    };
    follow();
    document.addEventListener("visibilitychange", follow);
    return () => {
      running.abort();
      document.removeEventListener("visibilitychange", follow);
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

interface Answer<T> {
  value?: T;
  error?: ApiError;
  busy?: boolean;
}

/** Returns the latest request's answer, and a function that makes a request in place of any under way. */
export function useRequest<T>(): [Answer<T>, (path: string, body?: unknown) => void] {
  const [answer, setAnswer] = useState<Answer<T>>({});
  const running = useRef<AbortController>();
  useEffect(() => () => running.current?.abort(), []);
  const ask = useCallback((path: string, body?: unknown) => {
    running.current?.abort();
    running.current = new AbortController();
    const { signal } = running.current;
    setAnswer(({ value }) => ({ value, busy: true }));
    request<T>(path, signal, body).then(
      (value) => signal.aborted || setAnswer({ value }),
      (error) => signal.aborted || setAnswer({ error: ApiError.from(error) }),
    );
  }, []);
  return [answer, ask];
}
