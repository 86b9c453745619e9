import { queryOptions } from "@tanstack/preact-query";
import { ApiError } from "./client";

const longestRetryMs = 4000;

/** The warning of a Prism that is cut off from Karmada. */
export const isCutOff = (warning: string) => warning.includes("may be old");

/** What one request brought. */
export interface Read<T> {
  value: T;
  warnings: string[];
}

/** Something that is read again and again. A failure is part of it, as the last value may stay on the screen. */
export interface Polled<T> {
  value?: T;
  warnings: string[];
  /** Why the last request failed, and how many did in a row. */
  error?: ApiError;
  failures: number;
  /** When the value was last known to be what Karmada has, or 0. */
  confirmedAt: number;
}

/** Reads a value, given the last one and the error since then. */
export type Reader<T> = (signal: AbortSignal, last: Polled<T>) => Promise<Read<T>>;

const unread = { warnings: [], failures: 0, confirmedAt: 0 };

/** The errors after which the last value is no longer the user's to see, or no longer there. */
const voiding = [401, 403, 404];

/** The query that keeps a value current while it is on the screen. */
export function polled<T>(key: unknown[], intervalMs: number, read: Reader<T>) {
  return queryOptions({
    queryKey: ["polled", ...key],
    structuralSharing: false,
    queryFn: async ({ client, queryKey, signal }): Promise<Polled<T>> => {
      const last: Polled<T> = client.getQueryData(queryKey) ?? unread;
      const askedAt = Date.now();
      try {
        const { value, warnings } = await read(signal, last);
        return { value, warnings, failures: 0, confirmedAt: warnings.some(isCutOff) ? last.confirmedAt : askedAt };
      } catch (cause) {
        const error = ApiError.from(cause);
        return {
          ...(voiding.includes(error.code) ? unread : last),
          error: error.message === last.error?.message ? last.error : error,
          failures: last.failures + 1,
        };
      }
    },
    refetchInterval: ({ state: { data } }) =>
      Math.max(
        Math.min(intervalMs * 2 ** Math.max(0, (data?.failures ?? 0) - 2), longestRetryMs),
        data?.error?.retryAfterMs ?? 0,
      ),
  });
}

export const within = (signal: AbortSignal, ms: number) => AbortSignal.any([signal, AbortSignal.timeout(ms)]);
