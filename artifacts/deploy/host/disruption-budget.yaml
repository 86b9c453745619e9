apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: karmada-prism
  labels:
    app.kubernetes.io/name: karmada-prism
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: karmada-prism
