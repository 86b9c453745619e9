import { session } from "./session";

/** One mistake in a text, at its line. */
export interface Mistake {
  line: number;
  message: string;
}

/** A failed request. The code is 0 when no answer came. */
export class ApiError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly mistakes: Mistake[] = [],
    /** How long the server wants to be left alone. */
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }

  static from(error: unknown): ApiError {
    if (error instanceof ApiError) return error;
    if (error instanceof DOMException && error.name === "TimeoutError") return new ApiError(504, "No answer came.");
    return new ApiError(0, error instanceof Error ? error.message : String(error));
  }
}

const group = "karmada-prism.io/v1alpha1";

/** Sends a GET, or a POST if there is a body, and throws unless it succeeds. A path with "/" first names its group. */
export async function send(path: string, signal: AbortSignal, body?: unknown): Promise<Response> {
  // The address is relative, because the dashboard may live under a path prefix.
  const response = await fetch(path.startsWith("/") ? `../apis${path}` : `../apis/${group}/${path}`, {
    method: body === undefined ? "GET" : "POST",
    headers: {
      Accept: "application/json",
      "Content-Type": "application/json",
      Authorization: `Bearer ${session().token}`,
    },
    body: JSON.stringify(body),
    cache: "no-store",
    signal,
  });
  if (response.ok) return response;
  const { message, details } = parseStatus(await response.text());
  const mistakes = (details?.causes ?? []).flatMap(({ field = "", message = "" }) => {
    const line = /^spec\.source\.text:(\d+)$/.exec(field)?.[1];
    return line ? [{ line: Number(line), message }] : [];
  });
  const retryAfterMs = 1000 * (Number(response.headers.get("Retry-After")) || 0);
  throw new ApiError(response.status, message || response.statusText, mistakes, retryAfterMs);
}

function parseStatus(text: string): {
  message?: string;
  details?: { causes?: { field?: string; message?: string }[] };
} {
  try {
    return { message: text, ...JSON.parse(text) };
  } catch {
    return { message: text };
  }
}

/** The texts of a response's Warning headers. */
export function warningsOf(response: Response): string[] {
  const quoted = (response.headers.get("Warning") ?? "").matchAll(/299 - "((?:[^"\\]|\\.)*)"/g);
  return [...quoted].map(([, text = ""]) => text.replace(/\\(.)/g, "$1"));
}

/** The body that asks a question of a kind that is only created. */
export const question = (kind: string, spec: unknown) => ({ apiVersion: group, kind, spec });

export type Resource = "effectivebindings" | "policymatches" | "propagationchanges" | "propagationreports";

/** The collection in one namespace, or its cluster-scoped twin. */
export function collection(resource: Resource, namespace: string): string {
  return namespace ? `namespaces/${encodeURIComponent(namespace)}/${resource}` : `cluster${resource}`;
}

/** The collections that hold one namespace's views, or everyone's. */
export function collections(resource: Resource, namespace: string): string[] {
  return namespace ? [collection(resource, namespace)] : [resource, collection(resource, "")];
}

export const where = (path: string, field: string, value: string) => whereAll(path, { [field]: value });

export function whereAll(path: string, fields: Record<string, string>): string {
  const terms = Object.entries(fields).map(([field, value]) => `${field}=${value.replace(/[\\,=]/g, "\\$&")}`);
  return withQuery(path, { fieldSelector: terms.join(",") });
}

/** The report on one namespace, or on everything. */
export const report = (name: "check" | "actions" | "rules", namespace: string) =>
  `${collection("propagationreports", namespace)}/${name}`;

export function withQuery(path: string, query: Record<string, string>): string {
  return `${path}${path.includes("?") ? "&" : "?"}${new URLSearchParams(query)}`;
}
