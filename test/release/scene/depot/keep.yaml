apiVersion: policy.karmada.io/v1alpha1
kind: ClusterPropagationPolicy
metadata:
  name: depot-keep
  annotations: {karmada-prism.io/on-unmatch: Preserve}
spec:
  resourceSelectors:
    - {apiVersion: v1, kind: ConfigMap, namespace: depot, name: kept}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: depot-reader}
  placement: {clusterAffinity: {clusterNames: [member1]}}
