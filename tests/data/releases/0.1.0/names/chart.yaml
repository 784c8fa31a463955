objects by default: ClusterRole/gputally-aggregator ClusterRole/gputally-exporter ClusterRoleBinding/gputally-aggregator
  ClusterRoleBinding/gputally-exporter ConfigMap/gputally-config DaemonSet/gputally-exporter Deployment/gputally-aggregator
  Service/gputally-aggregator Service/gputally-exporter ServiceAccount/gputally-aggregator ServiceAccount/gputally-exporter
objects with every value set: ClusterRole/gputally-aggregator ClusterRoleBinding/gputally-aggregator ConfigMap/gputally-config
  ConfigMap/gputally-cost-dashboard ConfigMap/gputally-fleet-dashboard ConfigMap/gputally-health-dashboard
  ConfigMap/gputally-itself-dashboard ConfigMap/gputally-node-dashboard ConfigMap/gputally-pool-dashboard
  ConfigMap/gputally-queues-dashboard ConfigMap/gputally-shared-dashboard ConfigMap/gputally-workload-dashboard
  DaemonSet/gputally-exporter Deployment/gputally-aggregator NetworkPolicy/gputally-aggregator NetworkPolicy/gputally-exporter
  PodDisruptionBudget/gputally-aggregator PrometheusRule/gputally Service/gputally-aggregator Service/gputally-exporter
  ServiceAccount/gputally-aggregator ServiceAccount/gputally-exporter ServiceMonitor/gputally-aggregator
  ServiceMonitor/gputally-exporter
presets: cce gke gpu-operator gpu-operator-client hami
values: access access.tlsSecret access.tokenSecret aggregator aggregator.affinity aggregator.enabled aggregator.extraArgs
  aggregator.extraEnv aggregator.extraVolumeMounts aggregator.extraVolumes aggregator.intervalSeconds
  aggregator.nodeSelector aggregator.pathPrefix aggregator.podAnnotations aggregator.podLabels aggregator.priorityClassName
  aggregator.replicas aggregator.resources aggregator.tolerations config dashboards dashboards.annotations
  dashboards.enabled dashboards.labels dashboards.namespace exporter exporter.apiAccess exporter.compat
  exporter.compat=cce exporter.compat=dcgm exporter.containerLogDirectory exporter.driverDirectory exporter.extraArgs
  exporter.extraEnv exporter.extraVolumeMounts exporter.extraVolumes exporter.gpuNodes exporter.gpuNodes.key
  exporter.gpuNodes.operator exporter.gpuNodes.operator=DoesNotExist exporter.gpuNodes.operator=Exists
  exporter.gpuNodes.operator=Gt exporter.gpuNodes.operator=In exporter.gpuNodes.operator=Lt exporter.gpuNodes.operator=NotIn
  exporter.gpuNodes.values exporter.hostPID exporter.intervalSeconds exporter.kernelLog exporter.kubeletDirectory
  exporter.migMonitoring exporter.nodeRequirements exporter.nodeRequirements.key exporter.nodeRequirements.operator
  exporter.nodeRequirements.operator=DoesNotExist exporter.nodeRequirements.operator=Exists exporter.nodeRequirements.operator=Gt
  exporter.nodeRequirements.operator=In exporter.nodeRequirements.operator=Lt exporter.nodeRequirements.operator=NotIn
  exporter.nodeRequirements.values exporter.nodeSelector exporter.podAnnotations exporter.podLabels exporter.priorityClassName
  exporter.resources exporter.runtimeClassName exporter.tolerations global image image.pullPolicy image.pullPolicy=Always
  image.pullPolicy=IfNotPresent image.pullPolicy=Never image.pullSecrets image.repository image.tag networkPolicy
  networkPolicy.clients networkPolicy.enabled networkPolicy.scrapers prometheusRule prometheusRule.enabled
  prometheusRule.labels prometheusRule.rules serviceMonitors serviceMonitors.enabled serviceMonitors.interval
  serviceMonitors.labels
