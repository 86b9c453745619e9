# Any object can be a template, so Prism reads every kind. That includes Secrets.
# Karmada's unifiedAuth controller would take "*" for a grant of the proxies to members, and change every member's roles.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karmada-prism:observe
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
      - rules.karmada-prism.io
      - scheduling.k8s.io
      - storage.k8s.io
      - work.karmada.io
    resources: ["*"]
    verbs: [get, list, watch]
  - apiGroups: [cluster.karmada.io]
    resources: [clusters]
    verbs: [get, list, watch]
  - apiGroups: [search.karmada.io]
    resources: [resourceregistries]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: karmada-prism:observe
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: karmada-prism:observe
subjects:
  - kind: ServiceAccount
    name: karmada-prism
    namespace: karmada-system
---
# The maintainer grants the same here for every other API group. It has no rules, so that applying it again keeps those.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karmada-prism:observe-added
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: karmada-prism:observe-added
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: karmada-prism:observe-added
subjects:
  - kind: ServiceAccount
    name: karmada-prism
    namespace: karmada-system
