# Prism fills in spec.caBundle and keeps it current.
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1alpha1.karmada-prism.io
spec:
  group: karmada-prism.io
  version: v1alpha1
  groupPriorityMinimum: 100
  versionPriority: 10
  service:
    name: karmada-prism
    namespace: karmada-system
    port: 443
