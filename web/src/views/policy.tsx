import { useMemo } from "preact/hooks";
import { collection, collections, where } from "../api/client";
import { useAnswer, useLive } from "../api/hooks";
import type { EffectiveBinding, Manifest, PolicyMatch, PolicyReference } from "../api/types";
import { Card, Conditions, Empty, Findings, Heading, Mark, Note, Stat } from "../components/basics";
import { Unavailable } from "../components/status";
import { ObjectTable, WorstFinding } from "../components/tables";
import { readDraft, writeDraft } from "../draft";
import { referenceId, type Tone, words, worstFirst } from "../model";
import { href, type Route, refine } from "../route";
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

/** Lists by field selector, since a PolicyMatch itself names only 20 objects. Each count is the length of its list. */
function Matched({ match: { metadata, spec }, query }: { match: PolicyMatch; query: Route["query"] }) {
  const { items, error } = useLive<EffectiveBinding>(
    collections("effectivebindings", metadata.namespace ?? "").map((path) =>
      where(path, "matchedPolicy", metadata.name),
    ),
  );
  const sorted = useMemo(() => worstFirst(items ?? []), [items]);
  if (!items) return <Unavailable error={error} />;
  const id = referenceId(spec.policy);
  const held = sorted.filter(
    ({ status }) =>
      (status.policy && referenceId(status.policy) === id) ||
      status.clusters?.some(({ overrides }) => overrides?.some(({ policy }) => referenceId(policy) === id)),
  );
  // An object that Karmada skips is lost to nobody.
  const defeat = ({ status }: EffectiveBinding) =>
    status.policy && status.candidates?.find(({ policy, outcome }) => outcome === "Lost" && referenceId(policy) === id);
  const lists: [string, EffectiveBinding[], Tone][] = [
    ["Matched", sorted, "plain"],
    ["Held", held, "good"],
    ["Lost", sorted.filter(defeat), "warn"],
    ["Skipped", sorted.filter(({ status }) => status.state === "Skipped"), "warn"],
    ["Failed", held.filter(({ status }) => ["Blocked", "Failed"].includes(status.state)), "bad"],
    ["Unhealthy", held.filter(({ status }) => status.health === "Unhealthy"), "bad"],
    ["Healthy", held.filter(({ status }) => status.health === "Healthy"), "good"],
  ];
  const show = query.show ?? "matched";
  const shown = lists.find(([label]) => label.toLowerCase() === show)?.[1] ?? sorted;
  const why = (object: EffectiveBinding) => {
    const lost = defeat(object);
    if (!lost) return <WorstFinding findings={object.status.findings} />;
    return (
      <p class="why">
        <Mark text="Lost" tone="warn" /> {lost.message}
      </p>
    );
  };
  return (
    <>
      <div class="stats">
        {lists.map(([label, objects, tone]) => (
          <Stat
            key={label}
            label={label}
            value={objects.length}
            tone={tone}
            pressed={show === label.toLowerCase()}
            onClick={() => refine({ show: label.toLowerCase() })}
          />
        ))}
      </div>
      <Card title="Objects">
        {shown.length > 0 ? (
          <ObjectTable objects={shown} page={query.page} last={{ Why: why }} />
        ) : (
          <Empty title={items.length > 0 ? `No ${show} objects` : "This policy selects nothing"} />
        )}
      </Card>
    </>
  );
}
