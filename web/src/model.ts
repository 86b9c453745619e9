import type { EffectiveBinding, Finding, PolicyReference } from "./api/types";

export type Tone = "bad" | "warn" | "info" | "good" | "plain";

/** States, worst first. The API may add more: those rank first and have no colour. */
const states = [
  "Failed",
  "Blocked",
  "Unknown",
  "Orphaned",
  "Stale",
  "Drifted",
  "Suspended",
  "Pending",
  "Propagated",
  "Unmatched",
  "Skipped",
];

const tones: Record<Exclude<Tone, "plain">, string[]> = {
  bad: ["Error", "Failed", "Blocked", "ApplyFailed", "RenderFailed"],
  warn: ["Warning", "Unknown", "Orphaned", "Stale", "Drifted", "Missing", "Held", "Evicting", "Removing"],
  info: ["Info", "Pending", "Suspended", "Outdated", "Rendered"],
  good: ["Propagated", "Applied", "Won"],
};

/** The colour of a state, a Work's state, an outcome or a severity. */
export function toneOf(word: string): Tone {
  return (["bad", "warn", "info", "good"] as const).find((tone) => tones[tone].includes(word)) ?? "plain";
}

export const stateRank = (state: string) => states.indexOf(state);
export const severityRank = (finding?: Finding) => ["Info", "Warning", "Error"].indexOf(finding?.severity ?? "");
export const compareText = (a: string, b: string) => Number(a > b) - Number(a < b);

export const qualifiedName = ({ namespace, name }: PolicyReference) => (namespace ? `${namespace}/${name}` : name);
export const referenceId = (reference: PolicyReference) => `${reference.kind}/${qualifiedName(reference)}`;

/** RemovedFromCluster becomes "Removed from cluster". */
export const words = (code: string) =>
  code.replace(/(?<=[a-z])[A-Z]+/g, (s) => ` ${s.length > 1 ? s : s.toLowerCase()}`);
export const count = (n: number, noun: string) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export function worstFirst(objects: EffectiveBinding[]): EffectiveBinding[] {
  return objects.toSorted(
    (a, b) =>
      stateRank(a.status.state) - stateRank(b.status.state) ||
      compareText(a.metadata.namespace ?? "", b.metadata.namespace ?? "") ||
      compareText(a.metadata.name, b.metadata.name),
  );
}

/** Every policy that holds or selects the object. */
export function policiesOf({ status }: EffectiveBinding): string[] {
  const candidates = (status.candidates ?? [])
    .filter(({ outcome }) => outcome !== "NearMiss")
    .map(({ policy }) => policy);
  return [...(status.policy ? [status.policy] : []), ...candidates, ...(status.overrides ?? [])].map(referenceId);
}
