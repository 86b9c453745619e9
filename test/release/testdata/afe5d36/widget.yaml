# A custom object whose cluster comes to serve its API late. The CRD comes first.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.shop.example.com}
spec:
  group: shop.example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: widgets, namespace: shop}
spec:
  resourceSelectors: [{apiVersion: shop.example.com/v1, kind: Widget}]
  placement: {clusterAffinity: {clusterNames: [member1]}}
---
apiVersion: shop.example.com/v1
kind: Widget
metadata: {name: late, namespace: shop}
