import { useState } from "preact/hooks";
import { useAnswer } from "../api/hooks";
import type { Assignment, ClusterSchedule, Schedule } from "../api/types";
import { count, words } from "../model";
import { clusterHref } from "../route";
import { Card, Note } from "./basics";
import { Gaps } from "./gaps";
import { Unavailable } from "./status";

/** How many rows, and how many clusters in a row, are shown unasked. */
const few = 8;

interface Measure {
  label: string;
  /** Measures of one unit share a scale. */
  unit: string;
  of: (row: ClusterSchedule) => number | string | undefined;
  note?: (row: ClusterSchedule) => string | undefined;
}

const assigned = (assignment?: Assignment) => assignment && (assignment.replicas ?? "copy");

const measures: Measure[] = [
  { label: "Score", unit: "score", of: ({ score }) => score },
  { label: "Room", unit: "room", of: ({ room }) => room, note: ({ limitedBy }) => limitedBy },
  { label: "Weight", unit: "weight", of: ({ weight }) => weight },
  { label: "Share", unit: "replicas", of: ({ exactShare }) => exactShare },
  { label: "Afresh", unit: "replicas", of: ({ fresh }) => assigned(fresh) },
  { label: "Now", unit: "replicas", of: ({ now }) => assigned(now) },
];

const hasFigures = (row: ClusterSchedule) => row.components || measures.some(({ of }) => of(row) !== undefined);

/** The scheduler's working: why each cluster gets an object or does not, and why that many replicas. */
export function ScheduleCard({ path }: { path: string }) {
  const { value, error } = useAnswer<Schedule>(path);
  return (
    <Card title="The split" extra={value?.strategy && <small>{value.strategy}</small>}>
      {value ? <Working schedule={value} /> : <Unavailable error={error} />}
    </Card>
  );
}

function Working({ schedule }: { schedule: Schedule }) {
  const { clusters = [], terms = [], failure, history, gaps = [], assumptions } = schedule;
  const [all, setAll] = useState(false);
  const measured = clusters.filter(hasFigures);
  // Those that have it come first, so that a few rows of a large fleet are the ones that matter.
  const rows = [...measured.filter(({ now }) => now), ...measured.filter(({ now }) => !now)];
  const others = clusters.filter((row) => !hasFigures(row));
  const reasons = [...Map.groupBy(others, ({ message }) => message)];
  const limit = all ? undefined : few;
  const isLong = [rows, reasons, ...reasons.map(([, alike]) => alike)].some(({ length }) => length > few);
  return (
    <>
      <ul class="notes remarks">
        {failure && terms.length === 0 && (
          <Note tone="bad" label="A fresh schedule fails">
            {failure}.
          </Note>
        )}
        {terms.map(({ name, failure }) => (
          <Note key={name} tone={failure ? "warn" : "plain"} label={`Term ${name}`}>
            {failure ? `It does not work: ${failure}.` : "A fresh schedule uses it."}
          </Note>
        ))}
        {history && (
          <Note tone="info" label="This is history">
            {history}
          </Note>
        )}
        <Gaps gaps={gaps} />
      </ul>
      {rows.length > 0 && <Bars rows={rows} limit={limit} />}
      {reasons.length > 0 && (
        <ul class="left-out" aria-label="Other clusters">
          {reasons.slice(0, limit).map(([message, alike]) => (
            <li key={message}>
              <span class="tags">
                {alike.slice(0, limit).map(({ name }) => (
                  <a key={name} class="tag plain" href={clusterHref(name)}>
                    {name}
                  </a>
                ))}
                {!all && alike.length > few && <small>+{alike.length - few} more</small>}
              </span>
              <span>
                <strong>{words(alike[0]?.verdict ?? "")}.</strong> {message}
              </span>
            </li>
          ))}
        </ul>
      )}
      {isLong && (
        <button type="button" class="action" aria-expanded={all} onClick={() => setAll(!all)}>
          {all ? "Show fewer" : `Show all ${count(clusters.length, "cluster")}`}
        </button>
      )}
      {assumptions && <small>Assumed: {assumptions.join(" ")}</small>}
    </>
  );
}

function Bars({ rows, limit }: { rows: ClusterSchedule[]; limit?: number }) {
  const mostOf = (unit: string) =>
    Math.max(
      ...measures
        .filter((measure) => measure.unit === unit)
        .flatMap(({ of }) => rows.map((row) => Number(of(row)) || 0)),
    );
  const columns = measures
    .filter(({ of }) => rows.some((row) => of(row) !== undefined))
    .map((measure) => ({ ...measure, most: mostOf(measure.unit) }));
  return (
    <ul class="bars" aria-label="Clusters">
      {rows.slice(0, limit).map((row) => (
        <li key={row.name} class={row.now ? "info" : "plain"}>
          <a href={clusterHref(row.name)}>{row.name}</a>
          <dl>
            {columns.map(({ label, of, note, most }) => (
              <div key={label}>
                <dt>{label}</dt>
                <dd>
                  <b>{of(row) ?? "–"}</b> {note?.(row) && <small>{note(row)}</small>}
                  {most > 0 && (
                    <span class="bar">
                      <span style={{ width: `${(100 * (Number(of(row)) || 0)) / most}%` }} />
                    </span>
                  )}
                </dd>
              </div>
            ))}
          </dl>
          <p class="muted">
            {row.message}
            {row.components?.map(({ name, replicas, room, limitedBy }) => (
              <span key={name} class={`tag ${room < replicas ? "warn" : "plain"}`}>
                {name} ×{replicas}: room for {room} {limitedBy && `(${limitedBy})`}
              </span>
            ))}
          </p>
        </li>
      ))}
    </ul>
  );
}
