# Prism and its dashboard gateway, for the cluster that hosts Karmada. Apply it in place of ../host.
# Needs the Secret karmada-prism-dashboard-kubeconfig: see docs/dashboard.md#the-gateway.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: karmada-system
resources:
  - ../host
  - deployment.yaml
  - service.yaml
patches:
  # The dashboard's workload pages list Events, so findings show there.
  - target: {kind: Deployment, name: karmada-prism}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/args/-
        value: --events=actions,findings
