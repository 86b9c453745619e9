import { useState } from "preact/hooks";
import { useRequest } from "../api/hooks";
import type { ObjectChange, Placement, PreviewSpec, PreviewStatus } from "../api/types";
import { Card, ClusterTags, Empty, Findings, Heading, Note, PolicyLink, Stat, Tag } from "../components/basics";
import { ManifestDiff } from "../components/code";
import { NamespaceField } from "../components/filters";
import { Unavailable } from "../components/status";
import { count, qualifiedName, referenceId, words } from "../model";
import { objectHref, type Route, refine } from "../route";
import { parseManifests } from "../yaml";

const placeholder = `apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: web
spec:
  resourceSelectors:
  - apiVersion: apps/v1
    kind: Deployment
  placement:
    clusterAffinity:
      clusterNames: [member1]`;

// The draft outlives the view, but stays out of the address and storage: it may hold a Secret.
let draft = "";

export function Preview({ query }: Route) {
  const [text, setText] = useState(draft);
  const [fault, setFault] = useState("");
  const [asked, setAsked] = useState("");
  const [{ value, error, busy }, ask] = useRequest<{ status?: PreviewStatus }>();
  const deleting = query.action === "delete";
  const namespace = query.namespace ?? "default";
  const question = `${deleting} ${namespace} ${text}`;
  const run = () => {
    try {
      const objects = parseManifests(text, namespace);
      const spec: PreviewSpec = deleting
        ? { delete: objects.map(({ reference }) => reference) }
        : { apply: objects.map(({ manifest }) => manifest) };
      setFault("");
      setAsked(question);
      ask("propagationpreviews", { apiVersion: "karmada-prism.io/v1alpha1", kind: "PropagationPreview", spec });
    } catch (cause) {
      setFault(cause instanceof Error ? cause.message : String(cause));
    }
  };
  const answer = () => {
    if (fault)
      return (
        <div class="card" role="alert">
          <Empty title="This YAML cannot be read">
            <pre>{fault}</pre>
          </Empty>
        </div>
      );
    if (busy || error) return <Unavailable error={error} />;
    if (value) return <Answer status={value.status ?? {}} outdated={asked !== question} />;
    return (
      <div class="card">
        <Empty title="See a change before you make it">
          <p>Paste policies, overrides, workloads or Clusters. Nothing is stored and nothing changes.</p>
        </Empty>
      </div>
    );
  };
  return (
    <>
      <Heading title="Preview">
        <NamespaceField value={namespace} known={[]} placeholder="default" />
      </Heading>
      <div class="split editor">
        <Card title="Change">
          <div class="tabs">
            <button type="button" aria-pressed={!deleting} onClick={() => refine({ action: "" })}>
              Apply
            </button>
            <button type="button" aria-pressed={deleting} onClick={() => refine({ action: "delete" })}>
              Delete
            </button>
          </div>
          <textarea
            aria-label="YAML"
            spellcheck={false}
            wrap="off"
            placeholder={placeholder}
            value={text}
            onInput={(event) => {
              draft = event.currentTarget.value;
              setText(draft);
            }}
            onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run()}
          />
          <div class="pager">
            <small>Ctrl+Enter</small>
            <button type="button" class="primary" onClick={run}>
              Preview
            </button>
          </div>
        </Card>
        <div class="stack">{answer()}</div>
      </div>
    </>
  );
}

/** Diffs past this many objects start folded. */
const openLimit = 3;

function Answer({
  status: { summary = {}, objects = [], truncated, warnings = [] },
  outdated,
}: {
  status: PreviewStatus;
  outdated: boolean;
}) {
  const { affected = 0 } = summary;
  const notes = [
    ...(outdated ? ["The change was edited after this answer. Preview it again."] : []),
    ...warnings,
    ...(truncated ? [`Showing the riskiest ${objects.length} of ${count(affected, "object")}.`] : []),
  ];
  return (
    <>
      <div class="stats">
        {summary.risks?.map(({ type, objects }) => (
          <Stat key={type} label={words(type)} value={objects} tone="bad" />
        ))}
        <Stat label="Objects affected" value={affected} />
        <Stat label="Manifests changed" value={summary.manifestsChanged ?? 0} />
        {summary.findingsIntroduced && <Stat label="New findings" value={summary.findingsIntroduced} tone="warn" />}
        {summary.findingsFixed && <Stat label="Findings fixed" value={summary.findingsFixed} tone="good" />}
      </div>
      {notes.length > 0 && (
        <ul class="notes">
          {notes.map((note) => (
            <Note key={note} tone="info" label="Note">
              {note}
            </Note>
          ))}
        </ul>
      )}
      {affected === 0 && (
        <div class="card">
          <Empty title="Nothing would change">
            <p>No object that you may read is affected.</p>
          </Empty>
        </div>
      )}
      {objects.map((change, index) => (
        <Change
          key={change.resource.apiVersion + referenceId(change.resource)}
          change={change}
          open={index < openLimit}
        />
      ))}
      {summary.mode && <small>This answer assumes that Prism runs in {summary.mode} mode.</small>}
    </>
  );
}

function Change({ change, open }: { change: ObjectChange; open: boolean }) {
  const { resource, risks = [], findingsFixed = [], manifests = [] } = change;
  return (
    <Card
      title={`${resource.kind} ${qualifiedName(resource)}`}
      extra={change.before && <a href={objectHref(resource)}>As it is now</a>}
    >
      {risks.length + findingsFixed.length > 0 && (
        <ul class="notes">
          {risks.map(({ type, cluster, message }) => (
            <Note key={type + cluster} tone="bad" label={words(type)}>
              {message}
            </Note>
          ))}
          {findingsFixed.map(({ reason, message }) => (
            <Note key={reason + message} tone="good" label={`Fixed: ${reason}`}>
              {message}
            </Note>
          ))}
        </ul>
      )}
      <Findings findings={change.findingsIntroduced} />
      <div class="scroll">
        <table>
          <thead>
            <tr>
              <td />
              <th scope="col">State</th>
              <th scope="col">Held by</th>
              <th scope="col">Clusters</th>
            </tr>
          </thead>
          <tbody>
            <Side label="Before" placement={change.before} />
            <Side label="After" placement={change.after} />
          </tbody>
        </table>
      </div>
      {manifests.map((manifest) => (
        <Fold
          key={manifest.cluster}
          manifest={manifest}
          initiallyOpen={open && Boolean(manifest.before && manifest.after)}
        />
      ))}
    </Card>
  );
}

function Side({ label, placement }: { label: string; placement?: Placement }) {
  return (
    <tr>
      <th scope="row">{label}</th>
      {placement ? (
        <>
          <td>
            <Tag text={placement.state} />
          </td>
          <td>
            <PolicyLink policy={placement.policy} />
          </td>
          <td>
            <ClusterTags clusters={placement.clusters} limit={Number.POSITIVE_INFINITY} />
            {placement.predicted && <small> predicted</small>}
          </td>
        </>
      ) : (
        <td colSpan={3} class="muted">
          Does not exist
        </td>
      )}
    </tr>
  );
}

function Fold({
  manifest: { cluster, before, after },
  initiallyOpen,
}: {
  manifest: NonNullable<ObjectChange["manifests"]>[number];
  initiallyOpen: boolean;
}) {
  const [open, setOpen] = useState(initiallyOpen);
  const label = (
    <>
      {cluster} <small>{before && after ? "changed" : after ? "added" : before && "removed"}</small>
    </>
  );
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{label}</summary>
      {open &&
        (before || after ? (
          <ManifestDiff before={before} after={after} />
        ) : (
          <p class="muted">You may not read this manifest.</p>
        ))}
    </details>
  );
}
