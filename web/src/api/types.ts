// The parts of karmada-prism.io/v1alpha1 that the page reads. See apis/prism/v1alpha1.

export interface Stored {
  metadata: { name: string; namespace?: string; resourceVersion: string };
}
export interface PolicyReference {
  kind: string;
  namespace?: string;
  name: string;
}
export interface ObjectReference extends PolicyReference {
  apiVersion: string;
}
export interface Finding {
  reason: string;
  severity: string;
  message: string;
}
export interface Condition {
  type: string;
  status: string;
  message?: string;
}
export interface Setting {
  value: string;
  source: string;
  from?: string;
}

export interface TargetCluster {
  name: string;
  replicas?: number;
  overrides?: { policy: PolicyReference; rule: number }[];
  work: string;
  message?: string;
  driftedPaths?: string[];
}

export interface Placement {
  state: string;
  policy?: PolicyReference & { by: string };
  clusters?: TargetCluster[];
  predicted?: boolean;
}

export interface EffectiveBinding extends Stored {
  spec: { resource: ObjectReference };
  status: Placement & {
    lastPolicy?: PolicyReference;
    candidates?: { policy: PolicyReference; outcome: string; rule: string; message: string }[];
    overrides?: PolicyReference[];
    binding?: { name: string };
    conflictResolution?: Setting;
    preserveResourcesOnDeletion?: Setting;
    propagateDeps?: Setting;
    onUnmatch?: Setting;
    dependencies?: { resource: ObjectReference; selector?: string; missing?: boolean }[];
    requiredBy?: ObjectReference[];
    rejectedClusters?: { reason: string; message: string; clusters: string[] }[];
    findings?: Finding[];
    actions?: { type: string; mode: string; cluster?: string; message: string }[];
    conditions?: Condition[];
  };
}

export interface PolicyMatch extends Stored {
  spec: { policy: PolicyReference };
  status: {
    matched: number;
    held: number;
    lost: number;
    applied: number;
    failed: number;
    unmatchedSelectors?: { index: number; reason: string; message: string }[];
    findings?: Finding[];
    conditions?: Condition[];
  };
}

export type Manifest = Record<string, unknown>;
export interface Difference {
  path: string;
  before?: string;
  after?: string;
}
export interface ClusterManifest {
  cluster: string;
  manifest?: Manifest;
  error?: string;
  work: string;
  differences?: Difference[];
}

export interface PreviewSpec {
  apply?: Manifest[];
  delete?: ObjectReference[];
}

export interface ObjectChange {
  resource: ObjectReference;
  risks?: { type: string; cluster?: string; message: string }[];
  before?: Placement;
  after?: Placement;
  manifests?: { cluster: string; before?: Manifest; after?: Manifest }[];
  findingsIntroduced?: Finding[];
  findingsFixed?: Finding[];
}

export interface PreviewStatus {
  summary?: {
    risks?: { type: string; objects: number }[];
    affected?: number;
    manifestsChanged?: number;
    findingsIntroduced?: number;
    findingsFixed?: number;
    mode?: string;
  };
  objects?: ObjectChange[];
  truncated?: boolean;
  warnings?: string[];
}
