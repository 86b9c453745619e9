import { collections } from "../api/client";
import { keyOf } from "../api/feed";
import { useLive } from "../api/hooks";
import type { PolicyMatch } from "../api/types";
import { Card, Empty, Heading } from "../components/basics";
import { Choice, NamespaceField, Search, searcher } from "../components/filters";
import { Liveness, UnavailableList, useHomeNamespace } from "../components/status";
import { Table, WorstFinding } from "../components/tables";
import { compareText, referenceId, severityRank } from "../model";
import { policyHref, type Route } from "../route";

export function Policies({ query }: Route) {
  const namespace = query.namespace ?? "";
  const { items, error } = useLive<PolicyMatch>(collections("policymatches", namespace));
  useHomeNamespace(namespace, Boolean(items), error);
  const found = searcher(query.search);
  const shown = (items ?? [])
    .filter(({ spec: { policy } }) => (!query.kind || policy.kind === query.kind) && found(() => referenceId(policy)))
    .sort(
      (a, b) =>
        b.status.failed - a.status.failed ||
        severityRank(b.status.findings?.[0]) - severityRank(a.status.findings?.[0]) ||
        compareText(keyOf(a), keyOf(b)),
    );
  return (
    <>
      <Heading title="Policies">
        {items && <Liveness error={error} />}
        <NamespaceField value={namespace} known={items?.map(({ metadata }) => metadata.namespace) ?? []} />
      </Heading>
      {items ? (
        <Card title="Propagation and override policies">
          <div class="toolbar">
            <Search value={query.search} />
            <Choice label="Kind" value={query.kind} options={items.map(({ spec }) => spec.policy.kind)} />
          </div>
          {shown.length > 0 ? (
            <Table
              columns={["Name", "Kind", "Namespace", "Matched", "Held", "Lost", "Applied", "Failed", "Finding"]}
              rows={shown}
              page={query.page}
              cells={({ spec: { policy }, status }) => (
                <>
                  <th scope="row">
                    <a href={policyHref(policy)}>{policy.name}</a>
                  </th>
                  <td>{policy.kind}</td>
                  <td>{policy.namespace}</td>
                  <td>{status.matched}</td>
                  <td>{status.held}</td>
                  <td class={status.lost ? "figure warn" : "muted"}>{status.lost}</td>
                  <td>{status.applied}</td>
                  <td class={status.failed ? "figure bad" : "muted"}>{status.failed}</td>
                  <td>
                    <WorstFinding findings={status.findings} />
                  </td>
                </>
              )}
            />
          ) : (
            <Empty title={items.length > 0 ? "No policy matches" : "No policies here yet"} />
          )}
        </Card>
      ) : (
        <UnavailableList error={error} namespace={namespace} />
      )}
    </>
  );
}
