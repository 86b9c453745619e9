import { token } from "./login";

/** A failed request. The code is 0 when no answer came. */
export class ApiError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }

  static from(error: unknown): ApiError {
    return error instanceof ApiError ? error : new ApiError(0, error instanceof Error ? error.message : String(error));
  }
}

/** Sends a GET, or a POST if there is a body, and throws unless it succeeds. */
export async function send(path: string, signal: AbortSignal, body?: unknown): Promise<Response> {
  // The address is relative, because the dashboard may live under a path prefix.
  const response = await fetch(`../apis/karmada-prism.io/v1alpha1/${path}`, {
    method: body === undefined ? "GET" : "POST",
    headers: { Accept: "application/json", "Content-Type": "application/json", Authorization: `Bearer ${token()}` },
    body: JSON.stringify(body),
    cache: "no-store",
    signal,
  });
  if (response.ok) return response;
  const text = await response.text();
  throw new ApiError(response.status, statusMessage(text) || response.statusText);
}

function statusMessage(text: string): string {
  try {
    return String(JSON.parse(text).message ?? text);
  } catch {
    return text;
  }
}

export async function request<T>(path: string, signal: AbortSignal, body?: unknown): Promise<T> {
  return (await send(path, signal, body)).json();
}

export type Resource = "effectivebindings" | "policymatches";

/** The collection in one namespace, or its cluster-scoped twin. */
export function collection(resource: Resource, namespace: string): string {
  return namespace ? `namespaces/${encodeURIComponent(namespace)}/${resource}` : `cluster${resource}`;
}

/** The collections that hold one namespace's views, or everyone's. */
export function collections(resource: Resource, namespace: string): string[] {
  return namespace ? [collection(resource, namespace)] : [resource, collection(resource, "")];
}

export function where(path: string, field: string, value: string): string {
  return `${path}?${new URLSearchParams({ fieldSelector: `${field}=${value.replace(/[\\,=]/g, "\\$&")}` })}`;
}
