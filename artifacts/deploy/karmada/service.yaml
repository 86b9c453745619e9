# Points the Karmada API server at the Service in the host cluster.
apiVersion: v1
kind: Service
metadata:
  name: karmada-prism
  namespace: karmada-system
spec:
  type: ExternalName
  externalName: karmada-prism.karmada-system.svc.cluster.local
