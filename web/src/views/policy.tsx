import { useMemo } from "preact/hooks";
import { collection, collections, where } from "../api/client";
import { useLive } from "../api/hooks";
import type { EffectiveBinding, PolicyMatch } from "../api/types";
import { Card, Conditions, Empty, Findings, Heading, Note, Stat } from "../components/basics";
import { Liveness, Unavailable } from "../components/status";
import { ObjectTable } from "../components/tables";
import { referenceId, words, worstFirst } from "../model";
import { type Route, refine } from "../route";

export function PolicyView({ query }: Route) {
  const { namespace = "", name = "" } = query;
  const { items, error } = useLive<PolicyMatch>([where(collection("policymatches", namespace), "metadata.name", name)]);
  if (!items) return <Unavailable error={error} />;
  const [match] = items;
  if (!match)
    return (
      <div class="card">
        <Empty title="No such policy">
          <p>
            {name} does not exist{namespace && ` in ${namespace}`}.
          </p>
        </Empty>
      </div>
    );
  const {
    spec: { policy },
    status,
  } = match;
  const filter = (label: string, value: number, show: string, tone?: "good" | "warn" | "bad") => (
    <Stat
      label={label}
      value={value}
      tone={tone}
      pressed={(query.show ?? "") === show}
      onClick={() => refine({ show })}
    />
  );
  return (
    <>
      <Heading title={policy.name} above={`${policy.kind}${namespace && ` · ${namespace}`}`}>
        <Conditions conditions={status.conditions} />
        <Liveness error={error} />
      </Heading>
      <div class="stats">
        {filter("Matched", status.matched, "")}
        {filter("Held", status.held, "held", "good")}
        {filter("Lost", status.lost, "lost", "warn")}
        {filter("Failed", status.failed, "failed", "bad")}
        <Stat label="Applied" value={status.applied} tone="good" />
      </div>
      <Findings findings={status.findings?.filter(({ reason }) => reason !== "SelectorMatchesNothing")} />
      {status.unmatchedSelectors && (
        <Card title="Selectors that match nothing">
          <ul class="notes">
            {status.unmatchedSelectors.map(({ index, reason, message }) => (
              <Note key={index} tone="warn" label={`resourceSelectors[${index}]: ${words(reason)}`}>
                {message}
              </Note>
            ))}
          </ul>
        </Card>
      )}
      <Matched match={match} query={query} />
    </>
  );
}

/** Lists by field selector, since a PolicyMatch itself names only 20 objects. */
function Matched({ match: { metadata, spec }, query }: { match: PolicyMatch; query: Route["query"] }) {
  const { items, error } = useLive<EffectiveBinding>(
    collections("effectivebindings", metadata.namespace ?? "").map((path) =>
      where(path, "matchedPolicy", metadata.name),
    ),
  );
  const sorted = useMemo(() => worstFirst(items ?? []), [items]);
  if (!items) return <Unavailable error={error} />;
  const id = referenceId(spec.policy);
  const holds = ({ status }: EffectiveBinding) =>
    (status.policy && referenceId(status.policy) === id) ||
    status.clusters?.some(({ overrides }) => overrides?.some(({ policy }) => referenceId(policy) === id));
  const defeat = ({ status }: EffectiveBinding) =>
    status.candidates?.find(({ policy, outcome }) => outcome === "Lost" && referenceId(policy) === id);
  const shown = sorted.filter((object) => {
    if (query.show === "held") return holds(object);
    if (query.show === "lost") return defeat(object);
    if (query.show === "failed") return holds(object) && ["Blocked", "Failed"].includes(object.status.state);
    return true;
  });
  const why = (object: EffectiveBinding) => {
    const lost = defeat(object);
    return (
      <p class="why">
        {lost ? (
          <>
            <span class="mark warn">Lost</span> {lost.message}
          </>
        ) : (
          object.status.findings?.[0]?.message
        )}
      </p>
    );
  };
  return (
    <Card title="Objects">
      {shown.length > 0 ? (
        <ObjectTable objects={shown} page={query.page} last={{ title: "Why", cell: why }} />
      ) : (
        <Empty title={items.length > 0 ? `No ${query.show} objects` : "This policy selects nothing"} />
      )}
    </Card>
  );
}
