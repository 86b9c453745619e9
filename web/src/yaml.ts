// The page only writes YAML. What a user pastes is read by the server, with the plugin's code.
import { isNode, LineCounter, parseDocument, stringify } from "yaml";
import type { Manifest } from "./api/types";

/** Quotes each string that kubectl could take for something else, in either version of YAML. */
export function toYaml(manifest?: Manifest): string {
  return manifest ? stringify(manifest, { version: "1.1", compat: "core", indentSeq: false, lineWidth: 0 }) : "";
}

/** Returns a function that finds the line, from 0, of a JSON pointer in a text from toYaml. */
export function lineFinder(text: string): (pointer: string) => number | undefined {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, schema: "failsafe" });
  return (pointer) => {
    const steps = pointer.split("/").slice(1);
    const node = document.getIn(
      steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~")),
      true,
    );
    return isNode(node) && node.range ? lineCounter.linePos(node.range[0]).line - 1 : undefined;
  };
}

const isMapping = (value: unknown): value is Manifest =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const bookkeeping = /^([^/]*\.)?karmada\.io\/|^kubectl\.kubernetes\.io\/last-applied-configuration$/;

/** Leaves out the labels and annotations that Karmada and kubectl put on every object. */
export function withoutBookkeeping(manifest: Manifest): Manifest {
  if (!isMapping(manifest.metadata)) return manifest;
  const own = (entries: unknown) => {
    const kept = Object.entries(entries ?? {}).filter(([key]) => !bookkeeping.test(key));
    return kept.length > 0 ? Object.fromEntries(kept) : undefined;
  };
  const { annotations, labels } = manifest.metadata;
  return { ...manifest, metadata: { ...manifest.metadata, annotations: own(annotations), labels: own(labels) } };
}

/** A stored object as its author would write it. */
export function asWritten(stored: Manifest): Manifest {
  const { apiVersion, kind, metadata, spec } = withoutBookkeeping(stored);
  const { name, namespace, labels, annotations } = isMapping(metadata) ? metadata : ({} as Manifest);
  return { apiVersion, kind, metadata: { name, namespace, labels, annotations }, spec };
}
