{{- $certificate := include "prism.certificateSecret" . -}}
# Adds new API groups to Prism's roles, and a supplied authority to its APIService. It is a pod of its own, so that the
# server cannot change its own rights.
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
      automountServiceAccountToken: false
      containers:
        - name: maintainer
          {{- include "prism.container" . | nindent 10 }}
          args:
            - registration
            - maintain
            - --kubeconfig=/etc/karmada/kubeconfig
            {{- if $certificate }}
            - --ca-file=/etc/tls/ca.crt
            {{- end }}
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
            secretName: {{ .Values.name }}-maintainer-kubeconfig
            defaultMode: 0440
        {{- if $certificate }}
        - name: authority
          secret:
            secretName: {{ $certificate | quote }}
            items:
              - {key: ca.crt, path: ca.crt}
        {{- end }}
