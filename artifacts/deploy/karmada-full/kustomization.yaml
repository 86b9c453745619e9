# For the Karmada API server, with the rights for --reconcile=full.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/name: karmada-prism
resources:
  - ../karmada
components:
  - ../components/writer
  - ../components/claims
