import type { ComponentChildren } from "preact";
import { keyOf } from "../api/feed";
import type { EffectiveBinding, Finding, Stored } from "../api/types";
import { toneOf } from "../model";
import { objectHref, refine } from "../route";
import { ClusterTags, PolicyLink, Tag } from "./basics";

const pageSize = 50;

/** A table that renders one page, however many rows there are. */
export function Table<T extends Stored>({
  columns,
  rows,
  page,
  cells,
}: {
  columns: string[];
  rows: T[];
  page?: string;
  cells: (row: T) => ComponentChildren;
}) {
  const pages = Math.ceil(rows.length / pageSize);
  const shown = Math.max(1, Math.min(Number.parseInt(page ?? "", 10) || 1, pages));
  return (
    <>
      <div class="scroll">
        <table>
          <thead>
            <tr>
              {columns.map((column) => (
                <th key={column} scope="col">
                  {column}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice((shown - 1) * pageSize, shown * pageSize).map((row) => (
              <tr key={keyOf(row)}>{cells(row)}</tr>
            ))}
          </tbody>
        </table>
      </div>
      {pages > 1 && (
        <nav class="pager" aria-label="Pages">
          <span class="muted">
            Page {shown} of {pages}
          </span>
          <button type="button" disabled={shown === 1} onClick={() => refine({ page: `${shown - 1}` })}>
            Previous
          </button>
          <button type="button" disabled={shown === pages} onClick={() => refine({ page: `${shown + 1}` })}>
            Next
          </button>
        </nav>
      )}
    </>
  );
}

export function WorstFinding({ findings: [worst, ...others] = [] }: { findings?: Finding[] }) {
  if (!worst) return null;
  return (
    <>
      <span class={`mark ${toneOf(worst.severity)}`} title={worst.message}>
        {worst.reason}
      </span>
      {others.length > 0 && <small> +{others.length}</small>}
    </>
  );
}

/** Lists objects. The last column is the worst finding, unless the caller has a better one. */
export function ObjectTable({
  objects,
  page,
  last,
}: {
  objects: EffectiveBinding[];
  page?: string;
  last?: { title: string; cell: (object: EffectiveBinding) => ComponentChildren };
}) {
  return (
    <Table
      columns={["Name", "Kind", "Namespace", "State", "Held by", "Clusters", last?.title ?? "Finding"]}
      rows={objects}
      page={page}
      cells={(object) => {
        const {
          spec: { resource },
          status,
        } = object;
        return (
          <>
            <th scope="row">
              <a href={objectHref(resource)}>{resource.name}</a>
            </th>
            <td>{resource.kind}</td>
            <td>{resource.namespace}</td>
            <td>
              <Tag text={status.state} />
            </td>
            <td>
              {!status.policy && status.requiredBy ? (
                <span class="muted">a dependency</span>
              ) : (
                <PolicyLink policy={status.policy} />
              )}
            </td>
            <td>
              <ClusterTags clusters={status.clusters} />
            </td>
            <td>{last ? last.cell(object) : <WorstFinding findings={status.findings} />}</td>
          </>
        );
      }}
    />
  );
}
