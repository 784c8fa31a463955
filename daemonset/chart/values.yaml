# docs/guides/install.md has the steps, and docs/guides/security.md says what each privilege buys.

image:
  # No image is published: build daemonset/Containerfile, and name your copy here.
  repository: localhost/gputally
  tag: "" # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: [] # names

# The configuration file (docs/reference/configuration.md). The chart fills in `version` and `discovery`,
# and with history.enabled `prometheus.url`.
config: {}

exporter:
  enabled: true # without it, see docs/guides/other-exporters.md
  intervalSeconds: 10
  compat: [] # dcgm, cce

  # A node gets an exporter if it matches any one of these.
  gpuNodes:
    - {key: nvidia.com/gpu.present, operator: In, values: ["true"]}
    - {key: nvidia.com/gpu.count, operator: Exists}
    - {key: feature.node.kubernetes.io/pci-10de.present, operator: In, values: ["true"]}
    - {key: feature.node.kubernetes.io/pci-0302_10de.present, operator: In, values: ["true"]}
    - {key: kubernetes.azure.com/accelerator, operator: In, values: [nvidia]}
    - {key: k8s.amazonaws.com/accelerator, operator: Exists}
  # It must also match all of these. The exporter leaves a node that stops matching.
  nodeRequirements: []
  nodeSelector: {}
  # A tainted node's cards still count, and a broken one is tainted first.
  tolerations: [{operator: Exists}]

  # Where the NVIDIA runtime is not the default one.
  runtimeClassName: ""
  # What that runtime is asked for. See "MIG in a container" in docs/guides/troubleshooting.md.
  visibleDevices: all
  # Where there is no NVIDIA runtime: the host's directory under which the driver is installed.
  # It makes the container privileged, since nothing else then opens the devices to it.
  driverDirectory: ""
  kubeletDirectory: /var/lib/kubelet
  containerLogDirectory: /var/log/containers
  # The exporter keeps NVML closed while this file exists on the host. Its folder is mounted.
  releaseFile: ""

  hostPID: true # use per container
  hostSys: true # InfiniBand and RoCE counters, which a pod's own /sys lacks
  apiAccess: true # HAMi, Volcano vGPU, KAI, xGPU and DRA
  kernelLog: false # every Xid. Makes the container privileged
  migMonitoring: false # processes and placement under MIG. Adds SYS_ADMIN
  seLinuxType: "" # spc_t where SELinux enforces, to reach the kubelet's socket and the log links

  # From docs/performance.md. There is no CPU limit: a throttled cycle is a late reading.
  resources:
    requests: {cpu: 10m, memory: 128Mi}
    limits: {memory: 256Mi}
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}
  extraArgs: []
  extraEnv: [] # each flag is also a variable, which `doctor` in the pod then sees too
  extraVolumes: []
  extraVolumeMounts: []

aggregator:
  enabled: true
  replicas: 1 # two double no figure
  intervalSeconds: 15
  pathPrefix: "" # as in /gputally, behind a proxy
  prometheusPasswordSecret: "" # with the key `password`, for config.prometheus.username

  # For up to 500 nodes. docs/performance.md has the figures for 5,000.
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 512Mi}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}
  extraArgs: []
  extraEnv: [] # each flag is also a variable, which `doctor` in the pod then sees too
  extraVolumes: []
  extraVolumeMounts: []

# A Prometheus of the release's own, with our scrape jobs and rules, which the aggregator then reads.
# To use one that you have, leave this off and set config.prometheus.url.
history:
  enabled: false
  image: {repository: prom/prometheus, tag: v3.13.0}
  retentionDays: 90 # or less, if the data would fill more than 80% of volume.sizeGi
  intervalSeconds: 30 # between scrapes, and between evaluations of the rules
  volume:
    sizeGi: 20 # docs/guides/install.md says how much you need
    storageClassName: "" # the cluster's default
    existingClaim: "" # in place of a new one. Set sizeGi to its size
  rules: "" # in place of the default ones: --set-file history.rules=alerts/rules.yaml
  # Who may reach it besides the aggregator, such as Grafana: peers, as in a NetworkPolicy's `from`.
  clients: []

  resources:
    requests: {cpu: 100m, memory: 512Mi}
    limits: {memory: 2Gi}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}
  extraArgs: []

openshift:
  enabled: false # security context constraints for both parts, and the roles to use them

# Secrets of your own, in the release's namespace. Both servers follow their rotation.
access:
  tokenSecret: "" # with the key `token`, and no line end in it
  tlsSecret: "" # with tls.crt, tls.key and ca.crt, for NAME.NAMESPACE.svc of both Services

# Each caller sees only the namespaces whose pods they may list. See docs/guides/tenants.md.
tenants:
  enabled: false # needs access.tokenSecret
  cacheSeconds: 30 # a revoked role works for at most this long
  audience: "" # if set, only tokens for this audience are taken
  proxy:
    secret: "" # a Secret with the key `secret`. Without it, no proxy's headers are believed
    userHeader: X-Forwarded-User
    groupsHeader: X-Forwarded-Groups
    userPrefix: "" # as in the API server's --oidc-username-prefix
    groupPrefix: ""

serviceMonitors:
  enabled: false
  interval: 15s
  labels: {} # those that your serviceMonitorSelector and podMonitorSelector want
  # Above 1,000 GPU nodes, use PodMonitor: a Service's Endpoints list no more addresses than that.
  exporterKind: ServiceMonitor

prometheusRule:
  enabled: false
  labels: {} # those that your ruleSelector wants
  rules: "" # in place of the default ones: --set-file prometheusRule.rules=alerts/rules.yaml

# It needs a setting on Alertmanager's side too: see docs/guides/kube-prometheus-stack.md.
alertmanagerConfig:
  enabled: false
  namespace: "" # Alertmanager's own; by default the release's
  labels: {} # those that your alertmanagerConfigSelector wants
  # gputally-page, gputally-ticket and gputally-owner, each as in an AlertmanagerConfig:
  #   gputally-page: {pagerdutyConfigs: [{routingKey: {name: pagerduty, key: key}}]}
  receivers: {}
  routes: "" # in place of the default ones: --set-file alertmanagerConfig.routes=alerts/alertmanagerconfig.yaml

dashboards:
  enabled: false
  namespace: "" # one that Grafana's sidecar watches; by default the release's
  labels: {grafana_dashboard: "1"}
  annotations: {}

networkPolicy:
  enabled: false
  # Peers, as in a NetworkPolicy's `from`. Scrapers reach both parts; clients the aggregator.
  scrapers:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
  clients: []
