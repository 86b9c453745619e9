# Point the dashboard's Ingress here, in place of karmada-dashboard-web.
apiVersion: v1
kind: Service
metadata:
  name: karmada-prism-dashboard
  labels:
    app.kubernetes.io/name: karmada-prism-dashboard
spec:
  selector:
    app.kubernetes.io/name: karmada-prism-dashboard
  ports:
    - name: http
      port: 8000
      targetPort: http
