# Clusters for evaluating the examples from files, without a control plane.
# Do not apply this file: a control plane has its own clusters.
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: member1
spec:
  syncMode: Push
---
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata:
  name: member2
spec:
  syncMode: Push
