{{- include "prism.check" . }}
{{- $certificate := include "prism.certificateSecret" . }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "prism.metadata" (list . "") | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: {{ .Values.name }}
  template:
    metadata:
      {{- include "prism.podMetadata" (list . "") | nindent 6 }}
    spec:
      {{- include "prism.podSpec" . | nindent 6 }}
      automountServiceAccountToken: false
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: {{ .Values.name }}
      containers:
        - name: karmada-prism
          {{- include "prism.container" . | nindent 10 }}
          args:
            - --kubeconfig=/etc/karmada/kubeconfig
            - --secure-port=8443
            - --shutdown-delay-duration=5s
            {{- include "prism.modeArgs" . | nindent 12 }}
            {{- if ne .Values.admission.mode "off" }}
            - --admission={{ .Values.admission.mode }}
            - --admission-max-removals={{ .Values.admission.maxRemovals }}
            {{- end }}
            {{- /* An upgrade with --reuse-values may have no such values. */}}
            {{- $days := dig "maxDays" 30 (.Values.history | default dict) | int }}
            {{- $mib := dig "maxMiB" 16 (.Values.history | default dict) | int }}
            {{- if ne $days 30 }}
            - --history-max-days={{ $days }}
            {{- end }}
            {{- if ne $mib 16 }}
            - --history-max-mib={{ $mib }}
            {{- end }}
            {{- if $certificate }}
            - --tls-cert-file=/etc/tls/tls.crt
            - --tls-private-key-file=/etc/tls/tls.key
            {{- end }}
            {{- range concat (include "prism.mirroredFlags" . | fromJsonArray) .Values.extraArgs }}
            - {{ . | quote }}
            {{- end }}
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
            {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - {name: kubeconfig, mountPath: /etc/karmada, readOnly: true}
            {{- if $certificate }}
            - {name: certificate, mountPath: /etc/tls, readOnly: true}
            {{- end }}
      volumes:
        - name: kubeconfig
          secret:
            secretName: {{ .Values.name }}-kubeconfig
            defaultMode: 0440
        {{- if $certificate }}
        - name: certificate
          secret:
            secretName: {{ $certificate | quote }}
            defaultMode: 0440
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "prism.metadata" (list . "") | nindent 2 }}
spec:
  # Resource versions belong to one replica, so each API server stays with one.
  sessionAffinity: ClientIP
  selector:
    app.kubernetes.io/name: {{ .Values.name }}
  ports:
    - name: https
      port: 443
      targetPort: https
{{- if .Values.disruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "prism.metadata" (list . "") | nindent 2 }}
spec:
  maxUnavailable: {{ .Values.disruptionBudget.maxUnavailable }}
  selector:
    matchLabels:
      app.kubernetes.io/name: {{ .Values.name }}
{{- end }}
