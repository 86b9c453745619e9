# A claim is labels and annotations on a template of any kind. RBAC cannot limit
# a patch to metadata, so this role is as strong as cluster-admin.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karmada-prism:claims
rules:
  - apiGroups:
      - ""
      - admissionregistration.k8s.io
      - apiextensions.k8s.io
      - apiregistration.k8s.io
      - apps
      - apps.karmada.io
      - autoscaling
      - autoscaling.karmada.io
      - batch
      - certificates.k8s.io
      - config.karmada.io
      - coordination.k8s.io
      - discovery.k8s.io
      - events.k8s.io
      - flowcontrol.apiserver.k8s.io
      - karmada-prism.io
      - multicluster.x-k8s.io
      - networking.k8s.io
      - networking.karmada.io
      - node.k8s.io
      - policy
      - policy.karmada.io
      - rbac.authorization.k8s.io
      - remedy.karmada.io
      - resource.k8s.io
      - scheduling.k8s.io
      - storage.k8s.io
      - work.karmada.io
    resources: ["*"]
    verbs: [patch]
  - apiGroups: [cluster.karmada.io]
    resources: [clusters]
    verbs: [patch]
  - apiGroups: [search.karmada.io]
    resources: [resourceregistries]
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
---
# The maintainer grants the same here for every other API group. It has no rules, so that applying it again keeps those.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karmada-prism:claims-added
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: karmada-prism:claims-added
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: karmada-prism:claims-added
subjects:
  - kind: ServiceAccount
    name: karmada-prism
    namespace: karmada-system
