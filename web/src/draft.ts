import { homeNamespace } from "./api/login";

/** The change that is being previewed. */
export interface Draft {
  text: string;
  namespace: string;
  deleting: boolean;
}

const storageKey = "prism-draft";

let current: Draft | undefined;
let stored = true;

export function readDraft(): Draft {
  current ??= { text: "", namespace: "", deleting: false, ...JSON.parse(sessionStorage.getItem(storageKey) ?? "{}") };
  const draft = current as Draft;
  return { ...draft, namespace: draft.namespace || homeNamespace.get() || "default" };
}

/** Keeps a draft for as long as the tab lives. One that may hold a Secret stays out of storage. */
export function writeDraft(draft: Draft): void {
  current = draft;
  stored = !/\bSecret\b/.test(draft.text);
  try {
    sessionStorage.setItem(storageKey, JSON.stringify(stored ? draft : { ...draft, text: "" }));
  } catch {
    stored = false;
  }
}

/** Whether the draft would outlast a reload. */
export const isDraftStored = () => stored;

addEventListener("beforeunload", (event) => stored || event.preventDefault());
