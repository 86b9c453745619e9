apiVersion: apps/v1
kind: Deployment
metadata:
  name: karmada-prism
  labels:
    app.kubernetes.io/name: karmada-prism
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: karmada-prism
  template:
    metadata:
      labels:
        app.kubernetes.io/name: karmada-prism
    spec:
      # Prism talks to the Karmada API server only.
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: karmada-prism
      containers:
        - name: karmada-prism
          image: karmada-prism
          args:
            - --kubeconfig=/etc/karmada/kubeconfig
            - --secure-port=8443
            - --shutdown-delay-duration=5s
            - --reconcile=observe
          ports:
            - name: https
              containerPort: 8443
          startupProbe:
            httpGet: {path: /livez, port: https, scheme: HTTPS}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /livez, port: https, scheme: HTTPS}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 100m
              memory: 256Mi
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
        - name: kubeconfig
          secret:
            secretName: karmada-prism-kubeconfig
            defaultMode: 0440
