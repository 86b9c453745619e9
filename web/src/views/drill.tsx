import { useLive } from "../api/hooks";
import { useSimulation } from "../api/simulation";
import type { DrillObject, DrillOutcome, DrillResource, DrillStatus, EffectiveCluster, Share } from "../api/types";
import { Card, Empty, Findings, Heading, Mark, Note, Tag } from "../components/basics";
import { Gaps, otherWarnings } from "../components/gaps";
import { Simulated } from "../components/simulated";
import { Unavailable } from "../components/status";
import { qualifiedName, referenceId, toneOf } from "../model";
import { clusterHref, objectHref, type Route, refine } from "../route";

export function Drill({ query: { lost = "" } }: Route) {
  const { items, error } = useLive<EffectiveCluster>(["effectiveclusters"]);
  const chosen = lost.split(",").filter(Boolean);
  const drill = useSimulation<DrillStatus>("Drill", lost ? { clusters: chosen } : undefined);
  if (!items) return <Unavailable error={error} />;
  const toggle = (name: string) =>
    refine({ lost: (chosen.includes(name) ? chosen.filter((other) => other !== name) : [...chosen, name]).join(",") });
  return (
    <>
      <Heading title="Drill" />
      <Card title="Which clusters are lost?">
        <div class="toolbar">
          {items.map(({ metadata: { name } }) => (
            <button
              key={name}
              type="button"
              class="toggle"
              aria-pressed={chosen.includes(name)}
              onClick={() => toggle(name)}
            >
              {chosen.includes(name) && "✕ "}
              {name}
            </button>
          ))}
        </div>
      </Card>
      <Simulated
        simulation={drill}
        idle={
          <div class="card">
            <Empty title="Lose a cluster, and see what happens">
              <p>It is played on a copy. Nothing changes.</p>
            </Empty>
          </div>
        }
      >
        {(status) => <Result status={status} warnings={drill.warnings} />}
      </Simulated>
    </>
  );
}

function Result({ status, warnings }: { status: DrillStatus; warnings: string[] }) {
  const { switchesOff, switchesUnknown, scenarios: [scenario] = [], assumptions, gaps = [] } = status;
  return (
    <>
      <ul class="notes">
        {switchesOff && (
          <Note tone="warn" label="This Karmada does not evict from a lost cluster by itself.">
            It lacks {switchesOff.join("; ")}.
          </Note>
        )}
        {switchesUnknown && (
          <Note tone="warn" label={switchesOff ? "Not known" : "It is not known whether this Karmada evicts."}>
            Eviction needs {switchesUnknown.join(" and ")}, of which Prism was not told. Give it the controller
            manager's --feature-gates and --enable-no-execute-taint-eviction.
          </Note>
        )}
        {!switchesOff && !switchesUnknown && (
          <Note tone="info" label="This Karmada evicts from a lost cluster.">
            Every switch is on.
          </Note>
        )}
        <Gaps gaps={gaps} />
        {otherWarnings([...warnings, ...(status.warnings ?? [])], gaps).map((warning) => (
          <Note key={warning} tone="warn" label="Note">
            {warning}
          </Note>
        ))}
      </ul>
      {scenario && (
        <div class="pair">
          <Outcome
            title={scenario.undecided ? "If eviction is off" : "As it is set up"}
            outcome={scenario.asConfigured}
            lost={scenario.lost}
            certain={gaps.length === 0}
          />
          {scenario.withEviction && (
            <Outcome
              title="With eviction on"
              outcome={scenario.withEviction}
              lost={scenario.lost}
              certain={gaps.length === 0}
            />
          )}
        </div>
      )}
      <small>Assumed: {assumptions?.join(" ")}</small>
    </>
  );
}

const fates = [
  { fate: "Nowhere", total: "nowhere", label: "run nowhere" },
  { fate: "Stranded", total: "stranded", label: "partly stranded" },
  { fate: "Reduced", total: "reduced", label: "reduced" },
  { fate: "Moved", total: "moved", label: "moved" },
] as const;

function Outcome({
  title,
  outcome,
  lost,
  certain,
}: {
  title: string;
  outcome: DrillOutcome;
  lost: string[];
  certain: boolean;
}) {
  const byFate = Map.groupBy(outcome.objects ?? [], ({ fate }) => fate);
  const present = fates.filter(({ total }) => outcome[total] > 0);
  return (
    <Card
      title={title}
      extra={
        !outcome.survives ? (
          <Mark text="Does not survive" tone="bad" />
        ) : (
          <Mark text={certain ? "Survives" : "Could not tell"} tone={certain ? "good" : "warn"} />
        )
      }
    >
      <div class="bar tall" aria-hidden="true">
        {present.map(({ fate, total }) => (
          <span key={fate} class={toneOf(fate)} style={{ flexGrow: outcome[total] }} />
        ))}
      </div>
      {present.length === 0 && <p class="muted">Nothing runs there.</p>}
      {outcome.evictions !== undefined && (
        <p class="muted">
          Evictions: {outcome.evictions}. The last starts {outcome.evictionSeconds ?? 0} s after the taint.
        </p>
      )}
      <Findings findings={outcome.violations} />
      <ul class="tiles">
        {outcome.survivors?.map(({ name, resources }) => (
          <li key={name} class={`tile ${resources?.some(({ overflows }) => overflows) ? "bad" : "good"}`}>
            <a href={clusterHref(name)}>{name}</a>
            <small>survives</small>
            {resources?.map((resource) => <Fullness key={resource.name} resource={resource} />) ?? (
              <small>Its capacity is unknown.</small>
            )}
          </li>
        ))}
      </ul>
      {present.map(({ fate, total, label }) => {
        const objects = byFate.get(fate) ?? [];
        return (
          <details key={fate} open={outcome[total] <= 12}>
            <summary>
              <Mark text={`${outcome[total]} ${label}`} tone={toneOf(fate)} />
            </summary>
            <ul class="moves">
              {objects.map((object) => (
                <Move key={referenceId(object.resource)} object={object} lost={lost} />
              ))}
              {outcome[total] > objects.length && <li class="muted">and {outcome[total] - objects.length} more</li>}
            </ul>
          </details>
        );
      })}
    </Card>
  );
}

function Fullness({
  resource: { name, before, after, allocatable, percentBefore, percentAfter, overflows },
}: {
  resource: DrillResource;
}) {
  const width = (percent: number) => `${Math.max(0, Math.min(percent, 100))}%`;
  return (
    <div class="fullness">
      <small>
        {name}: {before === after ? after : `${before} → ${after}`} of {allocatable}
        {overflows ? <strong class="figure bad"> does not fit</strong> : ` (${percentAfter}%)`}
      </small>
      <div class="bar" aria-hidden="true">
        <span class="plain" style={{ width: width(Math.min(percentBefore, percentAfter)) }} />
        <span
          class={overflows ? "bad" : "info"}
          style={{ width: width(Math.min(percentAfter, 100) - percentBefore) }}
        />
      </div>
    </div>
  );
}

function Move({
  object: { resource, before, after, onlyCopy, dataLost },
  lost,
}: {
  object: DrillObject;
  lost: string[];
}) {
  const shares = (some: Share[] = []) =>
    some.length === 0 ? (
      <Tag text="nowhere" tone="bad" />
    ) : (
      some.map(({ cluster, replicas }) => (
        <Tag
          key={cluster}
          tone={lost.includes(cluster) ? "bad" : "plain"}
          text={`${lost.includes(cluster) ? "✕ " : ""}${cluster}${replicas === undefined ? "" : ` ×${replicas}`}`}
        />
      ))
    );
  return (
    <li>
      <span>
        <a href={objectHref(resource)}>{qualifiedName(resource)}</a>{" "}
        <small>
          {resource.kind}
          {onlyCopy && ", its only copy"}
        </small>
        {dataLost && <strong class="figure bad"> Its data stays behind.</strong>}
      </span>
      <span class="tags">
        {shares(before)}
        {JSON.stringify(before) !== JSON.stringify(after) && <> → {shares(after)}</>}
      </span>
    </li>
  );
}
