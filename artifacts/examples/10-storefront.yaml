# A workload with a dependency and two policies that select it.
# The policy "storefront" wins on priority, and brings the ConfigMap along.
#
#   kubectl -n shop get eb deployment.apps:storefront -o yaml
#
# A claim sticks, so the winner has to exist before the workload or the loser does.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: storefront
  namespace: shop
spec:
  priority: 10
  propagateDeps: true
  resourceSelectors:
    - apiVersion: apps/v1
      kind: Deployment
      name: storefront
  placement:
    clusterAffinity:
      clusterNames: [member1, member2]
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference:
        staticWeightList:
          - targetCluster:
              clusterNames: [member1]
            weight: 2
          - targetCluster:
              clusterNames: [member2]
            weight: 1
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: all-deployments
  namespace: shop
spec:
  resourceSelectors:
    - apiVersion: apps/v1
      kind: Deployment
  placement:
    clusterAffinity:
      clusterNames: [member1]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: storefront-settings
  namespace: shop
  labels:
    app: storefront
data:
  CURRENCY: EUR
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: storefront
  namespace: shop
  labels:
    app: storefront
spec:
  replicas: 6
  selector:
    matchLabels:
      app: storefront
  template:
    metadata:
      labels:
        app: storefront
    spec:
      containers:
        - name: web
          image: nginx:1.27
          envFrom:
            - configMapRef:
                name: storefront-settings
