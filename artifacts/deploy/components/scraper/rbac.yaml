# The account that Prometheus scrapes Prism's metrics with.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: karmada-prism-scraper
  namespace: karmada-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: karmada-prism:scraper
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: karmada-prism:metrics
subjects:
  - kind: ServiceAccount
    name: karmada-prism-scraper
    namespace: karmada-system
