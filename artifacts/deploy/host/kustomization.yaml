# For the cluster that hosts Karmada. See docs/install.md#with-kustomize.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: karmada-system
resources:
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml
  - maintainer.yaml
