import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { EffectiveBinding, ObjectReference, PolicyReference, TargetCluster } from "../api/types";
import { conditionOf, count, referenceId, replicasOf, toneOf, words } from "../model";
import { clusterHref, objectHref, policyHref } from "../route";
import { Tag } from "./basics";

/** Draws the way from candidate policies, through the object and its overrides, to each cluster. */
export function Graph({ object: { spec, status } }: { object: EffectiveBinding }) {
  const { candidates = [], requiredBy = [], dependencies = [], clusters = [], rejectedClusters = [] } = status;
  // A policy that holds by its claim alone, or held last, is no candidate.
  const former = status.policy ?? status.lastPolicy;
  const unlisted = former && !candidates.some(({ policy }) => referenceId(policy) === referenceId(former));
  return (
    <Canvas>
      <div class="column">
        <h3>Policies</h3>
        {unlisted && (
          <PolicyNode policy={former} tag={status.policy?.by ?? "Former"} active={Boolean(status.policy)}>
            No longer selects this object.
          </PolicyNode>
        )}
        {candidates.map(({ policy, outcome, rule, message }) => (
          <PolicyNode
            key={referenceId(policy)}
            policy={policy}
            tag={`${words(outcome)} · ${outcome === "NearMiss" ? rule : words(rule)}`}
            active={outcome === "Won"}
          >
            {message}
          </PolicyNode>
        ))}
        {!former && candidates.length === 0 && (
          <div class="node dim">
            <p>No policy selects this object.</p>
          </div>
        )}
        {requiredBy.length > 0 && <h3>Required by</h3>}
        {requiredBy.map((parent) => (
          <div key={referenceId(parent)} class="node" data-edge="in">
            <Resource resource={parent} />
          </div>
        ))}
      </div>
      <div class="column">
        <h3>Template</h3>
        <div class="node subject" data-subject>
          <small>{spec.resource.kind}</small>
          <strong>{spec.resource.name}</strong>
        </div>
        {dependencies.length > 0 && (
          <ul class="dependencies" aria-label="Dependencies">
            {dependencies.map(({ resource, selector, missing }) => (
              <li key={referenceId(resource) + selector} class={`node ${missing ? "dim" : ""}`}>
                <Resource resource={resource} absent={missing} />
                {missing && <Tag text="Missing" />}
                {selector && <p>{selector}</p>}
              </li>
            ))}
          </ul>
        )}
      </div>
      <div class="column">
        <div class="lane">
          {clusters.some(({ overrides }) => overrides) && <h3>Overrides, in order</h3>}
          <h3 class="last">{status.predicted ? "Clusters (predicted)" : "Clusters"}</h3>
        </div>
        {lanesOf(clusters).map(([cluster, ...alike]) => (
          <Lane key={cluster.name} cluster={cluster} alike={alike.map(({ name }) => name)} />
        ))}
        {rejectedClusters.map(({ reason, message, clusters: names }) => (
          <div key={reason + message} class="lane">
            <div class="node dim cluster">
              <small>Left out</small>
              <ClusterNames names={names} />
              <p>
                <b>{words(reason)}.</b> {message}
              </p>
            </div>
          </div>
        ))}
        {clusters.length + rejectedClusters.length === 0 && (
          <div class="lane">
            <div class="node dim cluster">
              <p>No cluster gets it.</p>
            </div>
          </div>
        )}
      </div>
    </Canvas>
  );
}

function PolicyNode({
  policy,
  tag,
  active,
  children,
}: {
  policy: PolicyReference;
  tag: string;
  active: boolean;
  children: ComponentChildren;
}) {
  return (
    <div class={`node ${active ? "winner" : "dim"}`} data-edge="in">
      <small>{policy.kind}</small>
      <a href={policyHref(policy)}>{policy.name}</a>
      <Tag text={tag} tone={active ? "good" : "plain"} />
      <p>{children}</p>
    </div>
  );
}

function Resource({ resource, absent }: { resource: ObjectReference; absent?: boolean }) {
  return (
    <>
      <small>{resource.kind}</small>
      {absent ? <strong>{resource.name}</strong> : <a href={objectHref(resource)}>{resource.name}</a>}
    </>
  );
}

/** Up to so many clusters have a lane each. */
const ownLanes = 6;

/** Of many clusters, those of which the same is said share a lane. The exceptions come first. */
function lanesOf(clusters: TargetCluster[]): [TargetCluster, ...TargetCluster[]][] {
  // Only sentences may differ by the name: overrides that are named after their clusters are not alike.
  const said = ({ name, message = "", healthMessage = "", ...rest }: TargetCluster) =>
    clusters.length > ownLanes ? JSON.stringify(rest) + `${message}\n${healthMessage}`.replaceAll(name, "") : name;
  const lanes = [...Map.groupBy(clusters, said).values()].sort((a, b) => a.length - b.length);
  return lanes.flatMap(([first, ...others]) => (first ? [[first, ...others]] : []));
}

function ClusterNames({ names }: { names: string[] }) {
  const links = names.map((name) => (
    <a key={name} href={clusterHref(name)}>
      {name}
    </a>
  ));
  return names.length <= 3 ? (
    <strong class="names">{links}</strong>
  ) : (
    <details>
      <summary>
        <strong>{count(names.length, "cluster")}</strong>
      </summary>
      <div class="names">{links}</div>
    </details>
  );
}

/** Draws a cluster, and with it those that are alike. */
function Lane({ cluster, alike }: { cluster: TargetCluster; alike: string[] }) {
  const { name, replicas, readyReplicas, overrides = [], work, health, healthMessage, message, driftedPaths } = cluster;
  return (
    <div class="lane" data-edge="out">
      {overrides.length > 0 && (
        <ol class="node overrides" aria-label={`Overrides for ${name}`}>
          {overrides.map(({ policy, rule }) => (
            <li key={referenceId(policy) + rule}>
              <a href={policyHref(policy)} title={referenceId(policy)}>
                {policy.name}
              </a>{" "}
              <small>
                {!policy.namespace && "cluster-wide, "}rule {rule}
              </small>
            </li>
          ))}
        </ol>
      )}
      <div class={`node cluster ${toneOf(conditionOf(cluster))}`}>
        <small>
          {replicas === undefined ? "Cluster" : count(replicas, "replica")}
          {readyReplicas !== undefined && `, ${replicasOf(cluster)} ready`}
          {alike.length > 0 && replicas !== undefined && ", in each"}
        </small>
        <ClusterNames names={[name, ...alike]} />
        <span class="tags">
          <Tag text={words(work)} tone={toneOf(work)} />
          {health && health !== work && <Tag text={health} />}
        </span>
        {health !== "Healthy" && healthMessage && healthMessage !== message && <p>{healthMessage}</p>}
        {message && <p>{message}</p>}
        {driftedPaths && <p>Differs at {driftedPaths.join(", ")}</p>}
      </div>
    </div>
  );
}

interface Edge {
  path: string;
  dim: boolean;
}

/** Lets CSS place the nodes, then joins those marked data-edge to the one marked data-subject. */
function Canvas({ children }: { children: ComponentChildren }) {
  const canvas = useRef<HTMLDivElement>(null);
  const [edges, setEdges] = useState<Edge[]>([]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: new children move the nodes.
  useLayoutEffect(() => {
    const element = canvas.current;
    if (!element) return;
    const observer = new ResizeObserver(() => setEdges(measure(element)));
    observer.observe(element);
    return () => observer.disconnect();
  }, [children]);
  return (
    <div class="scroll">
      <div class="graph" ref={canvas}>
        <svg aria-hidden="true">
          {edges.map(({ path, dim }) => (
            <path key={path} d={path} class={dim ? "dim" : undefined} />
          ))}
        </svg>
        {children}
      </div>
    </div>
  );
}

/** Edges meet a node this far below its top, so that first nodes line up. */
const portOffset = 30;

function measure(canvas: HTMLElement): Edge[] {
  const origin = canvas.getBoundingClientRect();
  const ports = (element: Element | null) => {
    const { left, right, top } = element?.getBoundingClientRect() ?? origin;
    return { left: left - origin.left, right: right - origin.left, y: top - origin.top + portOffset };
  };
  const curve = (x1: number, y1: number, x2: number, y2: number) =>
    `M${x1} ${y1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`;
  const subject = ports(canvas.querySelector("[data-subject]"));
  return [...canvas.querySelectorAll<HTMLElement>("[data-edge]")].reverse().map((element) => {
    const node = ports(element);
    const path =
      element.dataset.edge === "in"
        ? curve(node.right, node.y, subject.left, subject.y)
        : `${curve(subject.right, subject.y, node.left, node.y)}H${ports(element.querySelector(".cluster")).left}`;
    return { path, dim: element.classList.contains("dim") };
  });
}
