# For the cluster that hosts Karmada. Needs the Secret karmada-prism-kubeconfig: see docs/kustomize.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: karmada-system
labels:
  - pairs:
      app.kubernetes.io/name: karmada-prism
    includeSelectors: true
resources:
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml
