import { ApiError, send, warningsOf, withQuery } from "./client";
import { type Read, type Reader, within } from "./poll";
import type { Stored } from "./types";

const pageSize = 2000;
const watchTimeoutMs = 10_000;
const listTimeoutMs = 60_000;

export interface Collection<T> {
  items: T[];
  version: string;
}

type WatchEvent<T> =
  | { type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK"; object: T }
  | { type: "ERROR"; object: { code: number; message: string } };

export const keyOf = ({ metadata }: Stored) => `${metadata.namespace ?? ""}/${metadata.name}`;

/**
 * Lists a collection once. After that it opens a watch, reads up to the bookmark that says it has caught up, and
 * hangs up. A watch that stayed open would hold one of the six connections that all windows share.
 */
export const collectionReader =
  <T extends Stored>(path: string): Reader<Collection<T>> =>
  async (signal, { value, error }) => {
    // A backlog that took too long once will again.
    if (value && error?.code !== 504) {
      try {
        return await catchUp(path, value, signal);
      } catch (cause) {
        // The version is too old, or the user may list but not watch.
        if (![403, 410].includes(ApiError.from(cause).code)) throw cause;
      }
    }
    return list(path, within(signal, listTimeoutMs));
  };

async function list<T>(path: string, signal: AbortSignal): Promise<Read<Collection<T>>> {
  let items: T[] = [];
  for (let from = ""; ; ) {
    const response = await send(withQuery(path, { limit: `${pageSize}`, continue: from }), signal);
    const page: { items: T[] | null; metadata: { resourceVersion: string; continue?: string } } = await response.json();
    items = items.concat(page.items ?? []);
    from = page.metadata.continue ?? "";
    if (!from) return { value: { items, version: page.metadata.resourceVersion }, warnings: warningsOf(response) };
  }
}

/** Takes in what was missed all at once, so that no history is replayed on the screen. */
async function catchUp<T extends Stored>(
  path: string,
  { items, version }: Collection<T>,
  signal: AbortSignal,
): Promise<Read<Collection<T>>> {
  const hangUp = new AbortController();
  const query = { watch: "true", allowWatchBookmarks: "true", resourceVersion: version, timeoutSeconds: "2" };
  const missed = new Map<string, T | undefined>();
  try {
    const response = await send(
      withQuery(path, query),
      within(AbortSignal.any([signal, hangUp.signal]), watchTimeoutMs),
    );
    for await (const line of lines(response)) {
      const event: WatchEvent<T> = JSON.parse(line);
      if (event.type === "ERROR") throw new ApiError(event.object.code, event.object.message);
      version = event.object.metadata.resourceVersion;
      if (event.type === "BOOKMARK") break;
      missed.set(keyOf(event.object), event.type === "DELETED" ? undefined : event.object);
    }
    if (missed.size > 0) {
      const all = new Map([...items.map((item) => [keyOf(item), item] as const), ...missed]);
      items = [...all.values()].filter((item) => item !== undefined);
    }
    return { value: { items, version }, warnings: warningsOf(response) };
  } finally {
    hangUp.abort();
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
