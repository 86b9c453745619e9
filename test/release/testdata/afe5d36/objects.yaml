# What a release is shown when its fixtures are recorded. Every name or namespace holds "shop".
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: web
  namespace: shop
  annotations: {karmada-prism.io/on-unmatch: Delete}
spec:
  priority: 10
  propagateDeps: true
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
  placement: {clusterAffinity: {clusterNames: [member1, member2]}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: deleted
  namespace: shop
  annotations: {karmada-prism.io/on-unmatch: Delete}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: abandoned}]
  placement: {clusterAffinity: {clusterNames: [member1]}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: narrowed
  namespace: shop
  annotations: {karmada-prism.io/on-unmatch: Preserve}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: leaving}]
  placement: {clusterAffinity: {clusterNames: [member1]}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: waiting, namespace: shop}
spec:
  dependentOverrides: [missing]
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: blocked}]
  placement: {clusterAffinity: {clusterNames: [member1]}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterPropagationPolicy
metadata: {name: shop-bundle}
spec:
  resourceSelectors: [{apiVersion: "*", kind: "*", labelSelector: {matchLabels: {bundle: shop}}}]
  placement: {clusterAffinity: {clusterNames: [member1]}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {name: mirror, namespace: shop}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
  overrideRules:
    - targetCluster: {clusterNames: [member2]}
      overriders: {imageOverrider: [{component: Registry, operator: replace, value: mirror.example.com}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, labels: {bundle: shop}}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "nginx:1.27", envFrom: [{secretRef: {name: login}}]}]}
---
apiVersion: v1
kind: Secret
metadata: {name: login, namespace: shop}
data: {password: dGhyb3dhd2F5}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: abandoned, namespace: shop}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: leaving, namespace: shop}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: blocked, namespace: shop}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: bundled, namespace: shop, labels: {bundle: shop}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: shop-reader, labels: {bundle: shop}}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
