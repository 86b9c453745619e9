import { collections } from "../api/client";
import { keyOf } from "../api/collection";
import { useLive } from "../api/hooks";
import { onFiles } from "../api/login";
import type { PolicyMatch } from "../api/types";
import { Card, Empty, Heading } from "../components/basics";
import { Choice, NamespaceField, Search } from "../components/filters";
import { UnavailableList, useHomeNamespace } from "../components/status";
import { Table, WorstFinding } from "../components/tables";
import { Vacant } from "../components/vacant";
import { compareText, severityRank } from "../model";
import { policyHref, type Route } from "../route";
import { searcher } from "../search";

const figure = (value: number, tone: string) => <span class={value ? `figure ${tone}` : "muted"}>{value}</span>;

export function Policies({ query }: Route) {
  const namespace = query.namespace ?? "";
  const { items, error } = useLive<PolicyMatch>(collections("policymatches", namespace));
  useHomeNamespace(namespace, Boolean(items));
  const found = searcher(query.search);
  const shown = (items ?? [])
    .filter(({ spec: { policy } }) => (!query.kind || policy.kind === query.kind) && found(policy))
    .sort(
      (a, b) =>
        b.status.failed - a.status.failed ||
        severityRank(b.status.findings?.[0]) - severityRank(a.status.findings?.[0]) ||
        compareText(keyOf(a), keyOf(b)),
    );
  return (
    <>
      <Heading title="Policies">
        <NamespaceField value={namespace} known={items?.map(({ metadata }) => metadata.namespace) ?? []} />
      </Heading>
      {items ? (
        <Card title="Propagation and override policies">
          <div class="toolbar">
            <Search value={query.search} />
            <Choice label="Kind" value={query.kind} options={items.map(({ spec }) => spec.policy.kind)} />
          </div>
          {shown.length > 0 ? (
            <Table<PolicyMatch>
              rows={shown}
              page={query.page}
              columns={{
                Name: ({ spec: { policy } }) => <a href={policyHref(policy)}>{policy.name}</a>,
                Kind: ({ spec }) => spec.policy.kind,
                Namespace: ({ spec }) => spec.policy.namespace,
                Matched: ({ status }) => status.matched,
                Held: ({ status }) => status.held,
                Lost: ({ status }) => figure(status.lost, "warn"),
                ...(!onFiles && { Applied: ({ status }) => status.applied }),
                Failed: ({ status }) => figure(status.failed, "bad"),
                ...(!onFiles && {
                  Healthy: ({ status }) => status.healthy,
                  Unhealthy: ({ status }) => figure(status.unhealthy ?? 0, "bad"),
                }),
                Finding: ({ status }) => <WorstFinding findings={status.findings} />,
              }}
            />
          ) : items.length > 0 ? (
            <Empty title="No policy matches" />
          ) : (
            <Vacant namespace={namespace} title="No policies here yet" />
          )}
        </Card>
      ) : (
        <UnavailableList error={error} namespace={namespace} />
      )}
    </>
  );
}
