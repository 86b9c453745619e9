import type * as schema from "./schema";

export type * from "./schema";

/** An object as the server returns it, which is with more than a client must send. */
export interface Stored {
  metadata: schema.ObjectMeta & { name: string; resourceVersion: string };
}

type Served<T extends { status?: unknown }> = Omit<T, "metadata" | "status"> & Stored & Required<Pick<T, "status">>;

export type EffectiveBinding = Served<schema.EffectiveBinding>;
export type EffectiveCluster = Served<schema.EffectiveCluster>;
export type EffectiveSetting = Served<schema.EffectiveSetting>;
export type PolicyMatch = Served<schema.PolicyMatch>;
export type PropagationChange = Served<schema.PropagationChange>;

export type Manifest = schema.RawExtension;
