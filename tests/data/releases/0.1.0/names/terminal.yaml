doctor node -o json: checks checks.detail checks.fix checks.name checks.status missing_metrics missing_metrics.cards
  missing_metrics.metrics missing_metrics.reason missing_metrics.why simulated subject version
idle -o csv: allocated_gpus cost cost_per_hour currency idle_for idle_gpus idle_seconds kind workload
  would_start
idle -o json: allocated_gpus at_least cost cost_per_hour currency idle_gpus idle_seconds kind name namespace
  pools queues queues.name queues.scheduler would_start would_start.kind would_start.name would_start.namespace
  would_start_count
pools -o csv: active_gpus allocated_gpus busy_gpus display_name free_gpus gpus idle_gpus largest_fit_gpus
  measured_gpus name nodes scheduler status stranded_gpus unavailable_gpus unhealthy_gpus unmeasured_gpus
  waiting_gpus waiting_workloads
pools -o json: allocated_cost_per_hour allocated_gpus business_types busy_gpus compute_modes conditions
  conditions.changed_at conditions.message conditions.name conditions.ok conditions.or_earlier configured
  cpu_cores cpu_cores.allocated cpu_cores.total description display_name flavors gpu_memory_bytes gpu_memory_bytes.allocated
  gpu_memory_bytes.total gpus labels largest_fit_gpus lending measured_gpus memory_bytes memory_bytes.allocated
  memory_bytes.total memory_used_bytes models models.A100-SXM4-80GB models.A100-SXM4-80GB.active models.A100-SXM4-80GB.free
  models.A100-SXM4-80GB.idle models.A100-SXM4-80GB.stranded models.A100-SXM4-80GB.unavailable models.A100-SXM4-80GB.unhealthy
  models.A100-SXM4-80GB.unmeasured models.H100-80GB-HBM3 models.H100-80GB-HBM3.active models.H100-80GB-HBM3.free
  models.H100-80GB-HBM3.idle models.H100-80GB-HBM3.stranded models.H100-80GB-HBM3.unavailable models.H100-80GB-HBM3.unhealthy
  models.H100-80GB-HBM3.unmeasured models.L40S models.L40S.active models.L40S.free models.L40S.idle models.L40S.stranded
  models.L40S.unavailable models.L40S.unhealthy models.L40S.unmeasured models.Tesla-T4 models.Tesla-T4.active
  models.Tesla-T4.free models.Tesla-T4.idle models.Tesla-T4.stranded models.Tesla-T4.unavailable models.Tesla-T4.unhealthy
  models.Tesla-T4.unmeasured name node_names nodes power_watts price_per_gpu_hour priced_gpus queues queues.name
  queues.scheduler scheduler sharing states states.active states.free states.idle states.stranded states.unavailable
  states.unhealthy states.unmeasured status waiting_gpus waiting_workloads workspace
queues -o csv: active_gpus allocated_gpus borrowed_gpus busy_gpus display_name guaranteed_gpus idle_gpus
  lent_gpus limit_gpus measured_gpus name oldest_wait_seconds pending_workloads scheduler state unhealthy_gpus
  unmeasured_gpus unplaced_gpus waiting_gpus waiting_workloads
queues -o json: allocated_cost_per_hour allocated_gpus borrowed_gpus bound_node_names bound_nodes busy_gpus
  cohort cohort_path description deserved_gpus deserved_is_estimate display_name evictions flavors flavors.allocated_cost_per_hour
  flavors.allocated_gpus flavors.borrowed_gpus flavors.borrowing_limit_gpus flavors.bound_nodes flavors.busy_gpus
  flavors.guaranteed_gpus flavors.lendable_gpus flavors.lent_gpus flavors.limit_gpus flavors.measured_gpus
  flavors.memory_used_bytes flavors.name flavors.node_selector flavors.power_watts flavors.priced_gpus
  flavors.states flavors.states.active flavors.states.idle flavors.states.unhealthy flavors.states.unmeasured
  guaranteed_gpus has_children job_types labels lent_gpus limit_gpus line line.gpus line.kind line.name
  line.namespace line.pending line.placed_pods line.position line.priority line.reason line.seconds line.unplaced_pods
  local_queues measured_gpus memory_used_bytes name node_groups oldest_wait_seconds open parent pending_workloads
  podless_workloads pools power_watts priced_gpus priority scheduler state states states.active states.idle
  states.unhealthy states.unmeasured strategy uid unplaced_gpus waiting waiting.gpus waiting.reason waiting.workloads
  waiting_gpus waiting_workloads weight workspace
top --once -o csv: active_gpus certain free_gpus gpu idle_gpus memory_total_bytes memory_used_bytes model
  node pids pods pool power_watts stranded_gpus temperature_celsius unavailable_gpus unhealthy_gpus unmeasured_gpus
  utilization uuid verdict
top --once -o json: certain findings findings.action findings.fault findings.holder findings.message findings.reason
  findings.since findings.verdict gpu holders holders.allocated_gpus holders.at_least holders.idle_seconds
  holders.memory_used_bytes holders.namespace holders.pod holders.utilization holders.workload memory_total_bytes
  memory_used_bytes model node pool power_watts processes slices slices.activity slices.gpu_instance slices.memory_total_bytes
  slices.memory_used_bytes slices.profile states states.active states.free states.idle states.stranded
  states.unavailable states.unhealthy states.unmeasured temperature_celsius utilization uuid verdict
why research/evaluate -o json: also causes causes.message causes.numbers causes.numbers.available causes.numbers.most_on_one_node
  causes.numbers.needed causes.reason causes.remedy causes.resource kind message name namespace numbers
  numbers.available numbers.most_on_one_node numbers.needed position priority queue queue_length reason
  remedy resource scheduler scheduler_message unevaluated use_measured waiting_gpus waiting_seconds
