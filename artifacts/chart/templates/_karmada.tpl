{{/*
Karmada's controller manager in the release's namespace, as JSON: its Deployment's name, its flags, and the Secret
and key of its kubeconfig. Every installer names the Deployment differently, but all run the same program. The result
is empty if there is none, or no cluster to ask.
*/}}
{{- define "prism.controllerManager" -}}
{{- $found := dict }}
{{- range $deployment := (lookup "apps/v1" "Deployment" .Release.Namespace "").items }}
  {{- $pod := $deployment.spec.template.spec }}
  {{- range $container := $pod.containers }}
    {{- $words := concat ($container.command | default list) ($container.args | default list) }}
    {{- if eq (first $words | default "" | base) "karmada-controller-manager" }}
      {{- $flags := include "prism.joinFlags" $words | fromJsonArray }}
      {{- $manager := include "prism.mountedKubeconfig" (list $pod $container $flags) | fromJson }}
      {{- $_ := set $found $deployment.metadata.name (set $manager "flags" $flags) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- $names := keys $found | sortAlpha | join ", " }}
{{- $wanted := .Values.karmada.controllerManager }}
{{- if and $wanted (include "prism.connected" .) }}
  {{- if not (hasKey $found $wanted) }}
    {{- fail (printf "karmada.controllerManager: %s is not a Karmada controller manager in namespace %s, which has: %s" $wanted .Release.Namespace ($names | default "none")) }}
  {{- end }}
  {{- get $found $wanted | toJson }}
{{- else if gt (len $found) 1 }}
  {{- fail (printf "Namespace %s holds several Karmadas. Set karmada.controllerManager to one of: %s" .Release.Namespace $names) }}
{{- else }}
  {{- values $found | first | default dict | toJson }}
{{- end }}
{{- end }}

{{/* Empty under `helm template`, which has no cluster to look things up in. */}}
{{- define "prism.connected" -}}
{{- if lookup "apps/v1" "Deployment" .Release.Namespace "" }}true{{ end }}
{{- end }}

{{/* A command line as a JSON list of --name=value, however the value was given. */}}
{{- define "prism.joinFlags" -}}
{{- $flags := list }}
{{- range $word := . }}
  {{- if hasPrefix "-" $word }}
    {{- $flags = append $flags $word }}
  {{- else if $flags }}
    {{- $flags = append (initial $flags) (printf "%s=%s" (last $flags) $word) }}
  {{- end }}
{{- end }}
{{- toJson $flags }}
{{- end }}

{{/* The Secret and key behind a container's --kubeconfig, as JSON. The argument is the pod, container and flags. */}}
{{- define "prism.mountedKubeconfig" -}}
{{- $pod := index . 0 }}
{{- $path := "" }}
{{- range index . 2 }}
  {{- if hasPrefix "--kubeconfig=" . }}{{ $path = trimPrefix "--kubeconfig=" . }}{{ end }}
{{- end }}
{{- $result := dict }}
{{- range $mount := (index . 1).volumeMounts }}
  {{- range $volume := $pod.volumes }}
    {{- if and (eq $volume.name $mount.name) $volume.secret (has (clean $mount.mountPath) (list $path (dir $path))) }}
      {{- $result = dict "secret" $volume.secret.secretName "key" ($mount.subPath | default (base $path)) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- toJson $result }}
{{- end }}

{{/* The source of a volume whose file "kubeconfig" is an administrator's kubeconfig of the Karmada API server. */}}
{{- define "prism.adminKubeconfig" -}}
{{- $secret := .Values.karmada.kubeconfigSecret }}
{{- $key := .Values.karmada.kubeconfigKey }}
{{- if not $secret }}
  {{- $manager := include "prism.controllerManager" . | fromJson }}
  {{- if and (not $manager.secret) (include "prism.connected" .) }}
    {{- fail (printf "Found no Karmada controller manager with a kubeconfig Secret in namespace %s. Install Prism in Karmada's namespace of the host cluster, or set karmada.kubeconfigSecret." .Release.Namespace) }}
  {{- end }}
  {{- $secret = $manager.secret | default "karmada-controller-manager-config" }}
  {{- $key = $key | default $manager.key }}
{{- end }}
{{- $key = $key | default (hasSuffix "kubeconfig" $secret | ternary "kubeconfig" "karmada.config") }}
{{- include "prism.requireSecret" (list . "karmada.kubeconfigSecret" $secret (list $key)) -}}
secretName: {{ $secret | quote }}
defaultMode: 0440
items:
  - {key: {{ $key | quote }}, path: kubeconfig}
{{- end }}

{{/* The flags that make Prism describe this Karmada, as a JSON list. */}}
{{- define "prism.mirroredFlags" -}}
{{- $flags := list }}
{{- if .Values.karmada.copyFlags }}
  {{- range (include "prism.controllerManager" . | fromJson).flags }}
    {{- if regexMatch "^--((feature-gates|skipped-propagating-(apis|namespaces)|controllers|resource-eviction-rate)=|enable-(no-execute-taint-eviction|taint-manager))" . }}
      {{- $flags = append $flags . }}
    {{- end }}
  {{- end }}
{{- end }}
{{- range $gate, $enabled := .Values.karmada.featureGates }}
  {{- $flags = append $flags (printf "--feature-gates=%s=%t" $gate $enabled) }}
{{- end }}
{{- toJson $flags }}
{{- end }}
