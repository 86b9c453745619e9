import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import type { ApiError } from "../api/client";
import type { Freshness } from "../api/freshness";
import { besideDashboard, homeNamespace, onFiles } from "../api/login";
import { refine } from "../route";
import { Empty } from "./basics";

/** Stands in for data that is loading, or that could not be read. */
export function Unavailable({
  error,
  onCancel,
  onRetry,
}: {
  error?: ApiError;
  onCancel?: () => void;
  onRetry?: () => void;
}) {
  if (!error)
    return (
      <div class="card empty loading" aria-busy="true">
        Loading…
        {onCancel && (
          <button type="button" onClick={onCancel}>
            Cancel
          </button>
        )}
      </div>
    );
  const { title, advice } = explain(error);
  return (
    <div class="card" role="alert">
      <Empty title={title}>
        {advice && <p>{advice}</p>}
        {error.code !== 0 && <p class="detail">{error.message}</p>}
        {onCancel && (
          <button type="button" onClick={onCancel}>
            Stop trying
          </button>
        )}
        {onRetry && (
          <button type="button" onClick={onRetry}>
            Ask again
          </button>
        )}
      </Empty>
    </div>
  );
}

const doctor = (
  <>
    Run <code>kubectl prism doctor</code> to find out why.
  </>
);

/** The command leads back to this screen. A quote in the address must not end the shell's. */
const restart = () => (
  <>
    Run <code>kubectl prism ui '{location.hash.replaceAll("'", "%27") || "#/"}'</code>
    {onFiles && " with the same files"} and open the address it prints. Each address works once.
  </>
);

/** Says what happened to a request, and what to do. */
function explain({ code }: ApiError): { title: string; advice?: ComponentChildren } {
  switch (code) {
    case 0:
      return besideDashboard
        ? { title: "The dashboard does not answer", advice: "Check your connection, and that its gateway runs." }
        : { title: "kubectl prism ui has ended", advice: restart() };
    case 401:
      return besideDashboard
        ? { title: "Sign in first", advice: <a href="../login">Sign in to the dashboard</a> }
        : { title: "Not signed in", advice: <>{restart()} If that does not help, renew your kubeconfig's login.</> };
    case 403:
      return { title: "You do not have access" };
    case 404:
      return { title: "Not found", advice: <>Prism may be missing, or older than this page. {doctor}</> };
    case 429:
      return { title: "The server is too busy", advice: "It asks to be tried again in a moment." };
    case 502:
      return { title: "The Karmada API server cannot be reached", advice: doctor };
    case 503:
      return { title: "Prism is not available", advice: <>It may be starting. {doctor}</> };
    case 504:
      return { title: "Prism does not answer in time", advice: doctor };
    default:
      return { title: "The request failed", advice: code >= 500 ? doctor : undefined };
  }
}

/** Says in a word whether the data on screen is current. */
export function Liveness({ freshness: { state } }: { freshness: Freshness }) {
  const [tone, text] = {
    live: onFiles ? ["info", "From files"] : ["good", "Live"],
    connecting: ["plain", "Catching up…"],
    old: ["warn", "Not live"],
    none: ["plain", "No data"],
  }[state];
  return (
    <span class={`liveness ${tone}`} role="status">
      {text}
    </span>
  );
}

/** Says since when the data is old, why, and what to do. */
export function FreshnessBanner({ freshness: { state, since, cause, doubts } }: { freshness: Freshness }) {
  const { title, advice } =
    typeof cause === "object"
      ? explain(cause)
      : { title: cause === "cut off" ? "Prism is cut off from Karmada" : "Prism does not answer", advice: doctor };
  const age = since ? `What you see is from ${new Date(since).toLocaleTimeString()}.` : "What you see may be old.";
  return (
    <aside class="banners" aria-label="Freshness" aria-live="polite">
      {state === "old" && (
        <p class="banner warn">
          <strong>
            {title}. {age}
          </strong>{" "}
          {advice} The page keeps trying.
        </p>
      )}
      {doubts.map((doubt) => (
        <p key={doubt} class="banner warn">
          {doubt}.
        </p>
      ))}
    </aside>
  );
}

/** Remembers a namespace that a tenant could read, to offer it again. */
export function useHomeNamespace(namespace: string, loaded: boolean): void {
  useEffect(() => {
    if (besideDashboard && namespace && loaded) homeNamespace.set(namespace);
  }, [namespace, loaded]);
}

/** Whether a report was refused because its namespace does not exist. */
export const lacksNamespace = (error?: ApiError) => error?.code === 404 && error.message.startsWith('namespaces "');

export function NoSuchNamespace({ namespace }: { namespace: string }) {
  return (
    <Empty title="No such namespace">
      <p>There is no namespace {namespace}.</p>
      <button type="button" onClick={() => refine({ namespace: "" })}>
        Show all namespaces
      </button>
    </Empty>
  );
}

/** Unavailable for a list, where another namespace may be within reach. Only the user changes the filter. */
export function UnavailableList({ error, namespace }: { error?: ApiError; namespace: string }) {
  if (lacksNamespace(error))
    return (
      <div class="card">
        <NoSuchNamespace namespace={namespace} />
      </div>
    );
  if (error?.code !== 403) return <Unavailable error={error} />;
  const home = homeNamespace.get();
  return (
    <div class="card" role="alert">
      <Empty title={namespace ? `You do not have access to ${namespace}` : "You do not have access to every namespace"}>
        <p>Enter one of yours in the Namespace field above.</p>
        {home && home !== namespace && (
          <button type="button" class="primary" onClick={() => refine({ namespace: home })}>
            Show {home}
          </button>
        )}
        <p class="detail">{error.message}</p>
      </Empty>
    </div>
  );
}
