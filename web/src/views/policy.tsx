import { collection, where } from "../api/client";
import { useAnswer, useLive } from "../api/hooks";
import { onFiles } from "../api/login";
import type { EffectiveBinding, Manifest, PolicyMatch, PolicyReference } from "../api/types";
import { Card, Conditions, Empty, Findings, Heading, Mark, Note } from "../components/basics";
import { Unavailable } from "../components/status";
import { WorstFinding } from "../components/tables";
import { Tallies, type Tally } from "../components/tallies";
import { HistoryCard } from "../components/timeline";
import { readDraft, writeDraft } from "../draft";
import { referenceId, words } from "../model";
import { href, type Route } from "../route";
import { asWritten, toYaml } from "../yaml";

/** The card of selectors says the same as these findings. */
const aboutSelectors = ["SelectorMatchesNothing", "SelectorAwaitsObjects"];

export function PolicyView({ query }: Route) {
  const { namespace = "", name = "" } = query;
  const { items, error } = useLive<PolicyMatch>([where(collection("policymatches", namespace), "metadata.name", name)]);
  if (!items) return <Unavailable error={error} />;
  const [match] = items;
  if (!match)
    return (
      <>
        <div class="card">
          <Empty title="No such policy">
            <p>
              {name} does not exist{namespace && ` in ${namespace}`}.
            </p>
          </Empty>
        </div>
        {name.includes(":") && <HistoryCard namespace={namespace} name={name} />}
      </>
    );
  const {
    spec: { policy },
    status,
  } = match;
  return (
    <>
      <Heading title={policy.name} above={`${policy.kind}${namespace && ` · ${namespace}`}`}>
        <Conditions conditions={status.conditions} />
        <EditButton policy={policy} />
      </Heading>
      <Findings findings={status.findings?.filter(({ reason }) => !aboutSelectors.includes(reason))} />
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
      <HistoryCard namespace={namespace} name={name} />
    </>
  );
}

/** Opens the policy's current text in the preview, if the user may read it. */
function EditButton({ policy: { kind, namespace, name } }: { policy: PolicyReference }) {
  const scope = namespace ? `namespaces/${encodeURIComponent(namespace)}/` : "";
  const path = `/policy.karmada.io/v1alpha1/${scope}${kind.toLowerCase().replace(/y$/, "ies")}/${encodeURIComponent(name)}`;
  const { value, error } = useAnswer<Manifest>(path);
  const edit = (policy: Manifest) => {
    const [draft, text] = [readDraft(), toYaml(asWritten(policy))];
    if (draft.text.trim() && draft.text !== text && !confirm("Replace the text that is in the preview now?")) return;
    writeDraft({ text, namespace: namespace ?? draft.namespace, deleting: false });
    location.hash = href("preview");
  };
  return (
    <span class="action">
      {error?.code === 403 && <small>You may not read its text. </small>}
      <button type="button" disabled={!value} onClick={() => value && edit(value)}>
        Edit and preview
      </button>
    </span>
  );
}

/** Lists by field selector, since a PolicyMatch itself names only 20 objects. */
function Matched({ match: { metadata, spec, status }, query }: { match: PolicyMatch; query: Route["query"] }) {
  const { name } = metadata;
  const why = ({ status: { policy: holder, candidates, findings } }: EffectiveBinding) => {
    const own = candidates?.find(({ policy }) => referenceId(policy) === referenceId(spec.policy));
    // An object that Karmada skips is lost to nobody.
    if (!holder || own?.outcome !== "Lost") return <WorstFinding findings={findings} />;
    return (
      <p class="why">
        <Mark text="Lost" tone="warn" /> {own.message}
      </p>
    );
  };
  const ofHealth: Tally[] = [
    {
      label: "Unhealthy",
      value: status.unhealthy,
      tone: "bad",
      fields: { heldBy: name, "status.health": "Unhealthy" },
    },
    { label: "Healthy", value: status.healthy, tone: "good", fields: { heldBy: name, "status.health": "Healthy" } },
  ];
  return (
    <Tallies
      tallies={[
        { label: "Matched", value: status.matched, fields: { matchedPolicy: name } },
        { label: "Held", value: status.held, fields: { heldBy: name } },
        { label: "Lost", value: status.lost, tone: "warn", fields: { lostBy: name } },
        { label: "Skipped", value: status.skipped, tone: "warn", fields: { skippedUnder: name } },
        { label: "Failed", value: status.failed, tone: "bad", fields: { failedUnder: name } },
        ...(onFiles ? [] : ofHealth),
      ]}
      show={query.show}
      namespace={metadata.namespace}
      page={query.page}
      last={{ Why: why }}
    />
  );
}
