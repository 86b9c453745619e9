{{- $name := .Values.name }}
{{- $steps := dict "prepare" "pre-install,pre-upgrade,pre-rollback" "complete" "post-install,post-upgrade,post-rollback" "remove" "pre-delete" }}
{{- $account := dict "helm.sh/hook" (values $steps | sortAlpha | join ",") "helm.sh/hook-weight" "-1" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- /* With --reuse-values, a release from before this value lacks it. */}}
{{- $rolloutStatus := (.Values.rolloutStatus).enabled | default false }}
{{- $adminKubeconfig := include "prism.adminKubeconfig" . -}}
# Helm reaches only the host cluster, so three Jobs do its work in the Karmada API server. Their account exists only
# while one of them runs.
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "prism.metadata" (list . "-hooks") | nindent 2 }}
  annotations:
    {{- toYaml $account | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "prism.metadata" (list . "-hooks") | nindent 2 }}
  annotations:
    {{- toYaml $account | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames:
      - {{ $name }}-kubeconfig
      - {{ $name }}-maintainer-kubeconfig
      - {{ $name }}-dashboard-kubeconfig
      - {{ $name }}-scraper
    verbs: [create, patch, delete]
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [{{ $name }}]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "prism.metadata" (list . "-hooks") | nindent 2 }}
  annotations:
    {{- toYaml $account | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $name }}-hooks
subjects:
  - kind: ServiceAccount
    name: {{ $name }}-hooks
    namespace: {{ .Release.Namespace | quote }}
{{- range $step, $events := $steps }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "prism.metadata" (list $ (printf "-%s" $step)) | nindent 2 }}
  annotations:
    helm.sh/hook: {{ $events }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    {{- /* The first step's log names the kinds that it skips. */}}
    helm.sh/hook-output-log-policy: hook-failed{{ if and $rolloutStatus (eq $step "prepare") }},hook-succeeded{{ end }}
spec:
  # The last step waits and tries again by itself.
  backoffLimit: {{ eq $step "complete" | ternary 0 2 }}
  # A Job that failed stays for an hour, for its log.
  ttlSecondsAfterFinished: 3600
  template:
    metadata:
      {{- include "prism.podMetadata" (list $ (printf "-%s" $step)) | nindent 6 }}
    spec:
      {{- include "prism.podSpec" $ | nindent 6 }}
      serviceAccountName: {{ $name }}-hooks
      restartPolicy: Never
      containers:
        - name: {{ $step }}
          {{- include "prism.container" $ | nindent 10 }}
          args:
            - registration
            - {{ $step }}
            - --kubeconfig=/etc/karmada/kubeconfig
            - --host-namespace={{ $.Release.Namespace }}
            - --name={{ $name }}
            - --service-host={{ list $name $.Release.Namespace "svc" $.Values.clusterDomain | compact | join "." }}
            {{- include "prism.modeArgs" $ | nindent 12 }}
            - --supplied-certificate={{ ne $.Values.certificate.source "self" }}
            - --admission={{ ne $.Values.admission.mode "off" }}
            - --scraper={{ $.Values.serviceMonitor.enabled }}
            - --dashboard={{ $.Values.dashboard.enabled }}
            - --rollout-status={{ $rolloutStatus }}
            - --answer-timeout={{ $.Values.registration.answerTimeout }}
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            {{- toYaml $.Values.registration.resources | nindent 12 }}
          volumeMounts:
            - {name: kubeconfig, mountPath: /etc/karmada, readOnly: true}
      volumes:
        - name: kubeconfig
          secret:
            {{- $adminKubeconfig | nindent 12 }}
{{- end }}
