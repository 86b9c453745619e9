# The demo's members decide a pod's fate by its image's name; see docs/contributing.md.
apiVersion: v1
kind: Namespace
metadata:
  name: warehouse
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: everywhere
  namespace: warehouse
spec:
  resourceSelectors:
    - apiVersion: apps/v1
      kind: Deployment
  placement:
    clusterAffinity:
      clusterNames: [member1, member2]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: invoices
  namespace: warehouse
spec:
  replicas: 3
  # Prism calls it Unhealthy after this long, rather than after half a minute.
  progressDeadlineSeconds: 10
  selector:
    matchLabels: {app: invoices}
  template:
    metadata:
      labels: {app: invoices}
    spec:
      containers:
        - name: api
          image: example.com/crash:1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: stock
  namespace: warehouse
spec:
  replicas: 6
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app: stock}
  template:
    metadata:
      labels: {app: stock}
    spec:
      containers:
        - name: api
          image: example.com/stock:1
