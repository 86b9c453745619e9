import type { PolicyReference } from "./api/types";

/** kubectl's short names for the kinds that are commonly propagated, and for policies. */
const shortNames: Record<string, string> = {
  ClusterOverridePolicy: "cop",
  ClusterPropagationPolicy: "cpp",
  ConfigMap: "cm",
  CronJob: "cj",
  CustomResourceDefinition: "crd",
  DaemonSet: "ds",
  Deployment: "deploy",
  HorizontalPodAutoscaler: "hpa",
  Ingress: "ing",
  Namespace: "ns",
  NetworkPolicy: "netpol",
  OverridePolicy: "op",
  PersistentVolume: "pv",
  PersistentVolumeClaim: "pvc",
  Pod: "po",
  PodDisruptionBudget: "pdb",
  PriorityClass: "pc",
  PropagationPolicy: "pp",
  ReplicaSet: "rs",
  ResourceQuota: "quota",
  Service: "svc",
  ServiceAccount: "sa",
  StatefulSet: "sts",
  StorageClass: "sc",
};

function isKind(type: string, kind: string): boolean {
  const [singular, name] = [kind.toLowerCase(), type.split(".")[0] ?? ""];
  return [singular, `${singular}s`, `${singular}es`, singular.replace(/y$/, "ies"), shortNames[kind]].includes(name);
}

/**
 * Returns a test of whether an object has every word of a search. A word is any text, or a name as the plugin takes
 * it: deploy/web, or deployment.apps:web.
 */
export function searcher(search = ""): (object: PolicyReference, more?: () => string) => boolean {
  const terms = search.toLowerCase().split(/\s+/).filter(Boolean);
  return ({ kind, namespace, name }, more) =>
    terms.every((term) => {
      const [, type, wanted = ""] = /^([^/:]+)[/:](.*)$/.exec(term) ?? [];
      if (type && isKind(type, kind) && name.toLowerCase().includes(wanted)) return true;
      return `${kind}/${namespace ?? ""}/${name} ${more?.() ?? ""}`.toLowerCase().includes(term);
    });
}
