# The Helm chart's maintainer adds new API groups to Prism's roles. Its account is not in karmada-system, where Prism
# may create Secrets and so could get a token for it.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: karmada-prism-maintainer
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karmada-prism:maintainer
rules:
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: ["karmada-prism:observe", "karmada-prism:claims"]
    verbs: [get, update, escalate]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    resourceNames: [v1alpha1.karmada-prism.io]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: karmada-prism:maintainer
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: karmada-prism:maintainer
subjects:
  - kind: ServiceAccount
    name: karmada-prism-maintainer
    namespace: kube-system
