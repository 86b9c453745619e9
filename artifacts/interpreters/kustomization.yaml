# For the Karmada API server. See docs/status.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - daemonset.yaml
  - deployment.yaml
  - job.yaml
  - statefulset.yaml
