import { useLive } from "../api/hooks";
import { useSimulation } from "../api/simulation";
import type { DrillOutcome, DrillResource, DrillStatus, DrillSurvivor, EffectiveCluster } from "../api/types";
import { Card, Empty, Findings, Heading, Mark, Note } from "../components/basics";
import { Gaps, otherWarnings } from "../components/gaps";
import { FirstFew } from "../components/more";
import { Simulated } from "../components/simulated";
import { Unavailable } from "../components/status";
import { Assumptions, Headline, toneOfVerdict } from "../components/verdict";
import { ClusterChoice, Gone, goneOf, ObjectLink, Shift } from "../components/whatif";
import { referenceId, toneOf } from "../model";
import { clusterHref, type Route, refine } from "../route";

export function Drill({ query: { lost = "" } }: Route) {
  const { items, error } = useLive<EffectiveCluster>(["effectiveclusters"]);
  const chosen = lost.split(",").filter(Boolean);
  const gone = goneOf(chosen, items ?? []);
  const drill = useSimulation<DrillStatus>(
    "Drill",
    chosen.length > 0 && gone.length === 0 ? { clusters: chosen } : undefined,
  );
  if (!items) return <Unavailable error={error} />;
  const leaveOut = (names: string[]) => refine({ lost: chosen.filter((name) => !names.includes(name)).join(",") });
  const toggle = (name: string) =>
    chosen.includes(name) ? leaveOut([name]) : refine({ lost: [...chosen, name].join(",") });
  const idle = (
    <div class="card">
      <Empty title="Lose a cluster, and see what happens">
        <p>It is played on a copy. Nothing changes.</p>
      </Empty>
    </div>
  );
  return (
    <>
      <Heading title="Drill" />
      <ClusterChoice view="drill" clusters={items} chosen={chosen} onToggle={toggle} />
      <Simulated
        simulation={drill}
        idle={gone.length > 0 ? <Gone names={gone} onLeaveOut={() => leaveOut(gone)} /> : idle}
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
          <Note
            tone="warn"
            label={switchesOff ? "Not known" : "It is not known whether this Karmada evicts from a lost cluster."}
          >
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
          />
          {scenario.withEviction && (
            <Outcome
              title={scenario.undecided ? "If it is on" : "With eviction on"}
              outcome={scenario.withEviction}
              lost={scenario.lost}
            />
          )}
        </div>
      )}
      <Assumptions assumptions={assumptions} />
    </>
  );
}

const fates = [
  { fate: "Nowhere", total: "nowhere", label: "running nowhere" },
  { fate: "Stranded", total: "stranded", label: "partly stranded" },
  { fate: "Reduced", total: "reduced", label: "reduced" },
  { fate: "Moved", total: "moved", label: "moved" },
] as const;

const verdicts: Record<string, string> = { Pass: "Survives", Fail: "Does not survive" };

function Outcome({ title, outcome, lost }: { title: string; outcome: DrillOutcome; lost: string[] }) {
  const { verdict = "", summary, evictions, evictionSeconds = 0, survivors = [] } = outcome;
  const byFate = Map.groupBy(outcome.objects ?? [], ({ fate }) => fate);
  const present = fates.filter(({ total }) => outcome[total] > 0);
  return (
    <Card title={title}>
      <Headline tone={toneOfVerdict(verdict)}>
        {verdicts[verdict] ?? "Could not tell"}
        {summary && `: ${summary}`}
      </Headline>
      {present.length > 0 && (
        <div class="bar tall" aria-hidden="true">
          {present.map(({ fate, total }) => (
            <span key={fate} class={toneOf(fate)} style={{ flexGrow: outcome[total] }} />
          ))}
        </div>
      )}
      {evictions !== undefined && (
        <p class="muted">
          Evictions: {evictions}. The last starts {evictionSeconds} s after the taint.
        </p>
      )}
      <FirstFew items={outcome.violations ?? []} few={3}>
        {(shown) => <Findings findings={shown} />}
      </FirstFew>
      {present.map(({ fate, total, label }) => {
        const objects = byFate.get(fate) ?? [];
        return (
          <details key={fate} class="fate" open>
            <summary>
              <Mark text={`${outcome[total]} ${label}`} tone={toneOf(fate)} />
            </summary>
            <FirstFew items={objects} few={8}>
              {(shown) => (
                <ul class="moves">
                  {shown.map(({ resource, before, after, onlyCopy, dataLost }) => (
                    <li key={resource.apiVersion + referenceId(resource)}>
                      <span>
                        <ObjectLink resource={resource} />
                        {onlyCopy && <small>, its only copy</small>}
                        {dataLost && <strong class="figure bad"> Its data stays behind.</strong>}
                      </span>
                      <Shift before={before} after={after} lost={lost} />
                    </li>
                  ))}
                  {shown.length === objects.length && outcome[total] > objects.length && (
                    <li class="muted">The answer does not list the other {outcome[total] - objects.length}.</li>
                  )}
                </ul>
              )}
            </FirstFew>
          </details>
        );
      })}
      {survivors.length > 0 && <Survivors survivors={survivors} />}
    </Card>
  );
}

const overflows = ({ resources = [] }: DrillSurvivor) => resources.some((resource) => resource.overflows);
const changes = ({ resources = [] }: DrillSurvivor) => resources.some(({ before, after }) => before !== after);

/** Of a hundred, the few in sight must be those that lack room or take something on. */
function Survivors({ survivors }: { survivors: DrillSurvivor[] }) {
  const weight = (survivor: DrillSurvivor) => 2 * Number(overflows(survivor)) + Number(changes(survivor));
  return (
    <>
      <h3>How full the other clusters get</h3>
      <FirstFew items={survivors.toSorted((a, b) => weight(b) - weight(a))} few={4}>
        {(shown) => (
          <ul class="tiles">
            {shown.map((survivor) => (
              <li key={survivor.name} class={`tile ${overflows(survivor) ? "bad" : "plain"}`}>
                <a href={clusterHref(survivor.name)}>{survivor.name}</a>
                <span />
                {survivor.resources?.map((resource) => <Fullness key={resource.name} resource={resource} />) ?? (
                  <small>Its capacity is unknown.</small>
                )}
              </li>
            ))}
          </ul>
        )}
      </FirstFew>
    </>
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
