import { structuredPatch } from "diff";
import { useMemo } from "preact/hooks";
import type { Difference, Manifest, RuleBlame } from "../api/types";
import { referenceId } from "../model";
import { policyHref } from "../route";
import { lineFinder, toYaml } from "../yaml";

function Lines({ lines }: { lines: string[] }) {
  return (
    <pre class="diff">
      {lines.map((line, index) => {
        const Line = line.startsWith("+") ? "ins" : line.startsWith("-") ? "del" : "span";
        return (
          <Line key={index} class={line.startsWith("@") ? "muted" : undefined}>
            {line}
          </Line>
        );
      })}
    </pre>
  );
}

export function ManifestDiff({ before, after }: { before?: Manifest; after?: Manifest }) {
  const lines = useMemo(() => {
    const patch = structuredPatch("", "", toYaml(before), toYaml(after), "", "", { context: 3, timeout: 1000 });
    if (!patch) return ["@ Too many changes to show."];
    if (patch.hunks.length === 0) return ["@ Only masked values change."];
    return patch.hunks.flatMap((hunk, index) => [
      ...(index > 0 ? ["@@"] : []),
      ...hunk.lines.map((line) => `${line[0]} ${line.slice(1)}`),
    ]);
  }, [before, after]);
  return <Lines lines={lines} />;
}

export function FieldDiff({ differences }: { differences: Difference[] }) {
  return (
    <Lines
      lines={differences.flatMap(({ path, before, after }) => [
        `@ ${path}`,
        ...(before ? [`- ${before}`] : []),
        ...(after ? [`+ ${after}`] : []),
      ])}
    />
  );
}

/** Shows a manifest, with the override rule that wrote a line beside it. */
export function Yaml({ manifest, blame = [] }: { manifest: Manifest; blame?: RuleBlame[] }) {
  const text = useMemo(() => toYaml(manifest), [manifest]);
  const writers = new Map<number | undefined, RuleBlame>();
  const lineOf = useMemo(() => lineFinder(text), [text]);
  for (const rule of blame) for (const pointer of rule.written ?? []) writers.set(lineOf(pointer), rule);
  return (
    <>
      <pre class="manifest">
        {text
          .replace(/\n$/, "")
          .split("\n")
          .map((line, index) => {
            const [, indent, key, rest = line] = /^([ -]*)([\w./][\w./-]*)(:(?: .*)?)$/.exec(line) ?? [];
            const writer = writers.get(index);
            return (
              <span key={index} class={writer && "blamed info"}>
                <span>
                  {indent}
                  <b>{key}</b>
                  {rest}
                </span>
                {writer && <Rule rule={writer} />}
              </span>
            );
          })}
      </pre>
      {blame.map(
        (rule) =>
          (rule.removed || rule.withheld) && (
            <p key={referenceId(rule.policy) + rule.rule} class="muted">
              <Rule rule={rule} />{" "}
              {rule.withheld ? "applies too, but you may not read it" : `removes ${rule.removed?.join(", ")}`}.
            </p>
          ),
      )}
    </>
  );
}

function Rule({ rule: { policy, rule } }: { rule: RuleBlame }) {
  return (
    <a href={policyHref(policy)} title={referenceId(policy)}>
      {policy.name}, rule {rule}
    </a>
  );
}
