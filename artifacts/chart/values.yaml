# What Prism writes: observe (nothing), assist (what Karmada leaves undone) or full (all bindings and Works).
mode: observe
# The jobs that assist does. Empty means all. Without "claims", Prism gets no right to patch templates.
jobs: []
# The Events to emit: actions, findings, karmada. Empty means actions, and findings too with the dashboard.
events: []
admission:
  # What happens to a risky change of a policy or override: "off", warn or deny.
  mode: "off"
  # With deny, the most objects that a change may remove from clusters without a confirming annotation.
  maxRemovals: 10
history:
  # How long an entry is kept.
  maxDays: 30
  # The most that the history takes in Karmada's etcd, up to 48. With 0, none is kept.
  maxMiB: 16
rolloutStatus:
  # Have Karmada carry members' rollout status to Deployments, StatefulSets, DaemonSets and Jobs, so that Helm, Flux,
  # Argo CD and kubectl read it rightly. It changes the status that Karmada writes. A kind that you interpret is skipped.
  enabled: false
# More flags for the server.
extraArgs: []

image:
  repository: ghcr.io/karmada-prism/prism
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

karmada:
  # The Deployment of Karmada's controller manager. Empty means the only one in the release's namespace.
  controllerManager: ""
  # A Secret in the release's namespace with an administrator's kubeconfig of the Karmada API server. Only the hooks
  # and the maintainer mount it. Empty means the controller manager's.
  kubeconfigSecret: ""
  # Its key. Empty means "kubeconfig" if the Secret's name ends so, and otherwise "karmada.config".
  kubeconfigKey: ""
  # Give Prism the controller manager's gates, skips, controllers and eviction flags, as they are now.
  copyFlags: true
  # Gates that are added to those, or replace them, such as {PropagateDeps: true}.
  featureGates: {}

certificate:
  # self (Prism is its own authority), cert-manager, or secret.
  source: self
  # For secret: a Secret with tls.crt, tls.key and ca.crt, for the name karmada-prism.karmada-system.svc.
  secretName: ""
  # For cert-manager: an issuer that fills in ca.crt. Empty means an authority of the release's own.
  issuerRef: {}

# The gateway that adds Prism's page to the Karmada dashboard.
dashboard:
  enabled: false
  # The dashboard's URL. Empty means the Service karmada-dashboard-web in the release's namespace.
  upstream: ""
  resources:
    requests: {cpu: 10m, memory: 64Mi}

# These two need the Prometheus operator's CRDs. Their labels are for your Prometheus's selectors.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
alertRules:
  enabled: false
  labels: {}

replicas: 2
disruptionBudget:
  enabled: true
  maxUnavailable: 1
resources:
  requests: {cpu: 100m, memory: 256Mi}

# The pod that keeps Prism's tokens, its roles and a supplied authority current, and the hooks' pods.
registration:
  # How long a new APIService may take to answer before it is deleted again.
  answerTimeout: 1m
  resources:
    requests: {cpu: 10m, memory: 64Mi}

# The name of the objects in the host cluster. Change it if one namespace holds several Karmadas.
name: karmada-prism
# The host's cluster domain. Empty leaves it to the DNS search path of the Karmada API server.
clusterDomain: ""

# These apply to every pod.
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
