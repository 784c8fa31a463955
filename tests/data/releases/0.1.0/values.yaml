# Sets every value of the chart. Each word that starts with `promised` must reach the manifests.
image:
  repository: promised-repository
  tag: promised-tag
  pullPolicy: Never
  pullSecrets: [promised-pull-secret]
config: {cluster_name: promised-cluster}
exporter:
  intervalSeconds: 7
  compat: [dcgm, cce]
  gpuNodes: [{key: promised-gpu-node, operator: Exists}]
  nodeRequirements: [{key: promised-requirement, operator: In, values: [a]}]
  nodeSelector: {promised-exporter-node: a}
  tolerations: [{key: promised-exporter-taint, operator: Exists}]
  runtimeClassName: promised-runtime
  driverDirectory: /promised-driver
  kubeletDirectory: /promised-kubelet
  containerLogDirectory: /promised-logs
  hostPID: false
  apiAccess: false
  kernelLog: true
  migMonitoring: true
  resources: {limits: {example.com/promised-exporter-resource: 1}}
  priorityClassName: promised-exporter-priority
  podLabels: {promised-exporter-label: a}
  podAnnotations: {promised-exporter-annotation: a}
  extraArgs: [promised-exporter-argument]
  extraEnv: [{name: A, value: promised-exporter-variable}]
  extraVolumes: [{name: a, configMap: {name: promised-exporter-volume}}]
  extraVolumeMounts: [{name: a, mountPath: /promised-exporter-mount}]
aggregator:
  enabled: true
  replicas: 2
  intervalSeconds: 11
  pathPrefix: /promised-prefix
  resources: {limits: {example.com/promised-aggregator-resource: 1}}
  nodeSelector: {promised-aggregator-node: a}
  tolerations: [{key: promised-aggregator-taint, operator: Exists}]
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: promised-affinity}]
  priorityClassName: promised-aggregator-priority
  podLabels: {promised-aggregator-label: a}
  podAnnotations: {promised-aggregator-annotation: a}
  extraArgs: [promised-aggregator-argument]
  extraEnv: [{name: A, value: promised-aggregator-variable}]
  extraVolumes: [{name: a, configMap: {name: promised-aggregator-volume}}]
  extraVolumeMounts: [{name: a, mountPath: /promised-aggregator-mount}]
access: {tokenSecret: promised-token, tlsSecret: promised-tls}
serviceMonitors: {enabled: true, interval: 13s, labels: {promised-monitor-label: a}}
prometheusRule:
  enabled: true
  labels: {promised-rule-label: a}
  rules: "groups: [{name: promised-group, rules: [{record: a, expr: up}]}]"
dashboards:
  enabled: true
  namespace: promised-grafana
  labels: {promised-dashboard-label: a}
  annotations: {promised-dashboard-annotation: a}
networkPolicy:
  enabled: true
  scrapers: [{podSelector: {matchLabels: {promised-scraper: a}}}]
  clients: [{podSelector: {matchLabels: {promised-client: a}}}]
