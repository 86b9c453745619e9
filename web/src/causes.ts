import type { EffectiveBinding, EffectiveCluster, Finding, ObjectReference, PolicyMatch } from "./api/types";
import { compareText, referenceId, severityRank } from "./model";

/** One thing that is wrong, on an object, a policy or a cluster, with the objects that show it. */
export interface Cause {
  id: string;
  finding: Finding;
  at: ObjectReference;
  objects: Set<EffectiveBinding>;
}

/** Findings by which a policy only sums up its objects' own. */
const summaries = ["ObjectsFailing", "Skipped"];

const isClusterDown = ({ finding }: Cause) => finding.reason === "ClusterNotReady";

/** Returns each cause once: the clusters that are down, and then the others, worst first. */
export function causesOf(objects: EffectiveBinding[], policies: PolicyMatch[], clusters: EffectiveCluster[]): Cause[] {
  const causes = new Map<string, Cause>();
  const add = (finding: Finding, object?: EffectiveBinding) => {
    const fault = finding.details?.object;
    // Karmada writes bindings and Works, so their template answers for them.
    const at = object && (!fault || fault.apiVersion.startsWith("work.karmada.io/")) ? object.spec.resource : fault;
    if (!at || finding.ignored) return;
    const id = [finding.reason, referenceId(at), finding.details?.field ?? ""].join("|");
    const cause = causes.get(id) ?? { id, finding, at, objects: new Set() };
    causes.set(id, cause);
    if (object) cause.objects.add(object);
  };
  // A cluster's own finding says the most, so it comes first.
  for (const { status } of clusters) for (const finding of status.findings ?? []) add(finding);
  for (const object of objects) for (const finding of object.status.findings ?? []) add(finding, object);
  for (const { status } of policies) {
    for (const finding of status.findings ?? []) if (!summaries.includes(finding.reason)) add(finding);
  }
  return [...causes.values()].sort(
    (a, b) =>
      Number(isClusterDown(b)) - Number(isClusterDown(a)) ||
      severityRank(b.finding) - severityRank(a.finding) ||
      b.objects.size - a.objects.size ||
      compareText(a.id, b.id),
  );
}
