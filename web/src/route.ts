import { useEffect, useState } from "preact/hooks";
import type { ObjectReference, PolicyReference } from "./api/types";
import { groupOf } from "./model";

/** A view and its parameters, kept in the fragment so that any path prefix works. */
export interface Route {
  view: string;
  query: Record<string, string | undefined>;
}

function current(): Route {
  const [, view = "", query] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { view, query: Object.fromEntries(new URLSearchParams(query)) };
}

export function href(view: string, query: Route["query"] = {}): string {
  const set = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  const text = new URLSearchParams(set).toString().replaceAll("%3A", ":");
  return `#/${view}${text && "?"}${text}`;
}

/** Changes parameters of the current view, from its first page, without a history entry. */
export function refine(changes: Route["query"]): void {
  const { view, query } = current();
  history.replaceState(history.state, "", href(view, { ...query, page: "", ...changes }));
  dispatchEvent(new HashChangeEvent("hashchange"));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const update = () => setRoute(current());
    update();
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}

export function objectHref(object: ObjectReference, cluster?: string): string {
  const type = [object.kind.toLowerCase(), groupOf(object)].filter(Boolean).join(".");
  return href("object", { namespace: object.namespace, name: `${type}:${object.name}`, cluster });
}

export const clusterHref = (name: string) => href("cluster", { name });

/** The address of an object, a policy or a cluster. */
export function referenceHref(reference: ObjectReference): string {
  if (groupOf(reference) === "cluster.karmada.io") return clusterHref(reference.name);
  const isPolicy = groupOf(reference) === "policy.karmada.io" && /(Propagation|Override)Policy$/.test(reference.kind);
  return isPolicy ? policyHref(reference) : objectHref(reference);
}

export function policyHref({ kind, namespace, name }: PolicyReference): string {
  return href("policy", { namespace, name: `${kind.toLowerCase()}:${name}` });
}
