{{- with .Values.serviceMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- merge (include "prism.metadata" (list $ "") | fromYaml) (dict "labels" .labels) | toYaml | nindent 2 }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: {{ $.Values.name }}
  endpoints:
    - port: https
      scheme: https
      interval: {{ .interval }}
      # Prism takes tokens of the Karmada API server, not of the cluster that Prometheus runs in.
      authorization:
        credentials: {name: {{ $.Values.name }}-scraper, key: token}
      tlsConfig:
        serverName: {{ include "prism.serverName" $ }}
        ca:
          secret:
            name: {{ include "prism.certificateSecret" $ | default (printf "%s-scraper" $.Values.name) | quote }}
            key: ca.crt
{{- end }}
{{- end }}
{{- with .Values.alertRules }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- merge (include "prism.metadata" (list $ "") | fromYaml) (dict "labels" .labels) | toYaml | nindent 2 }}
spec:
  {{- $.Files.Get "rules.yaml" | required "The chart lacks rules.yaml" | nindent 2 }}
{{- end }}
{{- end }}
