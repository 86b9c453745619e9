{{- if eq .Values.certificate.source "cert-manager" }}
{{- $name := .Values.name }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "prism.metadata" (list . "") | nindent 2 }}
spec:
  secretName: {{ include "prism.certificateSecret" . }}
  dnsNames: [{{ include "prism.serverName" . }}]
  usages: [digital signature, server auth]
  privateKey: {algorithm: ECDSA, rotationPolicy: Always}
  issuerRef:
    {{- .Values.certificate.issuerRef | default (dict "name" (printf "%s-ca" $name)) | toYaml | nindent 4 }}
{{- if not .Values.certificate.issuerRef }}
---
# An authority that outlasts the serving certificates, so that renewing one does not change caBundle.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "prism.metadata" (list . "-ca") | nindent 2 }}
spec:
  ca:
    secretName: {{ $name }}-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "prism.metadata" (list . "-ca") | nindent 2 }}
spec:
  secretName: {{ $name }}-ca
  isCA: true
  commonName: {{ $name }}-ca
  duration: 87600h
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef:
    name: {{ $name }}-self-signed
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "prism.metadata" (list . "-self-signed") | nindent 2 }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
