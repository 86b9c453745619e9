import { useMemo } from "preact/hooks";
import { collections, where } from "../api/client";
import { useLive } from "../api/hooks";
import type { EffectiveBinding, EffectiveCluster } from "../api/types";
import { Card, Empty, Findings, Heading, Mark, Stat, Tag } from "../components/basics";
import { readiness } from "../components/clusters";
import { Unavailable } from "../components/status";
import { ObjectTable } from "../components/tables";
import { healths, toneOf, worstFirst } from "../model";
import { href, type Route, refine } from "../route";

export function ClusterView({ query }: Route) {
  const { name = "" } = query;
  const { items, error } = useLive<EffectiveCluster>([where("effectiveclusters", "metadata.name", name)]);
  if (!items) return <Unavailable error={error} />;
  const [cluster] = items;
  if (!cluster)
    return (
      <div class="card">
        <Empty title="No such cluster" />
      </div>
    );
  const { health, taints, resources, findings, onlyHere } = cluster.status;
  return (
    <>
      <Heading title={name} above="Cluster">
        <Tag text={readiness(cluster)} />
        {health && <Mark text={health} />}
        <a class="button action" href={href("drill", { lost: name })}>
          What if it is lost?
        </a>
      </Heading>
      <Findings findings={findings} />
      <Card title="Capacity and taints">
        <dl class="facts">
          {resources?.map(({ name, requested, allocatable }) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                {requested} <small>of {allocatable}</small>
              </dd>
            </div>
          ))}
          <div>
            <dt>objects only here</dt>
            <dd>{onlyHere}</dd>
          </div>
          <div>
            <dt>taints</dt>
            <dd>{taints?.map(({ key, effect }) => `${key}:${effect}`).join(", ") ?? "none"}</dd>
          </div>
        </dl>
      </Card>
      <Objects cluster={name} query={query} />
    </>
  );
}

function Objects({ cluster, query }: { cluster: string; query: Route["query"] }) {
  const paths = collections("effectivebindings", "").map((path) => where(path, "cluster", cluster));
  const { items, error } = useLive<EffectiveBinding>(paths);
  const sorted = useMemo(() => worstFirst(items ?? []), [items]);
  if (!items) return <Unavailable error={error} />;
  const byHealth = Map.groupBy(sorted, ({ status }) => status.clusters?.find(({ name }) => name === cluster)?.health);
  const shown = query.health ? (byHealth.get(query.health) ?? []) : sorted;
  return (
    <>
      <div class="stats">
        <Stat label="All" value={sorted.length} pressed={!query.health} onClick={() => refine({ health: "" })} />
        {healths.map((health) => (
          <Stat
            key={health}
            label={health}
            value={byHealth.get(health)?.length ?? 0}
            tone={toneOf(health)}
            pressed={query.health === health}
            onClick={() => refine({ health })}
          />
        ))}
      </div>
      <Card title="Objects">
        {shown.length > 0 ? (
          <ObjectTable objects={shown} page={query.page} cluster={cluster} />
        ) : (
          <Empty title="None" />
        )}
      </Card>
    </>
  );
}
