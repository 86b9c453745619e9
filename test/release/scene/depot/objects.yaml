# What Prism's own ConfigMaps are about: held waits behind the brake, disputed is fought over, and the last two are
# left behind once keep.yaml is deleted.
apiVersion: v1
kind: Namespace
metadata: {name: depot}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: held
  namespace: depot
  annotations: {karmada-prism.io/on-unmatch: Delete}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: held}]
  placement: {clusterAffinity: {clusterNames: [member1]}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {name: canary, namespace: depot}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: held}]
  overrideRules:
    - targetCluster: {labelSelector: {matchLabels: {canary: "true"}}}
      overriders: {labelsOverrider: [{operator: add, value: {canary: "true"}}]}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: disputed
  namespace: depot
  annotations: {karmada-prism.io/on-unmatch: Delete}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: disputed}]
  placement: {clusterAffinity: {clusterNames: [member1]}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: held, namespace: depot}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: disputed, namespace: depot}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: kept, namespace: depot}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: depot-reader}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
