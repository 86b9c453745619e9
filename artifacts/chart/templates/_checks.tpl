{{/* Refuses values that pass the schema, but would not work together. */}}
{{- define "prism.check" -}}
{{- $values := .Values }}
{{- $owners := dict "reconcile" "mode" "reconcile-jobs" "jobs" "events" "events" "tls-cert-file" "certificate" "tls-private-key-file" "certificate" "kubeconfig" "" "secure-port" "" "system-namespace" "" }}
{{- range $values.extraArgs }}
  {{- $flag := splitList "=" . | first | trimPrefix "--" | replace "_" "-" }}
  {{- if get $owners $flag }}
    {{- fail (printf "extraArgs: set the value %s in place of --%s, so that Prism's rights follow it" (get $owners $flag) $flag) }}
  {{- else if hasKey $owners $flag }}
    {{- fail (printf "extraArgs: the chart decides --%s" $flag) }}
  {{- end }}
{{- end }}

{{- if and $values.jobs (ne $values.mode "assist") }}
  {{- fail "jobs limits mode assist only" }}
{{- end }}
{{- if eq $values.mode "full" }}
  {{- if not (hasKey $values.karmada.featureGates "PropagateDeps") }}
    {{- fail "Mode full needs karmada.featureGates.PropagateDeps, as the controller manager had it before the switch to full turned it off" }}
  {{- end }}
  {{- include "prism.requireBindingOff" . }}
{{- end }}

{{- $certificate := $values.certificate }}
{{- if ne (eq $certificate.source "secret") (not (empty $certificate.secretName)) }}
  {{- fail "certificate.secretName and certificate.source=secret go together" }}
{{- end }}
{{- if and $certificate.issuerRef (ne $certificate.source "cert-manager") }}
  {{- fail "certificate.issuerRef needs certificate.source=cert-manager" }}
{{- end }}
{{- with $certificate.secretName }}
  {{- include "prism.requireSecret" (list $ "certificate.secretName" . (list "tls.crt" "tls.key" "ca.crt")) }}
{{- end }}
{{- end }}

{{/* Two binding controllers would undo each other's Works. */}}
{{- define "prism.requireBindingOff" -}}
{{- with include "prism.controllerManager" . | fromJson }}
  {{- $controllers := list }}
  {{- range .flags }}
    {{- if hasPrefix "--controllers=" . }}
      {{- $controllers = concat $controllers (trimPrefix "--controllers=" . | splitList ",") }}
    {{- end }}
  {{- end }}
  {{- $byDefault := or (not $controllers) (has "*" $controllers) }}
  {{- if and (or $byDefault (has "binding" $controllers)) (not (has "-binding" $controllers)) }}
    {{- fail "Mode full replaces Karmada's binding controllers, which are still on. Add -binding to the controller manager's --controllers first." }}
  {{- end }}
{{- end }}
{{- end }}

{{/*
A pod would wait in silence for a Secret or key that is missing. The argument is the root context, the value that
names the Secret, its name and the keys.
*/}}
{{- define "prism.requireSecret" -}}
{{- $root := index . 0 }}
{{- $value := index . 1 }}
{{- $name := index . 2 }}
{{- if include "prism.connected" $root }}
  {{- $secret := lookup "v1" "Secret" $root.Release.Namespace $name }}
  {{- if not $secret }}
    {{- fail (printf "%s: namespace %s has no Secret %s" $value $root.Release.Namespace $name) }}
  {{- end }}
  {{- $data := $secret.data | default dict }}
  {{- range $key := index . 3 }}
    {{- if not (get $data $key) }}
      {{- fail (printf "%s: Secret %s lacks the key %s. It has: %s" $value $name $key (keys $data | sortAlpha | join ", ")) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
