import { onFiles } from "../api/login";
import { Card, Empty, Heading } from "../components/basics";
import { NamespaceField } from "../components/filters";
import { UnavailableList, useHomeNamespace } from "../components/status";
import { Changes, useTimeline } from "../components/timeline";
import { count } from "../model";
import { href, type Route, refine } from "../route";

export function HistoryView({ query: { namespace = "", name, from } }: Route) {
  const subject = { namespace, name };
  const { value, error } = useTimeline(subject, from ? { from } : {});
  useHomeNamespace(namespace, !!value);
  if (onFiles)
    return (
      <>
        <Heading title="History" />
        <div class="card">
          <Empty title="Files have no history">
            <p>Prism records one on a control plane.</p>
          </Empty>
        </div>
      </>
    );
  const objects = value?.entries?.flatMap(({ effects }) => effects.flatMap(({ objects }) => objects)) ?? [];
  return (
    <>
      <Heading title="History" above={name}>
        {name && <a href={href("history", { namespace })}>Show everything</a>}
        <NamespaceField
          value={namespace}
          known={objects.map((object) => object.namespace)}
          onChange={(namespace) => refine({ namespace, from: "" })}
        />
      </Heading>
      {value ? (
        <Card title="What moved, when and why" extra={value.total > 0 && <small>{count(value.total, "change")}</small>}>
          <Changes timeline={value} subject={subject} />
          {(from || value.next) && (
            <nav class="pager" aria-label="Pages">
              {from && (
                <a class="button" href={href("history", subject)}>
                  Latest
                </a>
              )}
              {value.next && (
                <a class="button" href={href("history", { ...subject, from: value.next })}>
                  Older
                </a>
              )}
            </nav>
          )}
        </Card>
      ) : (
        <UnavailableList error={error} namespace={namespace} />
      )}
    </>
  );
}
