{{- define "sluice.name" -}}
{{- contains "sluice" .Release.Name | ternary .Release.Name (printf "%s-sluice" .Release.Name) | trunc 55 | trimSuffix "-" -}}
{{- end }}

{{- define "sluice.selector" -}}
app.kubernetes.io/name: sluice
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "sluice.labels" -}}
{{ include "sluice.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Whoever may create a pod in a namespace may read its Secrets, so it is never Sluice's own. */}}
{{- define "sluice.sandboxNamespace" -}}
{{- if eq .Values.sandboxes.namespace .Release.Namespace }}
{{- fail "sandboxes.namespace must not be the namespace that Sluice runs in." }}
{{- end }}
{{- $stem := list .Release.Namespace .Release.Name | uniq | join "-" | trunc 53 }}
{{- .Values.sandboxes.namespace | default (printf "%s-sandboxes" $stem) -}}
{{- end }}

{{- define "sluice.env" -}}
{{- $secret := required "Set existingSecret to a Secret with SLUICE_SECRET_KEY and MONGODB_URI." .Values.existingSecret }}
{{- $settings := dict
  "SLUICE_PUBLIC_URL" (required "Set publicUrl to the address that people and agents use." .Values.publicUrl)
  "TEMPORAL_ADDRESS" (required "Set temporal.address to Temporal's host and port." .Values.temporal.address)
  "TEMPORAL_NAMESPACE" .Values.temporal.namespace
  "SLUICE_PORT" "8420"
  "SLUICE_DRAIN_S" .Values.drainSeconds
  "SLUICE_SANDBOX_DRIVER" "kubernetes"
  "SLUICE_SANDBOX_IMAGE" .Values.sandboxes.image
  "SLUICE_SANDBOX_NAMESPACE" (include "sluice.sandboxNamespace" .)
}}
{{- range $name, $_ := .Values.env }}
{{- if hasKey $settings $name }}
{{- fail (printf "The chart sets %s itself: take it out of env." $name) }}
{{- end }}
{{- end -}}
envFrom:
  - secretRef:
      name: {{ $secret | quote }}
env:
  {{- /* Named one by one, so that a pod does not start without them. */}}
  {{- range list "SLUICE_SECRET_KEY" "MONGODB_URI" }}
  - name: {{ . }}
    valueFrom:
      secretKeyRef: { name: {{ $secret | quote }}, key: {{ . }} }
  {{- end }}
  - name: SLUICE_SANDBOX_HOST
    valueFrom:
      fieldRef: { fieldPath: status.podIP }
  {{- range $name, $value := merge $settings .Values.env }}
  - name: {{ $name | quote }}
    {{- /* Printed plainly, a million would be 1e+06. */}}
    value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
  {{- end }}
  {{- with .Values.extraEnv }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}
