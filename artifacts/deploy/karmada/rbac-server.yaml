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
