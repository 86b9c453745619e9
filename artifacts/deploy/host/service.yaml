apiVersion: v1
kind: Service
metadata:
  name: karmada-prism
  labels:
    app.kubernetes.io/name: karmada-prism
spec:
  # Resource versions belong to one replica, so each API server stays with one.
  sessionAffinity: ClientIP
  selector:
    app.kubernetes.io/name: karmada-prism
  ports:
    - name: https
      port: 443
      targetPort: https
