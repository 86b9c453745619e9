# A claim is labels and annotations on a template of any kind. RBAC cannot limit
# a patch to metadata, so this role is as strong as cluster-admin.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karmada-prism:claims
rules:
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [patch]
  # The API server asks for these even when only a role's or binding's labels change.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, clusterroles]
    verbs: [escalate, bind]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: karmada-prism:claims
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: karmada-prism:claims
subjects:
  - kind: ServiceAccount
    name: karmada-prism
    namespace: karmada-system
