// Every card loads its data through these hooks, or through useSimulation.
import { useQueries, useQuery } from "@tanstack/preact-query";
import { type ApiError, send, warningsOf } from "./client";
import { type Collection, collectionReader } from "./collection";
import { type Polled, polled, within } from "./poll";
import type { Stored } from "./types";

const watchMs = 1000;
const answerMs = 2000;
const answerTimeoutMs = 30_000;

export interface Live<T> {
  /** Absent until a list has succeeded. */
  items?: T[];
  /** Why the last request failed. */
  error?: ApiError;
}

/** Follows collections as one. The first is required; the others add to it if they can be read. */
export function useLive<T extends Stored>(paths: string[]): Live<T> {
  return useQueries({
    queries: paths.map((path) => polled(["collection", path], watchMs, collectionReader<T>(path))),
    combine: joined<T>,
  });
}

function joined<T>(results: { data?: Polled<Collection<T>> }[]): Live<T> {
  const all = results.map(({ data }) => data);
  if (!all[0]?.value) return { error: all[0]?.error };
  if (all.includes(undefined)) return {};
  return { items: all.flatMap((one) => one?.value?.items ?? []), error: all.find((one) => one?.error)?.error };
}

/** Follows what has no watch, such as a manifest, by asking again. With no path it asks nothing. */
export function useAnswer<T>(path: string | undefined): { value?: T; error?: ApiError } {
  const { data } = useQuery({
    ...polled<{ text: string; answer: T }>(["answer", path], answerMs, async (signal, last) => {
      const response = await send(path ?? "", within(signal, answerTimeoutMs));
      const text = await response.text();
      const value = text === last.value?.text ? last.value : { text, answer: JSON.parse(text) };
      return { value, warnings: warningsOf(response) };
    }),
    enabled: path !== undefined,
  });
  return { value: data?.value?.answer, error: data?.error };
}
