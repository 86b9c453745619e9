import { useMemo } from "preact/hooks";
import { collections } from "../api/client";
import { useLive } from "../api/hooks";
import type { EffectiveBinding } from "../api/types";
import { Card, Empty, Heading, Stat } from "../components/basics";
import { Choice, NamespaceField, Search, searcher } from "../components/filters";
import { Liveness, UnavailableList, useHomeNamespace } from "../components/status";
import { ObjectTable } from "../components/tables";
import { compareText, count, policiesOf, qualifiedName, referenceId, severityRank, toneOf, worstFirst } from "../model";
import { href, objectHref, type Route, refine } from "../route";

const clustersOf = ({ status }: EffectiveBinding) => (status.clusters ?? []).map(({ name }) => name);
const reasonsOf = ({ status }: EffectiveBinding) => (status.findings ?? []).map(({ reason }) => reason);

export function Overview({ query }: Route) {
  const namespace = query.namespace ?? "";
  const { items, error } = useLive<EffectiveBinding>(collections("effectivebindings", namespace));
  useHomeNamespace(namespace, Boolean(items), error);
  return (
    <>
      <Heading title="Overview">
        {items && <Liveness error={error} />}
        <NamespaceField value={namespace} known={items?.map(({ metadata }) => metadata.namespace) ?? []} />
      </Heading>
      {items ? <Objects items={items} query={query} /> : <UnavailableList error={error} namespace={namespace} />}
    </>
  );
}

function Objects({ items, query }: { items: EffectiveBinding[]; query: Route["query"] }) {
  const { sorted, byState, kinds, clusters, policies, reasons } = useMemo(() => {
    const sorted = worstFirst(items);
    const all = (of: (object: EffectiveBinding) => string | string[]) => [...new Set(sorted.flatMap(of))];
    return {
      sorted,
      byState: Map.groupBy(sorted, ({ status }) => status.state),
      kinds: all(({ spec }) => spec.resource.kind),
      clusters: all(clustersOf),
      policies: all(policiesOf),
      reasons: all(reasonsOf),
    };
  }, [items]);
  if (items.length === 0) {
    return (
      <div class="card">
        <Empty title="No objects here yet">
          <p>Apply a workload and a PropagationPolicy, and they appear at once.</p>
        </Empty>
      </div>
    );
  }
  const { state, kind, cluster, policy, finding } = query;
  const found = searcher(query.search);
  const shown = sorted.filter(
    (object) =>
      (!state || object.status.state === state) &&
      (!kind || object.spec.resource.kind === kind) &&
      (!cluster || clustersOf(object).includes(cluster)) &&
      (!policy || policiesOf(object).includes(policy)) &&
      (!finding || reasonsOf(object).includes(finding)) &&
      found(
        () => `${referenceId(object.spec.resource)} ${object.status.policy?.name ?? ""} ${reasonsOf(object).join(" ")}`,
      ),
  );
  return (
    <>
      <div class="stats">
        <Stat label="All" value={items.length} pressed={!state} onClick={() => refine({ state: "" })} />
        {[...byState].map(([name, objects]) => (
          <Stat
            key={name}
            label={name}
            value={objects.length}
            tone={toneOf(name)}
            pressed={state === name}
            onClick={() => refine({ state: state === name ? "" : name })}
          />
        ))}
      </div>
      <FindingGroups objects={sorted} namespace={query.namespace} />
      <Card title="Objects" extra={<span class="muted">{count(shown.length, "object")}</span>}>
        <div class="toolbar">
          <Search value={query.search} />
          <Choice label="Kind" value={kind} options={kinds} />
          <Choice label="Cluster" value={cluster} options={clusters} />
          <Choice label="Policy" value={policy} options={policies} />
          <Choice label="Finding" value={finding} options={reasons} />
        </div>
        {shown.length > 0 ? (
          <ObjectTable objects={shown} page={query.page} />
        ) : (
          <Empty title="No object matches">
            <a href={href("", { namespace: query.namespace })}>Clear the filters</a>
          </Empty>
        )}
      </Card>
    </>
  );
}

const groupLimit = 5;

/** One line per reason, so that a thousand objects with one fault do not hide the others. */
function FindingGroups({ objects, namespace }: { objects: EffectiveBinding[]; namespace?: string }) {
  const groups = useMemo(() => {
    const all = objects.flatMap(({ spec, status }) =>
      (status.findings ?? []).map((finding) => ({ ...finding, resource: spec.resource })),
    );
    return [...Map.groupBy(all, ({ severity, reason }) => severity + reason).values()]
      .flatMap((group) =>
        group[0] ? [{ ...group[0], objects: new Set(group.map(({ resource }) => resource)).size }] : [],
      )
      .sort((a, b) => severityRank(b) - severityRank(a) || b.objects - a.objects || compareText(a.reason, b.reason));
  }, [objects]);
  const list = (some: typeof groups) => (
    <ul class="groups">
      {some.map(({ severity, reason, resource, message, objects }) => (
        <li key={severity + reason}>
          <span class={`mark ${toneOf(severity)}`} title={severity}>
            {reason}
          </span>
          <a href={objectHref(resource)}>{qualifiedName(resource)}</a>
          <span>{message}</span>
          <a href={href("", { namespace, finding: reason })}>{count(objects, "object")}</a>
        </li>
      ))}
    </ul>
  );
  return (
    <Card title="Findings">
      {groups.length > 0 ? list(groups.slice(0, groupLimit)) : <p class="muted">Nothing is wrong or surprising.</p>}
      {groups.length > groupLimit && (
        <details>
          <summary>{groups.length - groupLimit} more</summary>
          {list(groups.slice(groupLimit))}
        </details>
      )}
    </Card>
  );
}
