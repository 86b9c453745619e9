import { QueryClient } from "@tanstack/preact-query";
import { useEffect, useState } from "preact/hooks";
import { token, userId } from "./login";

/** All that the page holds for one user. */
export interface Session {
  token: string;
  id: string;
  queries: QueryClient;
}

let current: Session | undefined;
const listeners = new Set<(session: Session) => void>();

/** Returns the session of whoever is signed in now. The last user's ends here, with all its data and requests. */
export function session(): Session {
  const now = token();
  if (current?.token === now) return current;
  current?.queries.clear();
  // Loopback answers while the browser counts as offline.
  const queries = new QueryClient({ defaultOptions: { queries: { networkMode: "always", gcTime: 120_000 } } });
  current = { token: now, id: userId(), queries };
  for (const listener of listeners) listener(current);
  return current;
}

/** Follows a sign-in or sign-out, which may be in another tab, or while this page was set aside. */
export function useSession(): Session {
  const [shown, setShown] = useState(session);
  useEffect(() => {
    const events = ["storage", "pageshow"];
    listeners.add(setShown);
    for (const event of events) addEventListener(event, session);
    setShown(session());
    return () => {
      listeners.delete(setShown);
      for (const event of events) removeEventListener(event, session);
    };
  }, []);
  return shown;
}
