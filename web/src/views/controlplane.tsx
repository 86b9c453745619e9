import { report } from "../api/client";
import { useAnswer, useLive } from "../api/hooks";
import type { DueObject, EffectiveSetting, PropagationReport } from "../api/types";
import { Card, Heading, Mark, Note, Tag } from "../components/basics";
import { NamespaceField } from "../components/filters";
import { Gaps } from "../components/gaps";
import { Unavailable, UnavailableList } from "../components/status";
import { Table } from "../components/tables";
import { Vacant } from "../components/vacant";
import { count, qualifiedName, words } from "../model";
import { objectHref, type Route } from "../route";

export function ControlPlane({ query }: Route) {
  const namespace = query.namespace ?? "";
  return (
    <>
      <Heading title="Control plane">
        <NamespaceField value={namespace} known={[]} />
      </Heading>
      <Due namespace={namespace} page={query.page} />
      <Settings />
    </>
  );
}

/** What `kubectl prism actions` lists. */
function Due({ namespace, page }: { namespace: string; page?: string }) {
  const { value, error } = useAnswer<PropagationReport>(report("actions", namespace));
  if (!value?.status.actions) return <UnavailableList error={error} namespace={namespace} />;
  const { verdict, gaps = [], objects: checked } = value.status;
  const { due, heldByBrake, guarded, objects = [] } = value.status.actions;
  return (
    <Card
      title="What is due"
      extra={<span class="muted">{`${due.toLocaleString("en")} of ${count(checked, "object")}`}</span>}
    >
      {heldByBrake + guarded + gaps.length > 0 && (
        <ul class="notes">
          {heldByBrake > 0 && (
            <Note tone="warn" label={`The brake is on, and holds ${count(heldByBrake, "object")}.`}>
              If this is a mistake, undo that. If it is meant, run <code>kubectl prism actions</code>, which prints the
              command that lets them through.
            </Note>
          )}
          {guarded > 0 && (
            <Note tone="warn" label={`${count(guarded, "object has", "objects have")} a guarded write.`}>
              It can take something out of a member. In the mode that it names, Prism makes it after the grace period.
            </Note>
          )}
          <Gaps gaps={gaps} />
        </ul>
      )}
      {verdict === "Pass" &&
        (checked > 0 ? (
          <p class="muted">Nothing is due: no write waits for the brake, a grace period or another mode.</p>
        ) : (
          <Vacant namespace={namespace} title="No objects here yet" />
        ))}
      {objects.length > 0 && (
        <Table
          rows={objects}
          page={page}
          columns={{
            Name: ({ resource }) => <a href={objectHref(resource)}>{qualifiedName(resource)}</a>,
            Kind: ({ resource }) => resource.kind,
            "What waits": (object) => <Waiting object={object} />,
          }}
        />
      )}
      {due > objects.length && (
        <p class="muted">
          <code>kubectl prism actions</code> lists the rest.
        </p>
      )}
    </Card>
  );
}

function Waiting({ object: { heldByBrake, actions, findings, frozenIn } }: { object: DueObject }) {
  return (
    <div>
      {heldByBrake && <Mark text="Held by the brake" tone="warn" />}
      {actions?.map(({ type, cluster, mode, guarded, message }) => (
        <p key={type + cluster + message}>
          <b>
            {words(type)}
            {cluster && ` in ${cluster}`}
          </b>{" "}
          <Tag text={guarded ? `${mode}, guarded` : mode} tone={guarded ? "warn" : "plain"} /> {message}
        </p>
      ))}
      {findings?.map(({ reason, message }) => (
        <p key={reason + message}>
          <b>{reason}</b> {message}
        </p>
      ))}
      {frozenIn && (
        <p>
          <b>Held</b> Karmada's binding controller, when it starts, carries the current template to{" "}
          {frozenIn.join(", ")}.
        </p>
      )}
    </div>
  );
}

function Settings() {
  const { items, error } = useLive<EffectiveSetting>(["effectivesettings"]);
  if (!items) return <Unavailable error={error} />;
  const rank = ({ status }: EffectiveSetting) => (status.problem ? 0 : status.source === "Default" ? 2 : 1);
  return (
    <Card title="Settings">
      <p class="muted">Every answer rests on these. A default is an assumption that nothing has confirmed.</p>
      <Table
        rows={items.toSorted((a, b) => rank(a) - rank(b))}
        columns={{
          Name: ({ metadata }) => metadata.name,
          Value: ({ status }) => (status.value ? <code>{status.value}</code> : <span class="muted">not set</span>),
          Source: ({ status }) => status.source,
          Why: ({ status: { problem, message } }) =>
            problem ? (
              <p>
                <Mark text="In doubt:" tone="bad" /> {problem}
              </p>
            ) : (
              message && <p>{message}</p>
            ),
        }}
      />
    </Card>
  );
}
