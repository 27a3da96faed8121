image:
  # Required: where you pushed the image that the Dockerfile builds.
  repository: ''
  # Defaults to the chart's appVersion.
  tag: ''
  pullPolicy: IfNotPresent
  pullSecrets: []

# Required: the address that people and agents use, such as https://sluice.example.com.
publicUrl: ''

# Required: the name of a Secret with SLUICE_SECRET_KEY and MONGODB_URI. Each of its other keys,
# such as TEMPORAL_API_KEY or SLUICE_METRICS_TOKEN, becomes a setting too.
existingSecret: ''

temporal:
  # Required: host and port.
  address: ''
  # It must exist.
  namespace: sluice

# The name of a Secret whose files appear in /etc/sluice/tls.
certificatesSecret: ''

# Further settings by name, such as OTEL_EXPORTER_OTLP_ENDPOINT or MCP_STDIO_MEM.
env: {}
# Further variables as Kubernetes writes them, for valueFrom.
extraEnv: []

# How long a stopping pod may answer the calls that it has. A connector's default timeout is 60.
drainSeconds: 65

api:
  replicas: 2
  resources:
    requests: { cpu: 250m, memory: 256Mi }
    limits: { memory: 1Gi }
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

worker:
  replicas: 2
  resources:
    requests: { cpu: 100m, memory: 512Mi }
    limits: { memory: 2Gi }
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

service:
  type: ClusterIP
  port: 80
  annotations: {}

# Serves the host of publicUrl.
ingress:
  enabled: false
  className: ''
  annotations: {}
  tlsSecret: ''

sandboxes:
  # Where you pushed the image that runner/Dockerfile builds. Without it there are no local
  # servers, and Sluice has no rights in the cluster.
  image: ''
  # Defaults to <namespace>-<release>-sandboxes, or <release>-sandboxes if the two are the same.
  # Keep nothing else there.
  namespace: ''
  createNamespace: true
