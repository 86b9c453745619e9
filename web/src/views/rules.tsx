import { report } from "../api/client";
import { useAnswer } from "../api/hooks";
import type { PropagationReport, RuleReport } from "../api/types";
import { Card, Empty, Findings, Heading, Mark, Note } from "../components/basics";
import { NamespaceField } from "../components/filters";
import { Gaps } from "../components/gaps";
import { FirstFew } from "../components/more";
import { UnavailableList } from "../components/status";
import { ObjectLink } from "../components/whatif";
import { count, referenceId, type Tone, toneOf, words } from "../model";
import type { Route } from "../route";

const tones: Record<string, Tone> = { Violated: "bad", Invalid: "bad", Holds: "good" };

export function Rules({ query: { namespace = "" } }: Route) {
  const { value, error } = useAnswer<PropagationReport>(report("rules", namespace));
  const { rules = [], gaps = [] } = value?.status ?? {};
  return (
    <>
      <Heading title="Rules">
        <NamespaceField
          value={namespace}
          known={rules.flatMap(({ breaches = [] }) => breaches.map(({ resource }) => resource.namespace))}
        />
      </Heading>
      {!value && <UnavailableList error={error} namespace={namespace} />}
      {gaps.length > 0 && (
        <ul class="notes">
          <Gaps gaps={gaps} />
        </ul>
      )}
      {rules.map((one) => (
        <Rule key={one.rule.name} of={one} />
      ))}
      {value && rules.length === 0 && (
        <div class="card">
          <Empty title={namespace ? `No rule was seen to find fault with ${namespace}` : "No rules were found"}>
            <p>
              A PlacementRule says where some objects may go, such as only to the EU, or to two regions at least. Prism
              then shows what breaks it, and what could with no further edit.
            </p>
          </Empty>
        </div>
      )}
    </>
  );
}

function Rule({ of }: { of: RuleReport }) {
  const { rule, state, effects = [], findings, violating, atRisk, breaches = [], furtherBreaches } = of;
  const totals = [
    violating > 0 && `broken by ${count(violating, "object")}`,
    atRisk > 0 && `put at risk by ${count(atRisk, "object")}`,
  ].filter(Boolean);
  return (
    <Card
      title={rule.name}
      extra={
        <span>
          <Mark text={state === "Unknown" ? "Could not tell" : words(state)} tone={tones[state] ?? "warn"} />{" "}
          <small>{totals.join(", ")}</small>
        </span>
      }
    >
      {effects.length > 0 && (
        <ul class="inputs muted" aria-label="What it asks for">
          {effects.map((effect) => (
            <li key={effect}>{effect}</li>
          ))}
        </ul>
      )}
      <Findings findings={findings} />
      <FirstFew items={breaches} few={5}>
        {(shown) =>
          shown.length > 0 && (
            <ul class="notes" aria-label="Breaches">
              {shown.map(({ resource, finding: { reason, severity, message, ignored } }) => (
                <Note
                  key={referenceId(resource) + message}
                  tone={ignored ? "plain" : toneOf(severity)}
                  label={`${ignored ? "Ignored: " : ""}${words(reason)}`}
                >
                  <ObjectLink resource={resource} />
                  <br />
                  {message}
                </Note>
              ))}
              {shown.length === breaches.length && furtherBreaches && (
                <li class="muted">
                  <code>kubectl prism check -A</code> lists the other {furtherBreaches}.
                </li>
              )}
            </ul>
          )
        }
      </FirstFew>
    </Card>
  );
}
