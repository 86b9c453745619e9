import { onFiles } from "../api/login";
import type { EffectiveCluster } from "../api/types";
import { count, toneOf } from "../model";
import { clusterHref } from "../route";
import { Mark } from "./basics";

export const readiness = ({ status }: EffectiveCluster) =>
  status.ready !== "True" ? "Not ready" : onFiles ? "Taken as ready" : "Ready";

/** Beyond so many clusters, only those in trouble have a whole tile. */
const wholeTiles = 12;

const troubled = ({ status }: EffectiveCluster) => status.ready !== "True" || status.health === "Unhealthy";

/** One tile for each cluster, those that are down first. */
export function ClusterTiles({ clusters }: { clusters: EffectiveCluster[] }) {
  const sorted = clusters.toSorted((a, b) => Number(a.status.ready === "True") - Number(b.status.ready === "True"));
  const whole = clusters.length > wholeTiles ? sorted.filter(troubled).slice(0, wholeTiles) : sorted;
  const small = sorted.filter((cluster) => !whole.includes(cluster));
  return (
    <>
      {whole.length > 0 && (
        <ul class="tiles" aria-label="Clusters">
          {whole.map((cluster) => (
            <Tile key={cluster.metadata.name} cluster={cluster} />
          ))}
        </ul>
      )}
      {small.length > 0 && (
        <ul class="tiles small" aria-label={whole.length > 0 ? "Other clusters" : "Clusters"}>
          {small.map((cluster) => (
            <li key={cluster.metadata.name} class={`tile ${toneOf(readiness(cluster))}`} title={holdings(cluster)}>
              <a href={clusterHref(cluster.metadata.name)}>{cluster.metadata.name}</a>
              {cluster.status.ready !== "True" && <Mark text={readiness(cluster)} />}
              <Healths cluster={cluster} />
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

function Tile({ cluster }: { cluster: EffectiveCluster }) {
  return (
    <li class={`tile ${toneOf(readiness(cluster))}`}>
      <a href={clusterHref(cluster.metadata.name)}>{cluster.metadata.name}</a>
      <Mark text={readiness(cluster)} />
      <Healths cluster={cluster} />
      <small>{holdings(cluster)}</small>
    </li>
  );
}

function holdings({ status: { total, onlyHere, healths } }: EffectiveCluster): string {
  const unhealthy = healths?.find(({ health }) => health === "Unhealthy")?.objects;
  return `${count(total, "object")}, ${onlyHere} only here${unhealthy ? `, ${unhealthy} unhealthy` : ""}`;
}

function Healths({ cluster: { status } }: { cluster: EffectiveCluster }) {
  return (
    <div class="bar" aria-hidden="true">
      {status.healths?.map(({ health, objects }) => (
        <span key={health} class={toneOf(health)} style={{ flexGrow: objects }} />
      ))}
    </div>
  );
}
