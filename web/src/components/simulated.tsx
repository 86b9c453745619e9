import type { ComponentChildren } from "preact";
import type { Simulation } from "../api/simulation";
import { Unavailable } from "./status";

/** Shows a simulation's answer with its age, or why there is none. `idle` stands in while nothing is asked. */
export function Simulated<T>({
  simulation: { status, error, busy, madeAt, outdated, again, cancel },
  idle,
  children,
}: {
  simulation: Simulation<T>;
  idle?: ComponentChildren;
  children: (status: T) => ComponentChildren;
}) {
  if (busy) return <Unavailable error={error} onCancel={cancel} />;
  if (error) return <Unavailable error={error} onRetry={again} />;
  if (!status) return <>{idle}</>;
  return (
    <>
      <p class={outdated ? "made banner warn" : "made muted"}>
        <span>
          Worked out at {new Date(madeAt).toLocaleTimeString()}.
          {outdated && <strong> The control plane has changed since, so this may be old.</strong>}
        </span>
        <button type="button" onClick={again}>
          Ask again
        </button>
      </p>
      <div class={outdated ? "stack old" : "stack"}>{children(status)}</div>
    </>
  );
}
