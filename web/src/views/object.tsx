import { useState } from "preact/hooks";
import { collection, where, withQuery } from "../api/client";
import { useAnswer, useLive } from "../api/hooks";
import type { ClusterManifest, EffectiveBinding } from "../api/types";
import { Card, Conditions, Empty, Findings, Heading, Mark, Note, Tag } from "../components/basics";
import { FieldDiff, Yaml } from "../components/code";
import { DiagnosisCard } from "../components/diagnosis";
import { Graph } from "../components/graph";
import { ScheduleCard } from "../components/schedule";
import { Unavailable } from "../components/status";
import { HistoryCard } from "../components/timeline";
import { conditionOf, toneOf, words } from "../model";
import { type Route, refine } from "../route";
import { withoutBookkeeping } from "../yaml";

const settings = ["conflictResolution", "propagateDeps", "preserveResourcesOnDeletion", "onUnmatch"] as const;

export function ObjectView({ query: { namespace = "", name = "", cluster } }: Route) {
  const path = collection("effectivebindings", namespace);
  const { items, error } = useLive<EffectiveBinding>([where(path, "metadata.name", name)]);
  if (!items) return <Unavailable error={error} />;
  const [object] = items;
  if (!object)
    return (
      <>
        <div class="card">
          <Empty title="No such object">
            <p>
              {name} does not exist{namespace && ` in ${namespace}`}. It will appear here if it is created.
            </p>
          </Empty>
        </div>
        {name.includes(":") && <HistoryCard namespace={namespace} name={name} />}
      </>
    );
  const {
    spec: { resource },
    status,
  } = object;
  const own = `${path}/${encodeURIComponent(name)}`;
  const clusters = status.clusters?.map((target) => target.name) ?? [];
  const withTone = (tone: string) => status.clusters?.find((target) => toneOf(conditionOf(target)) === tone)?.name;
  const troubled =
    withTone("bad") ?? status.clusters?.find(({ driftedPaths }) => driftedPaths)?.name ?? withTone("warn");
  const selected = clusters.find((candidate) => candidate === cluster) ?? troubled ?? clusters[0];
  return (
    <>
      <Heading
        title={resource.name}
        above={`${resource.kind} · ${resource.apiVersion}${namespace && ` · ${namespace}`}`}
      >
        <Tag text={status.state} />
        {status.health && <Mark text={status.health} />}
        <Conditions conditions={status.conditions?.filter(({ type }) => type !== "Healthy")} />
      </Heading>
      <Findings findings={status.findings} />
      {status.health && status.health !== "Healthy" && <DiagnosisCard path={`${own}/causes`} />}
      {status.effects && (
        <Card title="What it does">
          {status.effects.map((effect) => (
            <p key={effect}>{effect}</p>
          ))}
        </Card>
      )}
      {status.state !== "ControlPlane" && (
        <Card title="Where it goes, and why" extra={status.strategy && <small>{status.strategy}</small>}>
          <Graph object={object} />
        </Card>
      )}
      {status.policy && <ScheduleCard path={`${own}/schedule`} />}
      {status.state !== "ControlPlane" && <HistoryCard namespace={namespace} name={name} />}
      <div class="split">
        {selected && <Manifests path={`${own}/manifests`} clusters={clusters} selected={selected} />}
        <div class="stack">
          {status.actions && (
            <Card title="Writes that are due">
              <ul class="notes">
                {status.actions.map(({ type, mode, cluster, message }) => (
                  <Note
                    key={type + cluster + message}
                    tone="plain"
                    label={`${words(type)}${cluster ? ` for ${cluster}` : ""}`}
                  >
                    {message}{" "}
                    <small>({mode === "full" ? "Karmada, or Prism in full mode" : `Prism in ${mode} mode`})</small>
                  </Note>
                ))}
              </ul>
            </Card>
          )}
          <Card title="Settings">
            <dl>
              <div>
                <dt>binding</dt>
                <dd>{status.binding?.name ?? "none"}</dd>
              </div>
              {settings.map((key) => {
                const setting = status[key];
                return (
                  setting && (
                    <div key={key}>
                      <dt>{key}</dt>
                      <dd>
                        {setting.value} <small>{setting.from ?? setting.source.toLowerCase()}</small>
                      </dd>
                    </div>
                  )
                );
              })}
            </dl>
            {status.assumptions && <small>Assumed: {status.assumptions.join(" ")}</small>}
          </Card>
        </div>
      </div>
    </>
  );
}

function Manifests({ path, clusters, selected }: { path: string; clusters: string[]; selected: string }) {
  const { value, error } = useAnswer<{ items: ClusterManifest[] | null }>(withQuery(path, { cluster: selected }));
  const [complete, setComplete] = useState(false);
  const item = value?.items?.find(({ cluster }) => cluster === selected);
  return (
    <Card
      title="Manifest"
      extra={
        <label class="check">
          <input type="checkbox" checked={complete} onChange={() => setComplete(!complete)} /> Show bookkeeping
        </label>
      }
    >
      <div class="tabs">
        {clusters.map((cluster) => (
          <button type="button" key={cluster} aria-pressed={cluster === selected} onClick={() => refine({ cluster })}>
            {cluster}
          </button>
        ))}
      </div>
      {!item && <Unavailable error={error} />}
      {item?.error && (
        <ul class="notes">
          <Note tone="bad" label={item.manifest ? words(item.work) : "No manifest"}>
            {item.error}
          </Note>
        </ul>
      )}
      {item?.differences && (
        <>
          <h3>Drift: from the Work (−) to what it should hold (+)</h3>
          <FieldDiff differences={item.differences} />
        </>
      )}
      {item?.manifest && (
        <Yaml manifest={complete ? item.manifest : withoutBookkeeping(item.manifest)} blame={item.blame} />
      )}
    </Card>
  );
}
