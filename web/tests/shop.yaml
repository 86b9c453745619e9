# What the tests share. A test that changes something makes its own namespace.
apiVersion: v1
kind: Namespace
metadata: { name: shop }
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: { name: storefront, namespace: shop }
spec:
  priority: 10
  propagateDeps: true
  resourceSelectors:
    - { apiVersion: apps/v1, kind: Deployment, name: storefront }
  placement:
    clusterAffinity: { clusterNames: [member1, member2] }
    replicaScheduling:
      replicaSchedulingType: Divided
      replicaDivisionPreference: Weighted
      weightPreference:
        staticWeightList:
          - { targetCluster: { clusterNames: [member1] }, weight: 2 }
          - { targetCluster: { clusterNames: [member2] }, weight: 1 }
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: { name: shop-default, namespace: shop }
spec:
  propagateDeps: true
  resourceSelectors:
    - { apiVersion: apps/v1, kind: Deployment, labelSelector: { matchLabels: { team: shop } } }
    - { apiVersion: batch/v1, kind: CronJob, name: reports }
  placement:
    clusterAffinity: { clusterNames: [member1] }
---
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterPropagationPolicy
metadata: { name: fleet }
spec:
  resourceSelectors:
    - { apiVersion: apps/v1, kind: Deployment, namespace: shop, name: storefront }
    - { apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: shop-auditor }
  placement:
    clusterAffinity: { clusterNames: [member1, member2] }
---
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterOverridePolicy
metadata: { name: mirror }
spec:
  resourceSelectors:
    - { apiVersion: apps/v1, kind: Deployment, namespace: shop }
  overrideRules:
    - overriders:
        imageOverrider: [{ component: Registry, operator: replace, value: mirror.example }]
---
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: { name: canary, namespace: shop }
spec:
  resourceSelectors:
    - { apiVersion: apps/v1, kind: Deployment, name: storefront }
  overrideRules:
    - targetCluster: { clusterNames: [member2] }
      overriders:
        imageOverrider: [{ component: Tag, operator: replace, value: 2.5-rc1 }]
---
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: { name: limits, namespace: shop }
spec:
  resourceSelectors:
    - { apiVersion: apps/v1, kind: Deployment, name: checkout }
  overrideRules:
    - overriders:
        plaintext: [{ path: /spec/template/spec/containers/1/image, operator: replace, value: envoy }]
---
apiVersion: v1
kind: ConfigMap
metadata: { name: settings, namespace: shop }
data: { banner: <img src=x onerror=alert(1)> }
---
apiVersion: v1
kind: Secret
metadata: { name: payment-keys, namespace: shop }
stringData: { key: not-for-the-page }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: scratch, namespace: shop }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: shop-auditor }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: storefront, namespace: shop, labels: { team: shop } }
spec:
  replicas: 6
  selector: { matchLabels: { app: storefront } }
  template:
    metadata: { labels: { app: storefront } }
    spec:
      containers:
        - name: app
          image: registry.example/storefront:2.4
          envFrom:
            [
              { configMapRef: { name: settings } },
              { secretRef: { name: payment-keys } },
              { configMapRef: { name: flags } },
            ]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: checkout, namespace: shop, labels: { team: shop } }
spec:
  replicas: 2
  selector: { matchLabels: { app: checkout } }
  template:
    metadata: { labels: { app: checkout } }
    spec:
      containers: [{ name: app, image: "registry.example/checkout:1.9" }]
