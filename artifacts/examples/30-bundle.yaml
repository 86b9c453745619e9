# A bundle selected by one label, whatever the kinds. Karmada accepts this policy and
# ignores it; Prism propagates the bundle with --reconcile=assist or full.
#
#   kubectl get eb,ceb -A -l bundle=monitoring
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterPropagationPolicy
metadata:
  name: monitoring-bundle
spec:
  resourceSelectors:
    - apiVersion: "*"
      kind: "*"
      labelSelector:
        matchLabels:
          bundle: monitoring
  placement:
    clusterAffinity:
      clusterNames: [member1, member2]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: metrics-agent
  namespace: shop
  labels:
    bundle: monitoring
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: metrics-agent
  labels:
    bundle: monitoring
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: metrics-agent
  labels:
    bundle: monitoring
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: metrics-agent
subjects:
  - kind: ServiceAccount
    name: metrics-agent
    namespace: shop
