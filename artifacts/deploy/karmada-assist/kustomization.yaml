# For the Karmada API server, with the rights for --reconcile=assist.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/name: karmada-prism
resources:
  - ../karmada
components:
  - ../components/writer
  # Only the claims job needs this. Drop it if --reconcile-jobs leaves that job out.
  - ../components/claims
