import { useQuery, useQueryClient } from "@tanstack/preact-query";
import { useState } from "preact/hooks";
import { ApiError, collections, question, send, warningsOf, where } from "./client";
import { polled, type Read, within } from "./poll";

const versionsMs = 2000;
const versionsTimeoutMs = 10_000;
const keptMs = 30 * 60_000;
/** The errors that may pass by themselves. */
const passing = [0, 429, 502, 503, 504];

/** An answer that is worked out once, and so grows old. */
export interface Simulation<T> {
  status?: T;
  warnings: string[];
  error?: ApiError;
  busy: boolean;
  /** When the answer was made, and whether a view has changed since. */
  madeAt: number;
  outdated: boolean;
  again: () => void;
  cancel: () => void;
}

/** Returns the versions of all the views in a namespace's reach that the user may list. Any change moves one of them. */
async function versionsOf(namespace: string, signal: AbortSignal): Promise<Read<string>> {
  const paths = [...new Set([namespace, ""])].flatMap((scope) => [
    ...collections("effectivebindings", scope),
    ...collections("policymatches", scope),
  ]);
  const lists = await Promise.allSettled(
    [...paths, "effectiveclusters"].map(async (path) => {
      const response = await send(where(path, "metadata.name", "-"), within(signal, versionsTimeoutMs));
      const list: { metadata: { resourceVersion: string } } = await response.json();
      return { version: list.metadata.resourceVersion, warnings: warningsOf(response) };
    }),
  );
  const errors = lists.flatMap((list) => (list.status === "rejected" ? [ApiError.from(list.reason)] : []));
  const read = lists.flatMap((list) => (list.status === "fulfilled" ? [list.value] : []));
  const failure = errors.find(({ code }) => code !== 403 || read.length === 0);
  if (failure) throw failure;
  return { value: read.map(({ version }) => version).join(), warnings: read[0]?.warnings ?? [] };
}

/**
 * Asks a question of a kind that is only created, once for each spec and askedAt, or not at all without a spec. The
 * answer is kept, so that it is there on coming back. The namespace is one in which the user may see views.
 */
export function useSimulation<T>(kind: string, spec: unknown, { namespace = "", askedAt = 0 } = {}): Simulation<T> {
  const client = useQueryClient();
  const queryKey = ["simulation", kind, spec, askedAt];
  const [cancelled, setCancelled] = useState("");
  const enabled = spec !== undefined && cancelled !== JSON.stringify(queryKey);
  const versions = useQuery(polled(["versions", namespace], versionsMs, (signal) => versionsOf(namespace, signal)));
  const { data, error, failureReason, isFetching, refetch } = useQuery({
    queryKey,
    enabled,
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: keptMs,
    structuralSharing: false,
    retry: (_, error) => passing.includes(ApiError.from(error).code),
    retryDelay: (attempt, error) => Math.max(Math.min(1000 * 2 ** attempt, 8000), ApiError.from(error).retryAfterMs),
    queryFn: async ({ signal }) => {
      const before = await versionsOf(namespace, signal).catch(() => undefined);
      const madeAt = Date.now();
      const response = await send(`${kind.toLowerCase()}s`, signal, question(kind, spec));
      const { status }: { status: T } = await response.json();
      return { status, warnings: warningsOf(response), madeAt, versions: before?.value };
    },
  });
  const failure = enabled ? (failureReason ?? error) : null;
  const answer = enabled && !isFetching && !failure ? data : undefined;
  const latest = versions.data;
  return {
    status: answer?.status,
    warnings: answer?.warnings ?? [],
    error: failure ? ApiError.from(failure) : undefined,
    busy: enabled && isFetching,
    madeAt: answer?.madeAt ?? 0,
    // A look at the versions that began before the answer was made says nothing of it.
    outdated: !!answer && !!latest && latest.value !== answer.versions && latest.confirmedAt >= answer.madeAt,
    again: () => {
      setCancelled("");
      void refetch();
    },
    cancel: () => {
      setCancelled(JSON.stringify(queryKey));
      void client.cancelQueries({ queryKey, exact: true });
    },
  };
}
