configuration keys: cluster_name currency discovery discovery.namespace discovery.port_name discovery.selector
  health health.rules health.rules.*.action health.rules.*.action=none health.rules.*.action=reboot health.rules.*.action=replace
  health.rules.*.action=reset health.rules.*.action=restart_job health.rules.*.after_seconds health.rules.*.fault
  health.rules.*.fault=application health.rules.*.fault=driver health.rules.*.fault=hardware health.rules.*.fault=none
  health.rules.*.hold_seconds health.rules.*.meaning health.rules.*.verdict health.rules.*.verdict=degraded
  health.rules.*.verdict=failed health.rules.*.verdict=healthy health.withheld_after_seconds idle idle.threshold
  idle.window_seconds max_view_age_seconds monitoring monitoring.aggregator_selector monitoring.alerts
  monitoring.alerts.*.enabled monitoring.alerts.*.for_seconds monitoring.alerts.*.pools monitoring.alerts.*.pools.*.enabled
  monitoring.alerts.*.pools.*.for_seconds monitoring.alerts.*.pools.*.threshold monitoring.alerts.*.queues
  monitoring.alerts.*.queues.*.enabled monitoring.alerts.*.queues.*.for_seconds monitoring.alerts.*.queues.*.threshold
  monitoring.alerts.*.threshold monitoring.cluster_label monitoring.exporter_selector monitoring.grafana_url
  monitoring.owners monitoring.owners.namespaces monitoring.owners.queues monitoring.owners.receiver monitoring.runbook_url
  monitoring.standby_kinds peers peers.ca_file peers.console_url peers.name peers.token_file peers.url
  pools pools.business_types pools.business_types=container pools.business_types=development pools.business_types=inference
  pools.business_types=training pools.description pools.display_name pools.labels pools.lending pools.name
  pools.node_selector pools.price_per_gpu_hour pools.scheduler pools.scheduler=kai pools.scheduler=kueue
  pools.scheduler=none pools.scheduler=volcano pools.sharing pools.sharing=dedicated pools.sharing=shared
  pools.workspace prometheus prometheus.ca_file prometheus.tenant prometheus.token_file prometheus.url
  queues queues.description queues.job_types queues.name queues.scheduler queues.scheduler=kai queues.scheduler=kueue
  queues.scheduler=none queues.scheduler=volcano queues.workspace suspicion suspicion.hang_seconds suspicion.straggler_seconds
  version
