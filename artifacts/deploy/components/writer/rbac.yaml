apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karmada-prism:writer
rules:
  - apiGroups: [work.karmada.io]
    resources: [resourcebindings, clusterresourcebindings, works]
    verbs: [create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: karmada-prism:writer
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: karmada-prism:writer
subjects:
  - kind: ServiceAccount
    name: karmada-prism
    namespace: karmada-system
---
# The brake and the removals that it counts, the writes that Prism has stopped, and what its cleanups left in members.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: karmada-prism:records
  namespace: karmada-system
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [karmada-prism-brake, karmada-prism-fights, karmada-prism-left-behind, karmada-prism-removals]
    verbs: [create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: karmada-prism:records
  namespace: karmada-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: karmada-prism:records
subjects:
  - kind: ServiceAccount
    name: karmada-prism
    namespace: karmada-system
