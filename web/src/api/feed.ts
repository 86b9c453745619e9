import { ApiError, request, send } from "./client";
import type { Stored } from "./types";

const pageSize = 2000;
const watchSeconds = 60;
const longestRetryMs = 8000;
/** Events within this time share one render. */
const batchMs = 100;

export interface Snapshot<T> {
  /** Absent until a list has succeeded. */
  items?: T[];
  /** Why the items are absent or no longer live. */
  error?: ApiError;
}

type WatchEvent<T> =
  | { type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK"; object: T }
  | { type: "ERROR"; object: { code: number; message: string } };

export const keyOf = ({ metadata }: Stored) => `${metadata.namespace ?? ""}/${metadata.name}`;

/** A collection kept current by list and watch. It keeps its place between runs. */
export class Feed<T extends Stored> {
  snapshot: Snapshot<T> = {};
  private items?: Map<string, T>;
  private version = "";

  constructor(private readonly path: string) {}

  async run(signal: AbortSignal, changed: () => void): Promise<void> {
    let timer: number | undefined;
    let error: ApiError | undefined;
    let failures = 0;
    const flush = () => {
      clearTimeout(timer);
      timer = undefined;
      this.snapshot = { items: this.items && [...this.items.values()], error };
      changed();
    };
    const progress = () => {
      error = undefined;
      timer ??= window.setTimeout(flush, batchMs);
    };
    while (!signal.aborted) {
      const started = Date.now();
      try {
        if (!this.version) {
          await this.list(signal);
          error = undefined;
          flush();
        }
        await this.watch(signal, progress);
      } catch (cause) {
        if (signal.aborted) return;
        error = ApiError.from(cause);
        // A user who lost access loses the data too. One who may list but not watch keeps it, and polls.
        if (error.code === 401 || (error.code === 403 && !this.version)) this.items = undefined;
        if (error.code !== 0) this.version = "";
        if (error.code === 410) error = undefined;
        flush();
      }
      if (Date.now() - started > longestRetryMs) failures = 0;
      await new Promise((resolve) => setTimeout(resolve, Math.min(250 * 2 ** failures++, longestRetryMs)));
    }
  }

  private url(parameters: Record<string, string>): string {
    return `${this.path}${this.path.includes("?") ? "&" : "?"}${new URLSearchParams(parameters)}`;
  }

  private async list(signal: AbortSignal): Promise<void> {
    const items = new Map<string, T>();
    let page: { items: T[] | null; metadata: { resourceVersion: string; continue?: string } } | undefined;
    do {
      page = await request(this.url({ limit: `${pageSize}`, continue: page?.metadata.continue ?? "" }), signal);
      for (const item of page?.items ?? []) items.set(keyOf(item), item);
    } while (page?.metadata.continue);
    this.items = items;
    this.version = page?.metadata.resourceVersion ?? "";
  }

  private async watch(signal: AbortSignal, progress: () => void): Promise<void> {
    const response = await send(
      this.url({
        watch: "true",
        allowWatchBookmarks: "true",
        resourceVersion: this.version,
        timeoutSeconds: `${watchSeconds}`,
      }),
      // The server ends each watch, so one that outlives its timeout has died silently.
      AbortSignal.any([signal, AbortSignal.timeout((watchSeconds + 15) * 1000)]),
    );
    progress();
    for await (const line of lines(response)) {
      const event: WatchEvent<T> = JSON.parse(line);
      if (event.type === "ERROR") throw new ApiError(event.object.code, event.object.message);
      this.version = event.object.metadata.resourceVersion;
      if (event.type === "BOOKMARK") continue;
      if (event.type === "DELETED") this.items?.delete(keyOf(event.object));
      else this.items?.set(keyOf(event.object), event.object);
      progress();
    }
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
