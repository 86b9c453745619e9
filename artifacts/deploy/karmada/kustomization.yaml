# For the Karmada API server: registers Prism, with the rights for --reconcile=observe.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/name: karmada-prism
resources:
  - service-account.yaml
  - rbac-observe.yaml
  - rbac-events.yaml
  - rbac-server.yaml
  - rbac-users.yaml
  - placement-rules.yaml
  - service.yaml
  - apiservice.yaml
