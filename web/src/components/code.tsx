import { structuredPatch } from "diff";
import { useMemo } from "preact/hooks";
import type { Difference, Manifest } from "../api/types";
import { toYaml } from "../yaml";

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

export function Yaml({ manifest }: { manifest: Manifest }) {
  // Splitting on a group puts the keys at the odd places.
  const parts = useMemo(() => toYaml(manifest).split(/(?<=^[ -]*)([\w./][\w./-]*)(?=:(?: |$))/m), [manifest]);
  return <pre>{parts.map((part, index) => (index % 2 ? <b key={index}>{part}</b> : part))}</pre>;
}
