import { parseAllDocuments, stringify, type Tags } from "yaml";
import type { Manifest, ObjectReference } from "./api/types";

// Read YAML as kubectl does: 1.1, where `yes` is true and 0644 octal, but dates and times stay strings.
const dialect = {
  version: "1.1" as const,
  customTags: (tags: Tags) =>
    tags.filter((tag) => typeof tag === "string" || !(tag.format === "TIME" || tag.tag.endsWith(":timestamp"))),
};

export function toYaml(manifest?: Manifest): string {
  return manifest ? stringify(manifest, { version: "1.1", indentSeq: false, lineWidth: 0 }) : "";
}

const isMapping = (value: unknown): value is Manifest =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/**
 * Reads documents and Lists, or throws an error that says where the fault is. Objects without a namespace get the
 * given one, which the server ignores for cluster-scoped kinds.
 */
export function parseManifests(text: string, namespace: string): { manifest: Manifest; reference: ObjectReference }[] {
  const found = parseAllDocuments(text, dialect).flatMap((document, index) => {
    if (document.errors[0]) throw document.errors[0];
    const value: unknown = document.toJS();
    if (value === null) return [];
    const items: unknown[] =
      isMapping(value) && String(value.kind).endsWith("List") && Array.isArray(value.items) ? value.items : [value];
    return items.map((manifest) => {
      const where = `Document ${index + 1}`;
      if (!isMapping(manifest)) throw new Error(`${where} is not a Kubernetes object.`);
      const metadata = isMapping(manifest.metadata) ? manifest.metadata : {};
      const required = (field: string, content: unknown) => {
        if (typeof content === "string" && content) return content;
        throw new Error(`${where} needs a string in ${field}.`);
      };
      const reference = {
        apiVersion: required("apiVersion", manifest.apiVersion),
        kind: required("kind", manifest.kind),
        name: required("metadata.name", metadata.name),
        namespace: metadata.namespace ? required("metadata.namespace", metadata.namespace) : namespace,
      };
      return { manifest: { ...manifest, metadata: { ...metadata, namespace: reference.namespace } }, reference };
    });
  });
  if (found.length === 0) throw new Error("There is no object to preview.");
  return found;
}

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
