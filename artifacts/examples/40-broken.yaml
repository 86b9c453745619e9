# A broken policy. It waits for the override "checkout-limits", which does not exist, so
# Karmada makes no binding and reports nothing. Prism shows the Deployment as Blocked.
#
#   kubectl -n shop get eb deployment.apps:checkout
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: checkout
  namespace: shop
spec:
  dependentOverrides: [checkout-limits]
  resourceSelectors:
    - apiVersion: apps/v1
      kind: Deployment
      name: checkout
  placement:
    clusterAffinity:
      clusterNames: [member1, member2]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
  namespace: shop
  labels:
    app: checkout
spec:
  replicas: 2
  selector:
    matchLabels:
      app: checkout
  template:
    metadata:
      labels:
        app: checkout
    spec:
      containers:
        - name: api
          image: nginx:1.27
