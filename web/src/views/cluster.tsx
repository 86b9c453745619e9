import { where } from "../api/client";
import { useLive } from "../api/hooks";
import type { EffectiveCluster } from "../api/types";
import { Card, Empty, Findings, Heading, Mark, Tag } from "../components/basics";
import { readiness } from "../components/clusters";
import { Unavailable } from "../components/status";
import { Tallies } from "../components/tallies";
import { clusterSubject, HistoryCard } from "../components/timeline";
import { toneOf } from "../model";
import { href, type Route } from "../route";

export function ClusterView({ query }: Route) {
  const { name = "" } = query;
  const { items, error } = useLive<EffectiveCluster>([where("effectiveclusters", "metadata.name", name)]);
  if (!items) return <Unavailable error={error} />;
  const [cluster] = items;
  if (!cluster)
    return (
      <>
        <div class="card">
          <Empty title="No such cluster">
            <a href={href("fleet")}>See the fleet</a>
          </Empty>
        </div>
        {name && <HistoryCard name={clusterSubject(name)} />}
      </>
    );
  const { health, healths = [], taints, resources, findings, onlyHere, total, ready } = cluster.status;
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
            <dt>taints</dt>
            <dd>{taints?.map(({ key, effect }) => `${key}:${effect}`).join(", ") ?? "none"}</dd>
          </div>
        </dl>
      </Card>
      <Tallies
        tallies={[
          { label: "All", value: total, fields: { cluster: name } },
          { label: "Only here", value: onlyHere, tone: ready === "True" ? "plain" : "bad", fields: { onlyIn: name } },
          ...healths.map(({ health, objects }) => ({
            label: health,
            value: objects,
            tone: toneOf(health),
            fields: { clusterHealth: `${name}:${health}` },
          })),
        ]}
        show={query.show}
        page={query.page}
        cluster={name}
      />
      <HistoryCard name={clusterSubject(name)} />
    </>
  );
}
