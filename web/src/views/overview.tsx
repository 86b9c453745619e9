import type { ComponentChildren } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { collections, report, where } from "../api/client";
import { useAnswer, useLive } from "../api/hooks";
import type { CheckReport, EffectiveBinding, Problem, PropagationReport } from "../api/types";
import { Card, Empty, Heading, Stat } from "../components/basics";
import { Causes } from "../components/causes";
import { Choice, NamespaceField, Search } from "../components/filters";
import { lacksNamespace, Unavailable, UnavailableList, useHomeNamespace } from "../components/status";
import { ObjectTable } from "../components/tables";
import { Vacant } from "../components/vacant";
import { count, policiesOf, toneOf, worstFirst } from "../model";
import { href, type Route, refine } from "../route";
import { searcher } from "../search";

const clustersOf = ({ status }: EffectiveBinding) => (status.clusters ?? []).map(({ name }) => name);
const reasonsOf = ({ status }: EffectiveBinding) => (status.findings ?? []).map(({ reason }) => reason);

const noFilters = { state: "", health: "", kind: "", cluster: "", policy: "", finding: "", search: "", cause: "" };

export function Overview({ query }: Route) {
  const namespace = query.namespace ?? "";
  const objects = useLive<EffectiveBinding>(collections("effectivebindings", namespace));
  const { value, error } = useAnswer<PropagationReport>(report("check", namespace));
  useHomeNamespace(namespace, Boolean(objects.items));
  const sorted = useMemo(() => worstFirst(objects.items ?? []), [objects.items]);
  const list = useRef<HTMLDivElement>(null);
  const show = (cause: string) => {
    refine({ ...noFilters, cause });
    list.current?.focus({ preventScroll: true });
    requestAnimationFrame(() => list.current?.scrollIntoView());
  };
  const status = value?.status;
  const check = status?.check;
  // With nothing to check, that nothing is wrong would say too much.
  const idle = status?.objects === 0 && check?.policies === 0 && status.verdict === "Pass";
  return (
    <>
      <Heading title="Overview">
        <NamespaceField value={namespace} known={sorted.map(({ metadata }) => metadata.namespace)} />
      </Heading>
      {objects.items && (value || error) && !lacksNamespace(error) ? (
        <>
          {!check && <Unavailable error={error} />}
          {check && !idle && <Causes report={status} check={check} onShow={show} />}
          {check && status.objects > 0 && <Totals all={status.objects} check={check} query={query} />}
          <div ref={list} tabIndex={-1} class="target">
            {query.cause ? (
              <WithCause id={query.cause} problems={check?.problems} query={query} />
            ) : sorted.length > 0 ? (
              <Objects objects={sorted} query={query} />
            ) : (
              <div class="card">
                <Vacant namespace={namespace} title="No objects here yet">
                  <p>Apply a workload and a PropagationPolicy, and they appear at once.</p>
                </Vacant>
              </div>
            )}
          </div>
        </>
      ) : (
        <UnavailableList error={objects.error ?? error} namespace={namespace} />
      )}
    </>
  );
}

/** Each count opens just the objects that it counts. */
function Totals({ all, check, query }: { all: number; check: CheckReport; query: Route["query"] }) {
  const stat = (filter: "state" | "health", value: string, objects: number) => (
    <Stat
      key={value}
      label={value}
      value={objects}
      tone={toneOf(value)}
      pressed={query[filter] === value}
      onClick={() => refine({ ...noFilters, [filter]: query[filter] === value ? "" : value })}
    />
  );
  return (
    <div class="totals">
      <fieldset class="stats">
        <legend>Propagation</legend>
        <Stat
          label="All"
          value={all}
          pressed={!query.state && !query.health && !query.cause}
          onClick={() => refine(noFilters)}
        />
        {check.states?.map(({ state, objects }) => stat("state", state, objects))}
      </fieldset>
      {check.healths && (
        <fieldset class="stats">
          <legend>Health</legend>
          {check.healths.map(({ health, objects }) => stat("health", health, objects))}
        </fieldset>
      )}
    </div>
  );
}

/** The objects that the server counts for one cause. */
function WithCause({ id, problems, query }: { id: string; problems?: Problem[]; query: Route["query"] }) {
  const { items, error } = useLive<EffectiveBinding>(
    collections("effectivebindings", query.namespace ?? "").map((path) => where(path, "problem", id)),
  );
  const sorted = useMemo(() => worstFirst(items ?? []), [items]);
  if (!items) return <Unavailable error={error} />;
  const reason = problems?.find((problem) => problem.id === id)?.finding.reason;
  return (
    <Objects objects={sorted} query={query}>
      <p>
        {items.length > 0 ? `Those with ${reason ? `this ${reason}` : "that cause"}. ` : "That cause is gone. "}
        <button type="button" onClick={() => refine({ cause: "" })}>
          Show all
        </button>
      </p>
    </Objects>
  );
}

function Objects({
  objects,
  query,
  children,
}: {
  objects: EffectiveBinding[];
  query: Route["query"];
  children?: ComponentChildren;
}) {
  const { kinds, clusters, policies, reasons } = useMemo(() => {
    const all = (of: (object: EffectiveBinding) => string | string[]) => [...new Set(objects.flatMap(of))];
    return {
      kinds: all(({ spec }) => spec.resource.kind),
      clusters: all(clustersOf),
      policies: all(policiesOf),
      reasons: all(reasonsOf),
    };
  }, [objects]);
  const { state, health, kind, cluster, policy, finding } = query;
  const found = searcher(query.search);
  const shown = objects.filter(
    (object) =>
      (!state || object.status.state === state) &&
      (!health || object.status.health === health) &&
      (!kind || object.spec.resource.kind === kind) &&
      (!cluster || clustersOf(object).includes(cluster)) &&
      (!policy || policiesOf(object).includes(policy)) &&
      (!finding || reasonsOf(object).includes(finding)) &&
      found(object.spec.resource, () => `${object.status.policy?.name ?? ""} ${reasonsOf(object).join(" ")}`),
  );
  return (
    <Card title="Objects" extra={<span class="muted">{count(shown.length, "object")}</span>}>
      <div class="toolbar">
        <Search value={query.search} />
        <Choice label="Kind" value={kind} options={kinds} />
        <Choice label="Cluster" value={cluster} options={clusters} />
        <Choice label="Policy" value={policy} options={policies} />
        <Choice label="Finding" value={finding} options={reasons} />
      </div>
      {children}
      {shown.length > 0 ? (
        <ObjectTable objects={shown} page={query.page} />
      ) : (
        <Empty title="No object matches">
          <a href={href("", { namespace: query.namespace })}>Clear the filters</a>
        </Empty>
      )}
    </Card>
  );
}
