import { ApiError, send, warningsOf } from "./client";
import type { Stored } from "./types";

const pageSize = 2000;
const pollMs = 1000;
const longestRetryMs = 4000;
const watchTimeoutMs = 10_000;
const listTimeoutMs = 60_000;

export interface Snapshot<T> {
  /** Absent until a list has succeeded. */
  items?: T[];
  /** Why the last request failed. */
  error?: ApiError;
}

type WatchEvent<T> =
  | { type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK"; object: T }
  | { type: "ERROR"; object: { code: number; message: string } };

export const keyOf = ({ metadata }: Stored) => `${metadata.namespace ?? ""}/${metadata.name}`;

/** The warning of a Prism that is cut off from Karmada. */
export const isCutOff = (warning: string) => warning.includes("may be old");

/**
 * A collection that is kept current. It keeps its place between runs.
 *
 * Each second it opens a watch, reads up to the bookmark that says it has caught up, and hangs up. That is its
 * heartbeat too. A watch that stayed open would hold one of the six connections that all windows share.
 */
export class Feed<T extends Stored> {
  snapshot: Snapshot<T> = {};
  /** When the items were last known to be what Karmada has, or 0. */
  confirmedAt = 0;
  /** False from the start of a run until its first answer. */
  answered = false;
  warnings: string[] = [];
  private items?: Map<string, T>;
  private version = "";

  constructor(private readonly path: string) {}

  /** Calls changed when the snapshot is new, and polled after every request. */
  async run(signal: AbortSignal, changed: () => void, polled: () => void): Promise<void> {
    this.answered = false;
    for (let failures = 0; !signal.aborted; ) {
      const { news, error } = await this.poll(signal);
      if (signal.aborted) return;
      if (error?.code === 410) continue;
      this.answered = true;
      if (news || error?.message !== this.snapshot.error?.message) {
        this.snapshot = { items: this.items && [...this.items.values()], error };
        changed();
      }
      polled();
      failures = error ? failures + 1 : 0;
      const pause = Math.max(
        Math.min(pollMs * 2 ** Math.max(0, failures - 2), longestRetryMs),
        error?.retryAfterMs ?? 0,
      );
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }

  private async poll(signal: AbortSignal): Promise<{ news: boolean; error?: ApiError }> {
    const listing = !this.version;
    const [asked, hangUp] = [Date.now(), new AbortController()];
    const bounded = AbortSignal.any([
      signal,
      hangUp.signal,
      AbortSignal.timeout(listing ? listTimeoutMs : watchTimeoutMs),
    ]);
    try {
      const news = listing ? await this.list(bounded) : await this.catchUp(bounded);
      if (!this.warnings.some(isCutOff)) this.confirmedAt = listing ? Date.now() : asked;
      return { news };
    } catch (cause) {
      const error = ApiError.from(cause);
      // A user who lost access loses the data too. One who may list but not watch lists each time.
      const lost = error.code === 401 || (error.code === 403 && listing);
      if (lost) this.items = undefined;
      if (lost || error.code === 403 || error.code === 410 || error.code === 504) this.version = "";
      if (error.code === 403 && !listing) return this.poll(signal);
      return { news: lost && this.snapshot.items !== undefined, error };
    } finally {
      hangUp.abort();
    }
  }

  private async get(parameters: Record<string, string>, signal: AbortSignal): Promise<Response> {
    const query = new URLSearchParams(parameters);
    const response = await send(`${this.path}${this.path.includes("?") ? "&" : "?"}${query}`, signal);
    this.warnings = warningsOf(response);
    return response;
  }

  private async list(signal: AbortSignal): Promise<boolean> {
    const items = new Map<string, T>();
    let page: { items: T[] | null; metadata: { resourceVersion: string; continue?: string } } | undefined;
    do {
      page = await (await this.get({ limit: `${pageSize}`, continue: page?.metadata.continue ?? "" }, signal)).json();
      for (const item of page?.items ?? []) items.set(keyOf(item), item);
    } while (page?.metadata.continue);
    this.items = items;
    this.version = page?.metadata.resourceVersion ?? "";
    return true;
  }

  /** Takes in what was missed all at once, so that no history is replayed on the screen. */
  private async catchUp(signal: AbortSignal): Promise<boolean> {
    const parameters = {
      watch: "true",
      allowWatchBookmarks: "true",
      resourceVersion: this.version,
      timeoutSeconds: "2",
    };
    const missed = new Map<string, T | undefined>();
    let version = this.version;
    for await (const line of lines(await this.get(parameters, signal))) {
      const event: WatchEvent<T> = JSON.parse(line);
      if (event.type === "ERROR") throw new ApiError(event.object.code, event.object.message);
      version = event.object.metadata.resourceVersion;
      if (event.type === "BOOKMARK") break;
      missed.set(keyOf(event.object), event.type === "DELETED" ? undefined : event.object);
    }
    signal.throwIfAborted();
    for (const [key, item] of missed) {
      if (item) this.items?.set(key, item);
      else this.items?.delete(key);
    }
    this.version = version;
    return missed.size > 0;
  }
}

async function* lines(response: Response): AsyncGenerator<string> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const complete = (rest + chunk.value).split("\n");
    rest = complete.pop() ?? "";
    yield* complete.filter(Boolean);
  }
}
