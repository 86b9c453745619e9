apiVersion: apps/v1
kind: Deployment
metadata:
  name: karmada-prism-dashboard
  labels:
    app.kubernetes.io/name: karmada-prism-dashboard
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: karmada-prism-dashboard
  template:
    metadata:
      labels:
        app.kubernetes.io/name: karmada-prism-dashboard
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: gateway
          image: karmada-prism
          args:
            - dashboard
            - --listen=:8000
            - --upstream=http://karmada-dashboard-web.karmada-system.svc:8000
            - --kubeconfig=/etc/karmada/kubeconfig
          ports:
            - name: http
              containerPort: 8000
          readinessProbe:
            tcpSocket: {port: http}
          resources:
            requests:
              cpu: 10m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: kubeconfig
              mountPath: /etc/karmada
              readOnly: true
      volumes:
        # It holds an address and a CA only, so the pod that faces browsers has no credentials.
        - name: kubeconfig
          secret:
            secretName: karmada-prism-dashboard-kubeconfig
