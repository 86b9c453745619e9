# The views hold names and reasons only, so everyone with view, edit or admin gets them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karmada-prism:view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [karmada-prism.io]
    resources: [effectivebindings, policymatches, propagationchanges]
    verbs: [get, list, watch]
  - apiGroups: [karmada-prism.io]
    resources: [propagationchanges/timeline, propagationreports]
    verbs: [get]
  # It has figures only for a caller who may get what they come from.
  - apiGroups: [karmada-prism.io]
    resources: [effectivebindings/schedule]
    verbs: [get]
  # It answers only a caller who may get the template, and masks what they may not read.
  - apiGroups: [karmada-prism.io]
    resources: [effectivebindings/manifests]
    verbs: [get]
---
# Karmada's view role leaves out cluster-wide policies, so their views are granted apart too.
# An EffectiveCluster, a setting, a drill and a plan name objects of every namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karmada-prism:cluster-view
rules:
  - apiGroups: [karmada-prism.io]
    resources: [clustereffectivebindings, clusterpolicymatches, clusterpropagationchanges, effectiveclusters, effectivesettings]
    verbs: [get, list, watch]
  - apiGroups: [karmada-prism.io]
    resources: [clustereffectivebindings/schedule, clusterpropagationchanges/timeline, clusterpropagationreports]
    verbs: [get]
  - apiGroups: [karmada-prism.io]
    resources: [drills, placementplans]
    verbs: [create]
---
# This adds the manifests of cluster-scoped objects. The caller also needs get on each template.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karmada-prism:manifests
rules:
  - apiGroups: [karmada-prism.io]
    resources: [effectivebindings/manifests, clustereffectivebindings/manifests]
    verbs: [get]
---
# An answer covers only what the caller may get. A RoleBinding cannot grant it, so everyone who is signed in has it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karmada-prism:preview
rules:
  - apiGroups: [karmada-prism.io]
    resources: [propagationpreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: karmada-prism:preview
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: karmada-prism:preview
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: system:authenticated
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karmada-prism:metrics
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
