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
  details?: { object: ObjectReference; field?: string; clusters?: string[] };
  ignored?: boolean;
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
  manifestReplicas?: number;
  reportedReplicas?: number;
  readyReplicas?: number;
  health?: string;
  healthMessage?: string;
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
    health?: string;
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
    effects?: string[];
    strategy?: string;
    rejectedClusters?: { reason: string; message: string; clusters: string[] }[];
    findings?: Finding[];
    assumptions?: string[];
    actions?: { type: string; mode: string; cluster?: string; guarded?: boolean; message: string }[];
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
    healthy: number;
    unhealthy: number;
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
  blame?: RuleBlame[];
}

export interface RuleBlame {
  policy: PolicyReference;
  rule: number;
  written?: string[];
  removed?: string[];
  withheld?: boolean;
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
  verdict?: Verdict;
  gaps?: Gap[];
  assumptions?: string[];
  inputs?: { resource: ObjectReference; operation: string }[];
}

export interface EffectiveCluster extends Stored {
  status: {
    ready: string;
    health?: string;
    taints?: { key: string; value?: string; effect: string }[];
    total: number;
    onlyHere: number;
    healths?: { health: string; objects: number }[];
    resources?: { name: string; requested: string; allocatable: string }[];
    findings?: Finding[];
  };
}

export interface EffectiveSetting extends Stored {
  status: { value: string; source: string; message?: string; problem?: string };
}

export interface Share {
  cluster: string;
  replicas?: number;
}

export interface DrillResource {
  name: string;
  before: string;
  after: string;
  allocatable: string;
  percentBefore: number;
  percentAfter: number;
  overflows?: boolean;
}

export interface DrillObject {
  resource: ObjectReference;
  fate: string;
  before?: Share[];
  after?: Share[];
  onlyCopy?: boolean;
  dataLost?: boolean;
}

export interface DrillOutcome {
  survives: boolean;
  nowhere: number;
  stranded: number;
  reduced: number;
  moved: number;
  violations?: Finding[];
  evictions?: number;
  evictionSeconds?: number;
  objects?: DrillObject[];
  survivors?: { name: string; resources?: DrillResource[] }[];
}

export type Verdict = "Pass" | "Fail" | "Unknown";

export interface Gap {
  reason: string;
  message: string;
  remedy: string;
  objects?: ObjectReference[];
  furtherObjects?: number;
}

export interface DrillStatus {
  switchesOff?: string[];
  switchesUnknown?: string[];
  scenarios?: { lost: string[]; asConfigured: DrillOutcome; withEviction?: DrillOutcome; undecided?: boolean }[];
  assumptions?: string[];
  warnings?: string[];
  verdict?: Verdict;
  gaps?: Gap[];
}
