apiVersion: v1
kind: Service
metadata:
  name: karmada-prism
spec:
  # Resource versions belong to one replica, so each API server stays with one.
  sessionAffinity: ClientIP
  ports:
    - name: https
      port: 443
      targetPort: https
