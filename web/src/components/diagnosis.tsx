import { useAnswer } from "../api/hooks";
import type { Diagnosis } from "../api/types";
import { Card, Note } from "./basics";
import { Unavailable } from "./status";

/** Why an object does not run, as its pods and Events in members say. With nothing to say there is no card. */
export function DiagnosisCard({ path }: { path: string }) {
  const { value, error } = useAnswer<Diagnosis>(path);
  const { time, pending, causes, furtherCauses, unread } = value ?? {};
  if (!(value ? pending || causes || unread : error)) return null;
  return (
    <Card title="Causes in members" extra={time && <small>Asked at {new Date(time).toLocaleTimeString()}</small>}>
      {causes || unread ? (
        <ul class="notes diagnosis">
          {causes?.map(({ reason, where, pod, message, quote }, index) => (
            <Note key={index} tone="bad" label={reason}>
              {where} {pod && <span class="muted">such as {pod}</span>} <span class="line">{message}</span>{" "}
              {quote && <code class="line">{quote}</code>}
            </Note>
          ))}
          {furtherCauses && <li class="muted">and {furtherCauses} more</li>}
          {unread?.map(({ where, message }) => (
            <Note key={message} tone="warn" label={where}>
              {message}
            </Note>
          ))}
        </ul>
      ) : (
        <Unavailable error={error} />
      )}
    </Card>
  );
}
