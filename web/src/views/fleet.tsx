import { useMemo } from "preact/hooks";
import { collections } from "../api/client";
import { keyOf } from "../api/collection";
import { useLive } from "../api/hooks";
import { onFiles } from "../api/login";
import type { EffectiveBinding, EffectiveCluster } from "../api/types";
import { Card, Empty, Heading, Mark, Tag } from "../components/basics";
import { ClusterTiles } from "../components/clusters";
import { NamespaceField, Search } from "../components/filters";
import { UnavailableList, useHomeNamespace } from "../components/status";
import { Paged, WorstFinding } from "../components/tables";
import { Vacant } from "../components/vacant";
import { conditionOf, count, healths, qualifiedName, replicasOf, symbols, toneOf, words, worstFirst } from "../model";
import { clusterHref, objectHref, type Route, refine } from "../route";
import { searcher } from "../search";

/** With more clusters than this, a cell has no room for a word. */
const wordyLimit = 6;

/** A view shows replicas only in a cluster, so with none the kind must tell. */
const workloadKinds = ["CronJob", "DaemonSet", "Deployment", "Job", "Pod", "ReplicaSet", "StatefulSet"];

const isWorkload = ({ spec, status }: EffectiveBinding) =>
  workloadKinds.includes(spec.resource.kind) || status.clusters?.some((cluster) => replicasOf(cluster));

/** What a policy holds but no cluster has may be a workload of any kind, and is never left out. */
const isStranded = ({ status }: EffectiveBinding) => Boolean(status.policy) && !status.clusters;

export function Fleet({ query }: Route) {
  const namespace = query.namespace ?? "";
  const { items, error } = useLive<EffectiveBinding>(collections("effectivebindings", namespace));
  const clusters = useLive<EffectiveCluster>(["effectiveclusters"]).items;
  useHomeNamespace(namespace, Boolean(items));
  const placed = useMemo(
    () =>
      worstFirst(items?.filter((object) => object.status.clusters || isWorkload(object) || isStranded(object)) ?? []),
    [items],
  );
  // A tenant cannot list clusters, and sees those that their objects name.
  const columns = useMemo(() => {
    const names = new Set(clusters?.map(({ metadata }) => metadata.name));
    for (const { status } of placed) for (const { name } of status.clusters ?? []) names.add(name);
    return [...names].sort();
  }, [placed, clusters]);
  const found = searcher(query.search);
  const rows = placed.filter(
    (object) => (query.all || isWorkload(object) || isStranded(object)) && found(object.spec.resource),
  );
  return (
    <>
      <Heading title="Fleet">
        <NamespaceField value={namespace} known={placed.map(({ metadata }) => metadata.namespace)} />
      </Heading>
      {clusters && <ClusterTiles clusters={clusters} />}
      {items ? (
        <Card
          title={query.all ? "Objects in each cluster" : "Workloads in each cluster"}
          extra={<span class="muted">{`${count(rows.length, "row")}, ${count(columns.length, "cluster")}`}</span>}
        >
          <div class="toolbar">
            <Search value={query.search} />
            <label class="check">
              <input
                type="checkbox"
                checked={Boolean(query.all)}
                onChange={() => refine({ all: query.all ? "" : "1" })}
              />
              All kinds
            </label>
            {!onFiles && healths.map((health) => <Mark key={health} text={health} />)}
          </div>
          {rows.length > 0 ? (
            <Paged rows={rows} page={query.page} show={(shown) => <Grid objects={shown} columns={columns} />} />
          ) : items.length > 0 ? (
            <Empty title={query.search ? "No object matches" : "No workloads here"} />
          ) : (
            <Vacant namespace={namespace} title="No objects here yet" />
          )}
        </Card>
      ) : (
        <UnavailableList error={error} namespace={namespace} />
      )}
    </>
  );
}

function Grid({ objects, columns }: { objects: EffectiveBinding[]; columns: string[] }) {
  return (
    <div class="scroll">
      <table class="grid">
        <thead>
          <tr>
            <th scope="col">Object</th>
            {columns.map((name) => (
              <th key={name} scope="col">
                <a href={clusterHref(name)}>{name}</a>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {objects.map((object) => (
            <Row key={keyOf(object)} object={object} columns={columns} />
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Row({ object: { spec, status }, columns }: { object: EffectiveBinding; columns: string[] }) {
  const copies = new Map(status.clusters?.map((cluster) => [cluster.name, cluster]));
  return (
    <tr>
      <th scope="row">
        <a href={objectHref(spec.resource)}>{qualifiedName(spec.resource)}</a> <small>{spec.resource.kind}</small>
      </th>
      {!status.clusters && (
        <td colSpan={columns.length || 1}>
          <span class="tags">
            {status.state === "Unknown" ? "Its clusters are not known" : "Runs nowhere"} <Tag text={status.state} />{" "}
            <WorstFinding findings={status.findings} />
          </span>
        </td>
      )}
      {status.clusters &&
        columns.map((name) => {
          const copy = copies.get(name);
          if (!copy) return <td key={name} />;
          const condition = conditionOf(copy);
          const symbol = symbols[toneOf(condition)];
          const worded = `${symbol} ${words(condition)} ${replicasOf(copy)}`;
          return (
            <td key={name}>
              <a
                class={`cell ${toneOf(condition)}`}
                href={objectHref(spec.resource, name)}
                title={copy.message ?? copy.healthMessage}
                aria-label={`${worded} in ${name}`}
              >
                {columns.length > wordyLimit ? `${symbol} ${replicasOf(copy)}` : worded}
              </a>
            </td>
          );
        })}
    </tr>
  );
}
