import type { EffectiveCluster } from "../api/types";
import { count, toneOf } from "../model";
import { clusterHref } from "../route";
import { Mark } from "./basics";

export const readiness = ({ status }: EffectiveCluster) => (status.ready === "True" ? "Ready" : "Not ready");

/** One tile for each cluster, those that are down first. */
export function ClusterTiles({ clusters }: { clusters: EffectiveCluster[] }) {
  const sorted = clusters.toSorted((a, b) => Number(a.status.ready === "True") - Number(b.status.ready === "True"));
  return (
    <ul class="tiles" aria-label="Clusters">
      {sorted.map((cluster) => {
        const { total, onlyHere, healths = [] } = cluster.status;
        const unhealthy = healths.find(({ health }) => health === "Unhealthy")?.objects;
        return (
          <li key={cluster.metadata.name} class={`tile ${toneOf(readiness(cluster))}`}>
            <a href={clusterHref(cluster.metadata.name)}>{cluster.metadata.name}</a>
            <Mark text={readiness(cluster)} />
            <div class="bar" aria-hidden="true">
              {healths.map(({ health, objects }) => (
                <span key={health} class={toneOf(health)} style={{ flexGrow: objects }} />
              ))}
            </div>
            <small>
              {count(total, "object")}, {onlyHere} only here{unhealthy && `, ${unhealthy} unhealthy`}
            </small>
          </li>
        );
      })}
    </ul>
  );
}
