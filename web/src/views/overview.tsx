import { useMemo, useRef } from "preact/hooks";
import { collections } from "../api/client";
import { useLive } from "../api/hooks";
import type { EffectiveBinding, EffectiveCluster, PolicyMatch } from "../api/types";
import { type Cause, causesOf } from "../causes";
import { Card, Empty, Heading, Stat } from "../components/basics";
import { Causes } from "../components/causes";
import { Choice, NamespaceField, Search } from "../components/filters";
import { UnavailableList, useHomeNamespace } from "../components/status";
import { ObjectTable } from "../components/tables";
import { count, healths, policiesOf, qualifiedName, stateRank, toneOf, worstFirst } from "../model";
import { href, type Route, refine } from "../route";
import { searcher } from "../search";

const clustersOf = ({ status }: EffectiveBinding) => (status.clusters ?? []).map(({ name }) => name);
const reasonsOf = ({ status }: EffectiveBinding) => (status.findings ?? []).map(({ reason }) => reason);

const noFilters = { state: "", health: "", kind: "", cluster: "", policy: "", finding: "", search: "", cause: "" };

export function Overview({ query }: Route) {
  const namespace = query.namespace ?? "";
  const objects = useLive<EffectiveBinding>(collections("effectivebindings", namespace));
  const policies = useLive<PolicyMatch>(collections("policymatches", namespace));
  const clusters = useLive<EffectiveCluster>(["effectiveclusters"]);
  useHomeNamespace(namespace, Boolean(objects.items));
  const sorted = useMemo(() => worstFirst(objects.items ?? []), [objects.items]);
  const causes = useMemo(
    () => causesOf(sorted, policies.items ?? [], clusters.items ?? []),
    [sorted, policies.items, clusters.items],
  );
  const list = useRef<HTMLDivElement>(null);
  const show = (cause: string) => {
    refine({ ...noFilters, cause });
    list.current?.focus({ preventScroll: true });
    requestAnimationFrame(() => list.current?.scrollIntoView());
  };
  const sources = [objects, policies, clusters];
  const loaded = objects.items && sources.every(({ items, error }) => items || error);
  return (
    <>
      <Heading title="Overview">
        <NamespaceField value={namespace} known={sorted.map(({ metadata }) => metadata.namespace)} />
      </Heading>
      {loaded ? (
        <>
          <Causes causes={causes} partial={sources.some(({ error }) => error?.code === 403)} onShow={show} />
          <Totals objects={sorted} query={query} />
          <div ref={list} tabIndex={-1} class="target">
            <Objects objects={sorted} cause={causes.find(({ id }) => id === query.cause)} query={query} />
          </div>
        </>
      ) : (
        <UnavailableList error={objects.error} namespace={namespace} />
      )}
    </>
  );
}

/** Each count opens just the objects that it counts. */
function Totals({ objects, query }: { objects: EffectiveBinding[]; query: Route["query"] }) {
  const stats = (filter: "state" | "health", rank: (value: string) => number) =>
    [...Map.groupBy(objects, ({ status }) => status[filter] ?? "")]
      .filter(([value]) => value)
      .sort(([a], [b]) => rank(a) - rank(b))
      .map(([value, found]) => (
        <Stat
          key={value}
          label={value}
          value={found.length}
          tone={toneOf(value)}
          pressed={query[filter] === value}
          onClick={() => refine({ ...noFilters, [filter]: query[filter] === value ? "" : value })}
        />
      ));
  if (objects.length === 0) return null;
  return (
    <div class="totals">
      <fieldset class="stats">
        <legend>Propagation</legend>
        <Stat
          label="All"
          value={objects.length}
          pressed={!query.state && !query.health}
          onClick={() => refine(noFilters)}
        />
        {stats("state", stateRank)}
      </fieldset>
      <fieldset class="stats">
        <legend>Health</legend>
        {stats("health", (health) => healths.indexOf(health))}
      </fieldset>
    </div>
  );
}

function Objects({ objects, cause, query }: { objects: EffectiveBinding[]; cause?: Cause; query: Route["query"] }) {
  const { kinds, clusters, policies, reasons } = useMemo(() => {
    const all = (of: (object: EffectiveBinding) => string | string[]) => [...new Set(objects.flatMap(of))];
    return {
      kinds: all(({ spec }) => spec.resource.kind),
      clusters: all(clustersOf),
      policies: all(policiesOf),
      reasons: all(reasonsOf),
    };
  }, [objects]);
  if (objects.length === 0) {
    return (
      <div class="card">
        <Empty title="No objects here yet">
          <p>Apply a workload and a PropagationPolicy, and they appear at once.</p>
        </Empty>
      </div>
    );
  }
  const { state, health, kind, cluster, policy, finding } = query;
  const found = searcher(query.search);
  const shown = objects.filter(
    (object) =>
      (!query.cause || cause?.objects.has(object)) &&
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
      {query.cause && (
        <p>
          {cause ? `Those with ${cause.finding.reason} at ${qualifiedName(cause.at)}. ` : "That cause is gone. "}
          <button type="button" onClick={() => refine({ cause: "" })}>
            Show all
          </button>
        </p>
      )}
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
