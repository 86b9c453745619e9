{{/* The labels of an object. The argument is the root context and the suffix of the component's name. */}}
{{- define "prism.labels" -}}
{{- $root := index . 0 -}}
app.kubernetes.io/name: {{ $root.Values.name }}{{ index . 1 }}
app.kubernetes.io/instance: {{ $root.Release.Name | quote }}
app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $root.Release.Service }}
{{- end }}

{{/* The metadata of an object or a pod, with the same argument. */}}
{{- define "prism.metadata" -}}
{{- $root := index . 0 -}}
name: {{ $root.Values.name }}{{ index . 1 }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "prism.labels" . | nindent 2 }}
{{- end }}

{{- define "prism.podMetadata" -}}
{{- $root := index . 0 -}}
labels:
  {{- merge (include "prism.labels" . | fromYaml) $root.Values.podLabels | toYaml | nindent 2 }}
{{- with $root.Values.podAnnotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* What every pod's spec has. */}}
{{- define "prism.podSpec" -}}
securityContext:
  {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
{{- range $key := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{- with get $.Values $key }}
{{ dict $key . | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{/* What every container has. */}}
{{- define "prism.container" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- end }}

{{/* The flags that decide both what the server does and which rights it gets. */}}
{{- define "prism.modeArgs" -}}
- --reconcile={{ .Values.mode }}
{{- with .Values.jobs }}
- --reconcile-jobs={{ join "," . }}
{{- end }}
{{- if .Values.events }}
- --events={{ join "," .Values.events }}
{{- else if .Values.dashboard.enabled }}
- --events=actions,findings
{{- end }}
{{- end }}

{{/* The Secret with the serving certificate, or nothing if Prism issues its own. */}}
{{- define "prism.certificateSecret" -}}
{{- if eq .Values.certificate.source "cert-manager" }}{{ .Values.name }}-tls
{{- else }}{{ .Values.certificate.secretName }}
{{- end }}
{{- end }}

{{/* The name that the Karmada API server expects in the certificate, wherever the pods run. */}}
{{- define "prism.serverName" -}}
karmada-prism.karmada-system.svc
{{- end }}
