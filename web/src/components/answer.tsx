import { useState } from "preact/hooks";
import type { ObjectChange, Placement, PropagationPreviewStatus } from "../api/types";
import { count, qualifiedName, referenceId, words } from "../model";
import { objectHref } from "../route";
import { Card, ClusterTags, Empty, Findings, Note, PolicyLink, Stat, Tag } from "./basics";
import { ManifestDiff } from "./code";
import { Gaps, otherWarnings } from "./gaps";

/** Diffs past this many objects start folded. */
const openLimit = 3;

const operations = { Create: "Creates", Update: "Changes", Delete: "Deletes", None: "Leaves as it is" };

/** Shows what a preview found. The caveats come from outside the answer itself. */
export function Answer({
  status: { summary = {}, objects = [], truncated, warnings = [], verdict, gaps = [], assumptions = [], inputs = [] },
  caveats,
}: {
  status: PropagationPreviewStatus;
  caveats: string[];
}) {
  const { affected = 0 } = summary;
  const notes = [
    ...caveats,
    ...otherWarnings(warnings, gaps),
    ...(truncated ? [`Showing the riskiest ${objects.length} of ${count(affected, "object")}.`] : []),
  ];
  return (
    <>
      <ul class="notes" aria-label="The change">
        {Object.entries(operations).map(([operation, label]) => {
          const names = inputs
            .filter((input) => input.operation === operation)
            .map(({ resource }) => `${resource.kind} ${qualifiedName(resource)}`);
          return (
            names.length > 0 && (
              <Note key={operation} tone="plain" label={label}>
                {names.join(", ")}
              </Note>
            )
          );
        })}
        {gaps.length > 0 && (
          <Note tone="warn" label="This answer is incomplete.">
            The change may do more than is shown.
          </Note>
        )}
        <Gaps gaps={gaps} />
      </ul>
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
      {verdict === "Pass" && caveats.length === 0 && (
        <div class="card">
          <Empty title="Nothing would change">
            <p>No cluster would get anything different.</p>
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
      <small>
        Assumed: Prism runs in {summary.mode} mode. {assumptions.join(" ")}
      </small>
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
      <div>
        <table>
          <thead>
            <tr>
              <th scope="col">When</th>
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
