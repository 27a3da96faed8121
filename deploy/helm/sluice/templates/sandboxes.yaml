{{- if .Values.sandboxes.image }}
{{- $namespace := include "sluice.sandboxNamespace" . }}
{{- $name := include "sluice.name" . }}
{{- if .Values.sandboxes.createNamespace }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ $namespace }}
  labels:
    {{- include "sluice.labels" . | nindent 4 }}
    pod-security.kubernetes.io/enforce: restricted
{{- end }}
---
# A sandbox dials nothing. Its connections leave through the one that a worker opens to it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}-sandbox
  namespace: {{ $namespace }}
  labels: {{- include "sluice.labels" . | nindent 4 }}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: {{ .Release.Namespace | quote }}
          podSelector:
            matchLabels:
              {{- include "sluice.selector" . | nindent 14 }}
              app.kubernetes.io/component: worker
      ports: [{ port: 8421 }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-worker
  namespace: {{ $namespace }}
  labels: {{- include "sluice.labels" . | nindent 4 }}
rules:
  - { apiGroups: [''], resources: [services], verbs: [create, list, delete] }
  - { apiGroups: [''], resources: [secrets], verbs: [create] }
  - { apiGroups: [''], resources: [pods], verbs: [list] }
  - { apiGroups: [apps], resources: [deployments], verbs: [create, get] }
  - { apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [list] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-worker
  namespace: {{ $namespace }}
  labels: {{- include "sluice.labels" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-worker }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}-worker, namespace: {{ .Release.Namespace | quote }} }
{{- end }}
