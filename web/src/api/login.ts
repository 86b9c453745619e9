// The dashboard keeps its bearer token under this key, on the origin that we share.
const dashboardTokenKey = "token";
const sessionKey = "prism-session";
const namespaceKey = "prism-namespace";

/** Whether the page runs beside the dashboard, or else under `kubectl prism ui`. */
export let besideDashboard = false;

/** Whether the answers come from files. Nothing is then live, applied or healthy. */
export let onFiles = false;

export function token(): string {
  return localStorage.getItem(besideDashboard ? dashboardTokenKey : sessionKey) ?? "";
}

/** Tells one user's stored things from another's. It is a short digest of the whole token, and no credential. */
export const userId = () =>
  `${[...token()].reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 0x01000193), 0x811c9dc5) >>> 0}`;

/** The user's own namespace: that of the kubeconfig, or the last one that a tenant could read. */
export const homeNamespace = {
  get(): string {
    const [user, namespace = ""] = (localStorage.getItem(namespaceKey) ?? "").split("/");
    return user === userId() ? namespace : "";
  },
  set: (namespace: string) => localStorage.setItem(namespaceKey, `${userId()}/${namespace}`),
};

/** Learns who serves the page, and trades a one-time token in the address for a session. */
export async function logIn(): Promise<void> {
  const config: { dashboard: boolean; files?: boolean } = await (await fetch("config.json")).json();
  besideDashboard = config.dashboard;
  onFiles = config.files ?? false;
  const [, ticket, screen = "/"] = /^#token=(\w+)(\/.*)?$/.exec(location.hash) ?? [];
  if (!ticket) return;
  history.replaceState(null, "", `#${screen}`);
  const response = await fetch("session", { method: "POST", headers: { Authorization: `Bearer ${ticket}` } });
  // A spent token is no error in the browser that spent it. Any other gets a 401 from the API.
  if (!response.ok) return;
  const session: { token: string; namespace: string } = await response.json();
  localStorage.setItem(sessionKey, session.token);
  homeNamespace.set(session.namespace);
}
