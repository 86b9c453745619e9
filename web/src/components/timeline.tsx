import { type ComponentChildren, Fragment } from "preact";
import { collection, withQuery } from "../api/client";
import { useAnswer } from "../api/hooks";
import { onFiles } from "../api/login";
import type { Period, Timeline, TimelineCause, TimelineEffect, TimelineEntry } from "../api/types";
import { count, qualifiedName, referenceId } from "../model";
import { href, referenceHref } from "../route";
import { Card } from "./basics";
import { Gaps } from "./gaps";
import { Unavailable } from "./status";

/** What a timeline is about: the name of a view, or else everything, in one namespace or in all. */
export interface Subject {
  namespace?: string;
  name?: string;
}

export const clusterSubject = (name: string) => `cluster.cluster.karmada.io:${name}`;

export function useTimeline({ namespace = "", name }: Subject, query: Record<string, string>) {
  const path = `${collection("propagationchanges", namespace)}/${encodeURIComponent(name || "all")}/timeline`;
  return useAnswer<Timeline>(onFiles ? undefined : withQuery(path, query));
}

/** The latest changes of an object, a policy or a cluster, which need not exist any more. */
export function HistoryCard({ namespace, name }: Subject) {
  const { value, error } = useTimeline({ namespace, name }, { limit: "5" });
  if (onFiles) return null;
  return (
    <Card
      title="History"
      extra={value?.next && <a href={href("history", { namespace, name })}>All {count(value.total, "change")}</a>}
    >
      {value ? <Changes timeline={value} subject={{ namespace, name }} /> : <Unavailable error={error} />}
    </Card>
  );
}

// The server's times are in UTC, as are those within its words.
const dayOf = (time: string) => time.slice(0, 10);
const clockOf = (time: string) => time.slice(11, 19);

export function Changes({ timeline, subject }: { timeline: Timeline; subject: Subject }) {
  const { entries = [], periods, total, gaps, coverage } = timeline;
  return (
    <>
      {gaps && (
        <ul class="notes">
          <Gaps gaps={gaps} />
        </ul>
      )}
      {periods && total > 1 && <Activity periods={periods} shown={entries} subject={subject} />}
      {[...Map.groupBy(entries, ({ time }) => dayOf(time))].map(([day, ofDay]) => (
        <Fragment key={day}>
          <h3>{day}, UTC</h3>
          <ol class="timeline">
            {ofDay.map((entry) => (
              <Entry key={entry.name} entry={entry} />
            ))}
          </ol>
        </Fragment>
      ))}
      <p class="muted">{coverage}</p>
    </>
  );
}

/** A bar for each period, which leads to its entries. Those of the entries below stand out. */
function Activity({ periods, shown, subject }: { periods: Period[]; shown: TimelineEntry[]; subject: Subject }) {
  const most = Math.max(...periods.map(({ entries }) => entries));
  const times = shown.map(({ time }) => Date.parse(time));
  const ends = [periods[0]?.start, periods.at(-1)?.end];
  return (
    <figure class="activity" aria-label="Changes over time">
      <div>
        {periods.map(({ start, end, entries }) => {
          if (entries === 0) return <span key={start} />;
          const label = `${count(entries, "change")} from ${start} to ${end}`;
          const current = times.some((time) => time >= Date.parse(start) && time < Date.parse(end));
          return (
            <a key={start} href={href("history", { ...subject, from: end })} aria-label={label} title={label}>
              <span class={current ? "info" : "plain"} style={{ height: `${(100 * entries) / most}%` }} />
            </a>
          );
        })}
      </div>
      <figcaption>
        {ends.map((time) => time && <small key={time}>{`${dayOf(time)} ${clockOf(time)}`}</small>)}
      </figcaption>
    </figure>
  );
}

function Entry({ entry }: { entry: TimelineEntry }) {
  const { time, doubt, causes = [], furtherCauses, unwatched, unwatchedSince, effects, furtherObjects } = entry;
  return (
    <li class={`${doubt || unwatched ? "warn" : "info"}${unwatched ? " unwatched" : ""}`}>
      <time dateTime={time}>{clockOf(time)}</time>
      <div>
        {doubt && <strong class="doubt">{doubt}</strong>}
        {causes.map((cause, index) => (
          <Cause key={index} cause={cause} />
        ))}
        {furtherCauses && <Aside>and {count(furtherCauses, "more cause")}</Aside>}
        {unwatched && (
          <div>
            <span class="doubt">{unwatched}</span> {unwatchedSince && <Aside>({unwatchedSince})</Aside>}
          </div>
        )}
        <ul>
          {effects.map((effect, index) => (
            <Effect key={index} effect={effect} />
          ))}
        </ul>
        {furtherObjects && <Aside>and {count(furtherObjects, "more object")}</Aside>}
      </div>
    </li>
  );
}

const Aside = ({ children }: { children: ComponentChildren }) => <span class="muted">{children}</span>;

function Cause({ cause: { object, act, author, when, paths } }: { cause: TimelineCause }) {
  return (
    <p>
      <a href={referenceHref(object)}>
        <strong>{act}</strong>
      </a>
      {author && ` by ${author}`} {when && <Aside>{when}</Aside>} {paths && <code class="muted">at {paths}</code>}
    </p>
  );
}

function Effect({ effect: { objects, furtherObjects, repeats, when, changes } }: { effect: TimelineEffect }) {
  return (
    <li>
      <p>
        {objects.map((object, index) => (
          <Fragment key={referenceId(object)}>
            {index > 0 && ", "}
            <a href={referenceHref(object)}>{`${object.kind} ${qualifiedName(object)}`}</a>
          </Fragment>
        ))}
        {furtherObjects && ` and ${furtherObjects} more`} {repeats && <span class="tag warn">{repeats}</span>}{" "}
        {when && <Aside>{when}</Aside>}
      </p>
      <dl>
        {changes.map(({ of, before, after }, index) => (
          <div key={index}>
            <dt>{of}</dt>{" "}
            <dd>
              {before && <Aside>{before} → </Aside>}
              {after}
            </dd>
          </div>
        ))}
      </dl>
    </li>
  );
}
