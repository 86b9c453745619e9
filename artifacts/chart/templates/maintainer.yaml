{{- $certificate := include "prism.certificateSecret" . -}}
# Renews the tokens of Prism's pods, and adds new API groups to its roles and a supplied authority to its APIService. It
# is a pod of its own, which serves nothing, so that the server can do none of that.
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "prism.metadata" (list . "-maintainer") | nindent 2 }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: {{ .Values.name }}-maintainer
  template:
    metadata:
      {{- include "prism.podMetadata" (list . "-maintainer") | nindent 6 }}
    spec:
      {{- include "prism.podSpec" . | nindent 6 }}
      serviceAccountName: {{ .Values.name }}-maintainer
      containers:
        - name: maintainer
          {{- include "prism.container" . | nindent 10 }}
          args:
            - registration
            - maintain
            - --kubeconfig=/etc/karmada/kubeconfig
            - --name={{ .Values.name }}
            {{- if $certificate }}
            - --ca-file=/etc/tls/ca.crt
            {{- end }}
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            {{- toYaml .Values.registration.resources | nindent 12 }}
          volumeMounts:
            - {name: kubeconfig, mountPath: /etc/karmada, readOnly: true}
            {{- if $certificate }}
            - {name: authority, mountPath: /etc/tls, readOnly: true}
            {{- end }}
      volumes:
        - name: kubeconfig
          secret:
            {{- include "prism.adminKubeconfig" . | nindent 12 }}
        {{- if $certificate }}
        - name: authority
          secret:
            secretName: {{ $certificate | quote }}
            items:
              - {key: ca.crt, path: ca.crt}
        {{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "prism.metadata" (list . "-maintainer") | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "prism.metadata" (list . "-maintainer") | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ .Values.name }}-kubeconfig, {{ .Values.name }}-scraper]
    verbs: [get, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "prism.metadata" (list . "-maintainer") | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ .Values.name }}-maintainer
subjects:
  - kind: ServiceAccount
    name: {{ .Values.name }}-maintainer
    namespace: {{ .Release.Namespace | quote }}
