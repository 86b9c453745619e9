# Delegated authentication and authorization.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: karmada-prism:auth-delegator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:auth-delegator
subjects:
  - kind: ServiceAccount
    name: karmada-prism
    namespace: karmada-system
---
# Keeps the APIService's caBundle current.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karmada-prism:ca-bundle
rules:
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    resourceNames: [v1alpha1.karmada-prism.io]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: karmada-prism:ca-bundle
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: karmada-prism:ca-bundle
subjects:
  - kind: ServiceAccount
    name: karmada-prism
    namespace: karmada-system
---
# Prism's own certificates and Lease. RBAC cannot limit create by name.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: karmada-prism
  namespace: karmada-system
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [karmada-prism-certs]
    verbs: [update]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [karmada-prism]
    verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: karmada-prism
  namespace: karmada-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: karmada-prism
subjects:
  - kind: ServiceAccount
    name: karmada-prism
    namespace: karmada-system
---
# The settings that Prism has seen to be on.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: karmada-prism:settings
  namespace: karmada-system
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [karmada-prism-settings]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: karmada-prism:settings
  namespace: karmada-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: karmada-prism:settings
subjects:
  - kind: ServiceAccount
    name: karmada-prism
    namespace: karmada-system
---
# The ring of ConfigMaps that holds the history.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: karmada-prism:history
  namespace: karmada-system
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create, patch]
    resourceNames: [
      karmada-prism-history-0, karmada-prism-history-1, karmada-prism-history-2, karmada-prism-history-3,
      karmada-prism-history-4, karmada-prism-history-5, karmada-prism-history-6, karmada-prism-history-7,
      karmada-prism-history-8, karmada-prism-history-9, karmada-prism-history-10, karmada-prism-history-11,
      karmada-prism-history-12, karmada-prism-history-13, karmada-prism-history-14, karmada-prism-history-15,
      karmada-prism-history-16, karmada-prism-history-17, karmada-prism-history-18, karmada-prism-history-19,
      karmada-prism-history-20, karmada-prism-history-21, karmada-prism-history-22, karmada-prism-history-23,
      karmada-prism-history-24, karmada-prism-history-25, karmada-prism-history-26, karmada-prism-history-27,
      karmada-prism-history-28, karmada-prism-history-29, karmada-prism-history-30, karmada-prism-history-31,
      karmada-prism-history-32, karmada-prism-history-33, karmada-prism-history-34, karmada-prism-history-35,
      karmada-prism-history-36, karmada-prism-history-37, karmada-prism-history-38, karmada-prism-history-39,
      karmada-prism-history-40, karmada-prism-history-41, karmada-prism-history-42, karmada-prism-history-43,
      karmada-prism-history-44, karmada-prism-history-45, karmada-prism-history-46, karmada-prism-history-47,
      karmada-prism-history-48, karmada-prism-history-49, karmada-prism-history-50, karmada-prism-history-51,
      karmada-prism-history-52, karmada-prism-history-53, karmada-prism-history-54, karmada-prism-history-55,
      karmada-prism-history-56, karmada-prism-history-57, karmada-prism-history-58, karmada-prism-history-59,
      karmada-prism-history-60, karmada-prism-history-61, karmada-prism-history-62, karmada-prism-history-63]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: karmada-prism:history
  namespace: karmada-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: karmada-prism:history
subjects:
  - kind: ServiceAccount
    name: karmada-prism
    namespace: karmada-system
