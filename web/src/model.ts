import { onFiles } from "./api/login";
import type { EffectiveBinding, Finding, ObjectReference, PolicyReference, TargetCluster } from "./api/types";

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
  "ControlPlane",
  "Unmatched",
  "Skipped",
];

const tones: Record<Exclude<Tone, "plain">, string[]> = {
  bad: ["Error", "Failed", "Blocked", "ApplyFailed", "RenderFailed", "Unhealthy", "Not ready", "Nowhere"],
  warn: [
    "Warning",
    "Unknown",
    "Orphaned",
    "Stale",
    "Drifted",
    "Missing",
    "Held",
    "Evicting",
    "Removing",
    "Stranded",
    "Reduced",
  ],
  info: ["Info", "Pending", "Suspended", "Outdated", "Rendered", "Progressing", "Moved"],
  // Propagated is not among them: it stays so while a member is dead.
  good: ["Applied", "Won", "Healthy", "Ready"],
};

/** On files these are predictions, and must not read as facts. */
const predictions = new Map([
  ["Applied", "Would be sent"],
  ["Propagated", "Would propagate"],
]);

/** A state or a condition as it is shown. */
export const said = (word: string) => (onFiles && predictions.get(word)) || word;

/** The colour of a state, a Work's state, an outcome or a severity. */
export function toneOf(word: string): Tone {
  if (said(word) !== word) return "plain";
  return (["bad", "warn", "info", "good"] as const).find((tone) => tones[tone].includes(word)) ?? "plain";
}

/** Each tone has a shape too, so that nothing is said by colour alone. */
export const symbols: Record<Tone, string> = { bad: "✕", warn: "!", info: "◐", good: "✓", plain: "–" };

/** Healths, worst first. */
export const healths = ["Unhealthy", "Unknown", "Progressing", "Unchecked", "Healthy"];

const troubleRank = ({ status: { state, health = "" } }: EffectiveBinding) =>
  state === "Propagated" && healths.slice(0, 3).includes(health) ? healths.indexOf(health) * 3 : stateRank(state);

/** The worse of a cluster's Work and its health. */
export function conditionOf({ work, health }: TargetCluster): string {
  return toneOf(work) === "bad" || !health || (toneOf(work) === "warn" && toneOf(health) !== "bad") ? work : health;
}

/** Ready against wanted replicas, as far as they are known. */
export function replicasOf({ replicas, manifestReplicas, reportedReplicas, readyReplicas }: TargetCluster): string {
  const wanted = manifestReplicas ?? replicas;
  if (readyReplicas !== undefined) return `${readyReplicas}/${Math.max(reportedReplicas ?? 0, wanted ?? 0)}`;
  return wanted === undefined ? "" : `×${wanted}`;
}

export const groupOf = ({ apiVersion }: ObjectReference) => (apiVersion.includes("/") ? apiVersion.split("/")[0] : "");

const stateRank = (state: string) => states.indexOf(state);
export const severityRank = (finding?: Finding) => ["Info", "Warning", "Error"].indexOf(finding?.severity ?? "");
export const compareText = (a: string, b: string) => Number(a > b) - Number(a < b);

export const qualifiedName = ({ namespace, name }: PolicyReference) => (namespace ? `${namespace}/${name}` : name);
export const referenceId = (reference: PolicyReference) => `${reference.kind}/${qualifiedName(reference)}`;

/** RemovedFromCluster becomes "Removed from cluster". */
export const words = (code: string) =>
  said(code).replace(/(?<=[a-z])[A-Z]+/g, (s) => ` ${s.length > 1 ? s : s.toLowerCase()}`);
export const count = (n: number, noun: string, plural = `${noun}s`) =>
  `${n.toLocaleString("en")} ${n === 1 ? noun : plural}`;

export function worstFirst(objects: EffectiveBinding[]): EffectiveBinding[] {
  return objects.toSorted(
    (a, b) =>
      troubleRank(a) - troubleRank(b) ||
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
