apiVersion: v1
kind: ServiceAccount
metadata:
  name: karmada-prism
  namespace: karmada-system
