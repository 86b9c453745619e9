{{- if .Values.dashboard.enabled }}
{{- $upstream := .Values.dashboard.upstream | default (printf "http://karmada-dashboard-web.%s.svc:8000" .Release.Namespace) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "prism.metadata" (list . "-dashboard") | nindent 2 }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: {{ .Values.name }}-dashboard
  template:
    metadata:
      {{- include "prism.podMetadata" (list . "-dashboard") | nindent 6 }}
    spec:
      {{- include "prism.podSpec" . | nindent 6 }}
      automountServiceAccountToken: false
      containers:
        - name: gateway
          {{- include "prism.container" . | nindent 10 }}
          args:
            - dashboard
            - --listen=:8000
            - {{ printf "--upstream=%s" $upstream | quote }}
            - --kubeconfig=/etc/karmada/kubeconfig
          ports:
            - name: http
              containerPort: 8000
          readinessProbe:
            tcpSocket: {port: http}
          resources:
            {{- toYaml .Values.dashboard.resources | nindent 12 }}
          volumeMounts:
            - {name: kubeconfig, mountPath: /etc/karmada, readOnly: true}
      volumes:
        # It holds an address and a CA only, so the pod that faces browsers has no credentials.
        - name: kubeconfig
          secret:
            secretName: {{ .Values.name }}-dashboard-kubeconfig
---
apiVersion: v1
kind: Service
metadata:
  {{- include "prism.metadata" (list . "-dashboard") | nindent 2 }}
spec:
  selector:
    app.kubernetes.io/name: {{ .Values.name }}-dashboard
  ports:
    - name: http
      port: 8000
      targetPort: http
{{- end }}
