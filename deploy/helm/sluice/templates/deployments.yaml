{{- range $role := list "api" "worker" }}
{{- $own := index $.Values $role }}
{{- $name := printf "%s-%s" (include "sluice.name" $) $role }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  labels: {{- include "sluice.labels" $ | nindent 4 }}
automountServiceAccountToken: {{ and (eq $role "worker") (ne $.Values.sandboxes.image "") }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "sluice.labels" $ | nindent 4 }}
spec:
  replicas: {{ $own.replicas }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels:
      {{- include "sluice.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $role }}
  template:
    metadata:
      labels:
        {{- include "sluice.labels" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $role }}
      annotations: {{- toYaml $own.podAnnotations | nindent 8 }}
    spec:
      serviceAccountName: {{ $name }}
      # A Service named sluice would set SLUICE_PORT to its own address.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add $.Values.drainSeconds 15 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      {{- with $.Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ . | quote }}
        {{- end }}
      {{- end }}
      nodeSelector: {{- toYaml $own.nodeSelector | nindent 8 }}
      tolerations: {{- toYaml $own.tolerations | nindent 8 }}
      affinity: {{- toYaml $own.affinity | nindent 8 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "sluice.selector" $ | nindent 14 }}
              app.kubernetes.io/component: {{ $role }}
      containers:
        - name: sluice
          image: "{{ required "Set image.repository to where you pushed Sluice's image." $.Values.image.repository }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}"
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args: [start, --role, {{ $role }}]
          {{- include "sluice.env" $ | nindent 10 }}
          ports:
            - { name: http, containerPort: 8420 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 2
          {{- if eq $role "api" }}
          lifecycle:
            # New connections still arrive for a moment after the pod has left the Service.
            preStop:
              exec: { command: [sleep, '5'] }
          {{- end }}
          resources: {{- toYaml $own.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            {{- if $.Values.certificatesSecret }}
            - { name: certificates, mountPath: /etc/sluice/tls, readOnly: true }
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {}
        {{- with $.Values.certificatesSecret }}
        - name: certificates
          secret: { secretName: {{ . | quote }} }
        {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  labels: {{- include "sluice.labels" $ | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "sluice.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $role }}
{{- end }}
