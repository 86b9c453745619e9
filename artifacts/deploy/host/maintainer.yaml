# Renews the tokens of Prism's pods, and adds new API groups to its roles. It is a pod of its own, which serves nothing,
# so that the server can do neither.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: karmada-prism-maintainer
  labels:
    app.kubernetes.io/name: karmada-prism-maintainer
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: karmada-prism-maintainer
  template:
    metadata:
      labels:
        app.kubernetes.io/name: karmada-prism-maintainer
    spec:
      serviceAccountName: karmada-prism-maintainer
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: maintainer
          image: karmada-prism
          args:
            - registration
            - maintain
            - --kubeconfig=/etc/karmada/kubeconfig
            - --name=karmada-prism
          terminationMessagePolicy: FallbackToLogsOnError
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
        # An administrator's kubeconfig of the Karmada API server.
        - name: kubeconfig
          secret:
            secretName: karmada-controller-manager-config
            defaultMode: 0440
            items:
              - {key: karmada.config, path: kubeconfig}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: karmada-prism-maintainer
  labels:
    app.kubernetes.io/name: karmada-prism-maintainer
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: karmada-prism-maintainer
  labels:
    app.kubernetes.io/name: karmada-prism-maintainer
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [karmada-prism-kubeconfig, karmada-prism-scraper]
    verbs: [get, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: karmada-prism-maintainer
  labels:
    app.kubernetes.io/name: karmada-prism-maintainer
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: karmada-prism-maintainer
subjects:
  - kind: ServiceAccount
    name: karmada-prism-maintainer
