# The suite excludes this file. If it were read, this policy would take the Deployment.
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: draft}
spec:
  priority: 10
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
  placement: {clusterAffinity: {clusterNames: [member1]}}
