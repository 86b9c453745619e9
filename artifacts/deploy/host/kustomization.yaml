# For the cluster that hosts Karmada. See docs/kustomize.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: karmada-system
resources:
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml
  - maintainer.yaml
