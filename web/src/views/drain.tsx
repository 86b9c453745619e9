import { useState } from "preact/hooks";
import { useLive } from "../api/hooks";
import { onFiles } from "../api/login";
import { useSimulation } from "../api/simulation";
import type { EffectiveCluster, PlacementPlanStatus, PlanPhase, PlanStep, Unmoved } from "../api/types";
import { Card, Empty, Findings, Heading, Note } from "../components/basics";
import { Gaps } from "../components/gaps";
import { FirstFew } from "../components/more";
import { Simulated } from "../components/simulated";
import { Unavailable } from "../components/status";
import { Assumptions, Headline, toneOfVerdict } from "../components/verdict";
import { ClusterChoice, Gone, goneOf, ObjectLink, Shift } from "../components/whatif";
import { count, referenceId, type Tone, words } from "../model";
import { type Route, refine } from "../route";

export function Drain({ query: { cluster } }: Route) {
  const { items, error } = useLive<EffectiveCluster>(["effectiveclusters"]);
  const chosen = cluster ? [cluster] : [];
  const gone = goneOf(chosen, items ?? []);
  const plan = useSimulation<PlacementPlanStatus>(
    "PlacementPlan",
    cluster && gone.length === 0 ? { drain: cluster } : undefined,
  );
  if (!items) return <Unavailable error={error} />;
  const idle = (
    <div class="card">
      <Empty title="Plan how to empty a cluster, and the way back">
        <p>You get what would move, the risks, and the commands. Nothing changes until you run those.</p>
      </Empty>
    </div>
  );
  return (
    <>
      <Heading title="Drain" />
      <ClusterChoice
        view="drain"
        clusters={items}
        chosen={chosen}
        onToggle={(name) => refine({ cluster: name === cluster ? "" : name })}
      />
      <Simulated
        simulation={plan}
        idle={gone.length > 0 ? <Gone names={gone} onLeaveOut={() => refine({ cluster: "" })} /> : idle}
      >
        {(status) => <Plan cluster={cluster ?? ""} status={status} />}
      </Simulated>
    </>
  );
}

const verdicts: Record<string, string> = { Pass: "It can be drained", Fail: "It cannot be drained as it is" };

function Plan({
  cluster,
  status: { verdict = "", gaps = [], forward = {}, back = {}, callsOff, assumptions },
}: {
  cluster: string;
  status: PlacementPlanStatus;
}) {
  return (
    <>
      <p class="muted">
        {onFiles
          ? "These commands rest on the files, and a control plane may differ. For those to run, and scripts, ask it:"
          : "The commands go to kubectl's current context, which must be this Karmada. For scripts that name it, and stop at a failed step, run"}{" "}
        <code>kubectl prism plan drain {cluster} --output-dir DIR</code>.
      </p>
      <div class="pair">
        <Card title={`Draining ${cluster}`}>
          <Headline tone={toneOfVerdict(verdict)}>
            {verdicts[verdict] ?? "Could not tell"}: {forward.summary}
          </Headline>
          {gaps.length > 0 && (
            <ul class="notes">
              <Gaps gaps={gaps} />
            </ul>
          )}
          <Phase phase={forward} />
        </Card>
        {back.summary && (
          <Card title={callsOff ? "Instead, to call it off" : "The way back"}>
            <Headline tone="plain">{back.summary}</Headline>
            <p class="muted">
              {callsOff
                ? "Evictions of an earlier plan are under way. If you finish them, that plan has the way back."
                : "Keep these steps before you start: after the drain, nothing else says where things were."}
            </p>
            <Phase phase={back} />
          </Card>
        )}
      </div>
      <Assumptions assumptions={assumptions} />
    </>
  );
}

function Phase({ phase: { stuck = [], moves = [], staying = [], steps = [] } }: { phase: PlanPhase }) {
  return (
    <>
      <Unmoving label="Stuck" tone="bad" objects={stuck} />
      <FirstFew
        items={moves}
        few={Math.max(8, moves.findLastIndex((move) => move.risks || move.findingsIntroduced) + 1)}
      >
        {(shown) =>
          shown.length > 0 && (
            <ul class="moves" aria-label="Moves">
              {shown.map(({ resource, before, after, risks, findingsIntroduced }) => (
                <li key={resource.apiVersion + referenceId(resource)}>
                  <span>
                    <ObjectLink resource={resource} />
                  </span>
                  <Shift before={before} after={after} />
                  {risks && (
                    <ul class="notes">
                      {risks.map(({ type, message }) => (
                        <Note key={type + message} tone={type === "DoesNotFit" ? "bad" : "warn"} label={words(type)}>
                          {message}
                        </Note>
                      ))}
                    </ul>
                  )}
                  <Findings findings={findingsIntroduced} />
                </li>
              ))}
            </ul>
          )
        }
      </FirstFew>
      {staying.length > 0 && (
        <details>
          <summary>{count(staying.length, "object")} with no need to move</summary>
          <div class="stack">
            <Unmoving label="Stays" tone="plain" objects={staying} />
          </div>
        </details>
      )}
      {steps.length > 0 && (
        <>
          <h3>Steps. Each must succeed before the next.</h3>
          <ol class="steps" aria-label="Steps">
            {steps.map((step, index) => (
              <Step key={index} number={index + 1} step={step} />
            ))}
          </ol>
        </>
      )}
    </>
  );
}

function Unmoving({ label, tone, objects }: { label: string; tone: Tone; objects: Unmoved[] }) {
  if (objects.length === 0) return null;
  return (
    <FirstFew items={objects} few={5}>
      {(shown) => (
        <ul class="notes" aria-label={label}>
          {shown.map(({ resource, message }) => (
            <Note key={resource.apiVersion + referenceId(resource)} tone={tone} label={label}>
              <ObjectLink resource={resource} />
              <br />
              {message}
            </Note>
          ))}
        </ul>
      )}
    </FirstFew>
  );
}

function Step({ number, step: { title, commands, shell = "" } }: { number: number; step: PlanStep }) {
  const [outcome, setOutcome] = useState("Copy");
  const copy = () =>
    navigator.clipboard.writeText(`${shell}\n`).then(
      () => setOutcome("Copied"),
      () => setOutcome("Not copied"),
    );
  return (
    <li>
      <details>
        <summary>
          {number}. {title} <small>{count(commands.length, "command")}</small>
        </summary>
        <pre>{shell}</pre>
      </details>
      {/* A page on plain HTTP has no clipboard, unless it is on loopback. */}
      {navigator.clipboard && (
        <button type="button" aria-live="polite" onClick={copy} onBlur={() => setOutcome("Copy")}>
          {outcome}
        </button>
      )}
    </li>
  );
}
