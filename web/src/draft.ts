import { homeNamespace } from "./api/login";
import { session } from "./api/session";

/** The change that is being previewed. */
export interface Draft {
  text: string;
  namespace: string;
  deleting: boolean;
}

type Asked = Draft & { at: number };

/** One user's draft, and the one that they last had previewed. */
interface Desk {
  user: string;
  draft: Draft;
  asked?: Asked;
  stored: boolean;
}

const storageKey = "prism-draft";

let current: Desk | undefined;

/** Returns the desk of whoever is signed in, and clears away any other's. */
function desk(): Desk {
  const user = session().id;
  if (current?.user === user) return current;
  const saved: Partial<Desk> = JSON.parse(sessionStorage.getItem(storageKey) ?? "{}");
  if (saved.user !== user) sessionStorage.removeItem(storageKey);
  const draft = (saved.user === user && saved.draft) || { text: "", namespace: "", deleting: false };
  current = { user, draft, stored: true };
  return current;
}

export function readDraft(): Draft {
  const { draft } = desk();
  return { ...draft, namespace: draft.namespace || homeNamespace.get() || "default" };
}

/** Keeps a draft for as long as the tab lives. One that may hold a Secret stays out of storage. */
export function writeDraft(draft: Draft): void {
  const own = desk();
  // The items of a list need not name their kind.
  Object.assign(own, { draft, stored: !/\b(Secret|SecretList|stringData)\b/.test(draft.text) });
  try {
    const kept = own.stored ? draft : { ...draft, text: "" };
    sessionStorage.setItem(storageKey, JSON.stringify({ user: own.user, draft: kept }));
  } catch {
    own.stored = false;
  }
}

/** The draft that was last previewed. It lasts while the page is open. */
export const askedDraft = {
  get: () => desk().asked,
  set: (asked: Asked) => void Object.assign(desk(), { asked }),
};

/** Whether the draft would outlast a reload. */
export const isDraftStored = () => desk().stored;

/** Drops a draft that another user left. */
export const claimDraft = () => void desk();

addEventListener("beforeunload", (event) => current?.stored === false && event.preventDefault());
