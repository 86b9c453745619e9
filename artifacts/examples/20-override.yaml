# A per-cluster override: member2 pulls the storefront's image from a mirror.
#
#   kubectl -n shop get eb deployment.apps:storefront --subresource manifests -o yaml
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata:
  name: image-mirror
  namespace: shop
spec:
  resourceSelectors:
    - apiVersion: apps/v1
      kind: Deployment
      name: storefront
  overrideRules:
    - targetCluster:
        clusterNames: [member2]
      overriders:
        imageOverrider:
          - component: Registry
            operator: replace
            value: mirror.example.com
