import { collections } from "../api/client";
import { useLive } from "../api/hooks";
import type { EffectiveBinding, EffectiveSetting } from "../api/types";
import { Card, Heading, Mark, Note } from "../components/basics";
import { Unavailable } from "../components/status";
import { ObjectTable, Table } from "../components/tables";
import { count } from "../model";
import type { Route } from "../route";

export function ControlPlane({ query }: Route) {
  return (
    <>
      <Heading title="Control plane" />
      <Brake page={query.page} />
      <Settings />
    </>
  );
}

const isHeld = ({ status }: EffectiveBinding) => status.findings?.some(({ reason }) => reason === "HeldByBrake");

function Brake({ page }: { page?: string }) {
  const { items, error } = useLive<EffectiveBinding>(collections("effectivebindings", ""));
  if (!items) return <Unavailable error={error} />;
  const held = items.filter(isHeld);
  if (held.length === 0)
    return (
      <Card title="The brake">
        <p class="muted">Nothing waits behind it. It stops Prism's removals when too many are due at once.</p>
      </Card>
    );
  return (
    <Card title="The brake">
      <ul class="notes">
        <Note tone="warn" label={`It is on, and holds ${count(held.length, "object")}.`}>
          If this is a mistake, undo that. If it is meant, run <code>kubectl prism actions</code>, which prints the
          command that lets them through.
        </Note>
      </ul>
      <ObjectTable
        objects={held}
        page={page}
        last={{ "What waits": ({ status }) => status.actions?.map(({ message }) => message).join("; ") }}
      />
    </Card>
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
          Value: ({ status }) => <code>{status.value || "none"}</code>,
          Source: ({ status }) => status.source,
          Why: ({ status: { problem, message } }) =>
            problem ? (
              <span>
                <Mark text="In doubt:" tone="bad" /> {problem}
              </span>
            ) : (
              message
            ),
        }}
      />
    </Card>
  );
}
