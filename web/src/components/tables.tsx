import type { ComponentChildren } from "preact";
import { keyOf } from "../api/collection";
import type { EffectiveBinding, Finding, ObjectReference, Stored } from "../api/types";
import { toneOf } from "../model";
import { objectHref, refine } from "../route";
import { ClusterTags, Mark, PolicyLink, Tag } from "./basics";

const pageSize = 50;

/** Renders one page, however many rows there are. Its buttons are above the rows, so that a new page is in view. */
export function Paged<T>({ rows, page, show }: { rows: T[]; page?: string; show: (rows: T[]) => ComponentChildren }) {
  const pages = Math.ceil(rows.length / pageSize);
  const shown = Math.max(1, Math.min(Number.parseInt(page ?? "", 10) || 1, pages));
  // A disabled button would drop the focus.
  const turn = (label: string, to: number) => {
    const possible = to >= 1 && to <= pages;
    return (
      <button type="button" aria-disabled={!possible} onClick={() => possible && refine({ page: `${to}` })}>
        {label}
      </button>
    );
  };
  return (
    <>
      {pages > 1 && (
        <nav class="pager" aria-label="Pages">
          <span class="muted">
            Page {shown} of {pages}
          </span>
          {turn("Previous", shown - 1)}
          {turn("Next", shown + 1)}
        </nav>
      )}
      {show(rows.slice((shown - 1) * pageSize, shown * pageSize))}
    </>
  );
}

/** A view, or a part of a report that is about one object. */
type Row = Stored | { resource: ObjectReference };

const rowKey = (row: Row) => ("metadata" in row ? keyOf(row) : objectHref(row.resource));

/** A paged table whose first column names the row. In a narrow window, each row becomes a block with all its cells. */
export function Table<T extends Row>({
  columns,
  rows,
  page,
}: {
  columns: Record<string, (row: T) => ComponentChildren>;
  rows: T[];
  page?: string;
}) {
  const entries = Object.entries(columns);
  const table = (shown: T[]) => (
    <table class="list">
      <thead>
        <tr>
          {entries.map(([title]) => (
            <th key={title} scope="col">
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {shown.map((row) => (
          <tr key={rowKey(row)}>
            {entries.map(([title, cell], index) =>
              index === 0 ? (
                <th key={title} scope="row">
                  {cell(row)}
                </th>
              ) : (
                <td key={title} data-label={title}>
                  {cell(row)}
                </td>
              ),
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
  return <Paged rows={rows} page={page} show={table} />;
}

export function WorstFinding({ findings = [] }: { findings?: Finding[] }) {
  const [worst, ...others] = findings.filter(({ ignored }) => !ignored);
  if (!worst) return null;
  return (
    <span>
      <Mark text={worst.reason} tone={toneOf(worst.severity)} title={worst.message} />
      {others.length > 0 && <small> +{others.length}</small>}
    </span>
  );
}

/** Lists objects. The last column is the worst finding, unless the caller has a better one. */
export function ObjectTable({
  objects,
  page,
  cluster,
  last = { Finding: ({ status }) => <WorstFinding findings={status.findings} /> },
}: {
  objects: EffectiveBinding[];
  page?: string;
  /** With a cluster, the health is that in it. */
  cluster?: string;
  last?: Record<string, (object: EffectiveBinding) => ComponentChildren>;
}) {
  return (
    <Table
      rows={objects}
      page={page}
      columns={{
        Name: ({ spec }) => <a href={objectHref(spec.resource, cluster)}>{spec.resource.name}</a>,
        Kind: ({ spec }) => spec.resource.kind,
        Namespace: ({ spec }) => spec.resource.namespace,
        State: ({ status }) => <Tag text={status.state} />,
        Health: ({ status }) => {
          const health = cluster ? status.clusters?.find(({ name }) => name === cluster)?.health : status.health;
          return health && <Mark text={health} />;
        },
        "Held by": ({ status }) =>
          !status.policy && status.requiredBy ? (
            <span class="muted">a dependency</span>
          ) : (
            <span>
              <PolicyLink policy={status.policy} />
            </span>
          ),
        Clusters: ({ status }) => <ClusterTags clusters={status.clusters} />,
        ...last,
      }}
    />
  );
}
