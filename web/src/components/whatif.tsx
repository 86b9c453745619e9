// What a drill and a drain share.
import type { ComponentChildren } from "preact";
import type { EffectiveCluster, ObjectReference, Share } from "../api/types";
import { qualifiedName } from "../model";
import { href, objectHref } from "../route";
import { Card, Empty, Tag } from "./basics";

const shareLimit = 6;

/** Picks the clusters of a question, and leads to the other question about the same. */
export function ClusterChoice({
  view,
  clusters,
  chosen,
  onToggle,
}: {
  view: "drill" | "drain";
  clusters: EffectiveCluster[];
  chosen: string[];
  onToggle: (name: string) => void;
}) {
  const tabs = [
    { to: "drill", label: "Lose clusters", query: { lost: chosen.join(",") } },
    { to: "drain", label: "Drain one", query: { cluster: chosen[0] } },
  ];
  return (
    <Card
      title={view === "drill" ? "Which clusters are lost?" : "Which cluster is drained?"}
      extra={<span class="inputs muted">{chosen.join(", ")}</span>}
    >
      <div class="tabs">
        {tabs.map(({ to, label, query }) => (
          <button key={to} type="button" aria-pressed={to === view} onClick={() => location.assign(href(to, query))}>
            {label}
          </button>
        ))}
      </div>
      <div class="toolbar choice">
        {clusters.map(({ metadata: { name } }) => (
          <button
            key={name}
            type="button"
            class="toggle"
            aria-pressed={chosen.includes(name)}
            onClick={() => onToggle(name)}
          >
            {chosen.includes(name) && "✕ "}
            {name}
          </button>
        ))}
        {clusters.length === 0 && <p class="muted">There are no clusters.</p>}
      </div>
    </Card>
  );
}

/** Returns those of the names that no cluster has. */
export const goneOf = (names: string[], clusters: EffectiveCluster[]) =>
  names.filter((name) => !clusters.some(({ metadata }) => metadata.name === name));

/** The way out of a link to clusters that do not exist. */
export function Gone({ names, onLeaveOut }: { names: string[]; onLeaveOut: () => void }) {
  return (
    <div class="card" role="alert">
      <Empty title={`There is no cluster named ${names.join(" or ")}`}>
        <p>The link may be old, or for another control plane.</p>
        <button type="button" class="primary" onClick={onLeaveOut}>
          Leave {names.length > 1 ? "them" : "it"} out
        </button>
      </Empty>
    </div>
  );
}

export function ObjectLink({ resource }: { resource: ObjectReference }) {
  return (
    <>
      <a href={objectHref(resource)}>{qualifiedName(resource)}</a> <small>{resource.kind}</small>
    </>
  );
}

/** Where an object is, and where it ends up. Of many clusters, it names those that are lost or change. */
export function Shift({ before = [], after = [], lost = [] }: { before?: Share[]; after?: Share[]; lost?: string[] }) {
  const same = (share: Share, others: Share[]) =>
    others.some(({ cluster, replicas }) => cluster === share.cluster && replicas === share.replicas);
  const tags = (shares: Share[], others: Share[]): ComponentChildren => {
    if (shares.length === 0) return <Tag text="nowhere" tone="bad" />;
    const telling = shares.filter((share) => lost.includes(share.cluster) || !same(share, others));
    const shown = shares.length <= shareLimit ? shares : telling.slice(0, shareLimit);
    return (
      <>
        {shown.map(({ cluster, replicas }) => (
          <Tag
            key={cluster}
            tone={lost.includes(cluster) ? "bad" : "plain"}
            text={`${lost.includes(cluster) ? "✕ " : ""}${cluster}${replicas === undefined ? "" : ` ×${replicas}`}`}
          />
        ))}
        {shown.length < shares.length && <small>{shares.length - shown.length} other clusters</small>}
      </>
    );
  };
  return (
    <span class="tags">
      {tags(before, after)}
      {JSON.stringify(before) !== JSON.stringify(after) && <> → {tags(after, before)}</>}
    </span>
  );
}
