import { useState } from "preact/hooks";
import type { ObjectChange, Placement, PreviewInput, PropagationPreviewStatus } from "../api/types";
import { qualifiedName, referenceId, words } from "../model";
import { objectHref } from "../route";
import { Card, ClusterTags, Findings, Mark, Note, PolicyLink, Tag } from "./basics";
import { ManifestDiff } from "./code";
import { Gaps, otherWarnings } from "./gaps";
import { FirstFew } from "./more";
import { Assumptions, Headline, toneOfVerdict } from "./verdict";

/** Diffs past this many objects start folded. */
const openLimit = 3;

const operations = { Create: "Creates", Update: "Changes", Delete: "Deletes", None: "Leaves as it is" };

/** Shows what a preview found, the server's headline first. The caveats come from outside the answer itself. */
export function Answer({
  status,
  caveats = [],
  included = false,
}: {
  status: PropagationPreviewStatus;
  caveats?: string[];
  /** Whether the other screens include the change. */
  included?: boolean;
}) {
  const {
    headline,
    verdict,
    summary: { risks = [] } = {},
    objects = [],
    warnings = [],
    gaps = [],
    inputs = [],
  } = status;
  // A preview fails on any effect, and one with no risk is no fault.
  const tone = verdict === "Fail" && risks.length === 0 ? "info" : toneOfVerdict(verdict);
  const notes = [...caveats, ...otherWarnings(warnings, gaps)];
  return (
    <>
      <section class="card" aria-label="The answer">
        <Headline tone={tone === "good" && caveats.length > 0 ? "plain" : tone}>{headline}</Headline>
        {risks.length > 0 && (
          <ul class="risks" aria-label="Risks">
            {risks.map(({ type, message = type }) => (
              <li key={type}>
                <Mark text={message} tone="bad" />
              </li>
            ))}
          </ul>
        )}
        {gaps.length + notes.length > 0 && (
          <ul class="notes">
            {gaps.length > 0 && verdict === "Fail" && (
              <Note tone="warn" label="This answer is incomplete:">
                the change may do more than is shown.
              </Note>
            )}
            <Gaps gaps={gaps} />
            {notes.map((note) => (
              <Note key={note} tone="info" label="Note">
                {note}
              </Note>
            ))}
          </ul>
        )}
        <Inputs inputs={inputs} />
      </section>
      <FirstFew items={objects} few={10}>
        {(shown) =>
          shown.map((change, index) => (
            <Change
              key={change.resource.apiVersion + referenceId(change.resource)}
              change={change}
              open={index < openLimit}
              included={included}
            />
          ))
        }
      </FirstFew>
      <Assumptions assumptions={status.assumptions} />
    </>
  );
}

/** What happens to the objects of the change itself. */
function Inputs({ inputs }: { inputs: PreviewInput[] }) {
  const byOperation = Map.groupBy(inputs, ({ operation }) => operation);
  if (inputs.length === 0) return null;
  return (
    <ul class="inputs muted" aria-label="The change">
      {Object.entries(operations).map(([operation, label]) => {
        const names = byOperation.get(operation)?.map(({ resource }) => `${resource.kind} ${qualifiedName(resource)}`);
        return (
          names && (
            <li key={operation}>
              <strong>{label}</strong>{" "}
              <FirstFew items={names} few={3}>
                {(shown) => `${shown.join(", ")} `}
              </FirstFew>
            </li>
          )
        );
      })}
    </ul>
  );
}

function Change({ change, open, included }: { change: ObjectChange; open: boolean; included: boolean }) {
  const { resource, risks = [], findingsFixed = [], manifests = [] } = change;
  return (
    <Card
      title={`${resource.kind} ${qualifiedName(resource)}`}
      extra={
        (included ? change.after : change.before) && (
          <a href={objectHref(resource)}>{included ? "As it would be" : "As it is now"}</a>
        )
      }
    >
      <FirstFew items={risks} few={4}>
        {(shown) =>
          shown.length > 0 && (
            <ul class="notes">
              {shown.map(({ type, cluster, message }) => (
                <Note key={type + cluster} tone="bad" label={words(type)}>
                  {message}
                </Note>
              ))}
            </ul>
          )
        }
      </FirstFew>
      {findingsFixed.length > 0 && (
        <ul class="notes">
          {findingsFixed.map(({ reason, message }) => (
            <Note key={reason + message} tone="good" label={`Fixed: ${reason}`}>
              {message}
            </Note>
          ))}
        </ul>
      )}
      <Findings findings={change.findingsIntroduced} />
      <div>
        <table class="sides">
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
      <FirstFew items={manifests} few={4}>
        {(shown) =>
          shown.map((manifest) => (
            <Fold
              key={manifest.cluster}
              manifest={manifest}
              initiallyOpen={open && Boolean(manifest.before && manifest.after)}
            />
          ))
        }
      </FirstFew>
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
            <ClusterTags clusters={placement.clusters} limit={8} />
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
