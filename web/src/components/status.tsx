import { useEffect } from "preact/hooks";
import type { ApiError } from "../api/client";
import { besideDashboard, homeNamespace } from "../api/login";
import { refine } from "../route";
import { Empty } from "./basics";

/** Stands in for data that is loading, or that could not be read. */
export function Unavailable({ error }: { error?: ApiError }) {
  if (!error)
    return (
      <div class="card empty loading" role="status">
        Loading…
      </div>
    );
  return (
    <div class="card" role="alert">
      <Problem error={error} />
    </div>
  );
}

function Problem({ error: { code, message } }: { error: ApiError }) {
  if (code === 401) {
    return besideDashboard ? (
      <Empty title="Sign in first">
        <p>Prism uses the dashboard's login.</p>
        <a class="button primary" href="../login">
          Sign in to the dashboard
        </a>
      </Empty>
    ) : (
      <Empty title="Not signed in">
        <p>
          Run <code>kubectl prism ui</code> and open the address it prints. Each address works once.
        </p>
        <p class="detail">{message}</p>
      </Empty>
    );
  }
  let title = "The request failed";
  if (code === 403) title = "You do not have access";
  else if (code === 404) title = "Not found. Is Prism installed on this control plane?";
  else if (code === 0 || code >= 502) title = "Prism cannot be reached";
  return (
    <Empty title={title}>
      <p class="detail">{message}</p>
    </Empty>
  );
}

/** Says whether the data on screen is current. */
export function Liveness({ error }: { error?: ApiError }) {
  const text = error?.code === 403 ? "Limited access" : "Reconnecting…";
  return (
    <span class={`liveness ${error ? "warn" : "good"}`} role="status" title={error?.message}>
      {error ? text : "Live"}
    </span>
  );
}

/** Takes a tenant, who may not list every namespace, to their own. */
export function useHomeNamespace(namespace: string, loaded: boolean, error?: ApiError): void {
  const refused = !loaded && error?.code === 403;
  useEffect(() => {
    if (namespace && loaded) homeNamespace.set(namespace);
    if (!namespace && refused && homeNamespace.get()) refine({ namespace: homeNamespace.get() });
  }, [namespace, loaded, refused]);
}

/** Unavailable for a list, where another namespace may be within reach. */
export function UnavailableList({ error, namespace }: { error?: ApiError; namespace: string }) {
  if (error?.code !== 403) return <Unavailable error={error} />;
  return (
    <div class="card" role="alert">
      <Empty title={namespace ? `You do not have access to ${namespace}` : "You do not have access to every namespace"}>
        <p>Enter one of yours in the Namespace field above.</p>
        <p class="detail">{error.message}</p>
      </Empty>
    </div>
  );
}
