alert GputallyAdmittedButUnplaced: audience severity
alert GputallyAggregatorMissing: audience severity
alert GputallyAggregatorStale: audience severity
alert GputallyAllocatedIdle: audience severity
alert GputallyApplicationXid: audience severity
alert GputallyContainedECC: audience severity
alert GputallyDriverUnresponsive: audience severity
alert GputallyExporterMissing: audience severity
alert GputallyFabricUnhealthy: audience severity
alert GputallyGPUDegraded: audience severity
alert GputallyGPULost: audience severity
alert GputallyGPUNeedsReplacement: audience severity
alert GputallyGPUNeedsReset: audience severity
alert GputallyGPUWithheld: audience severity
alert GputallyGuaranteesExceedCapacity: audience severity
alert GputallyIdleWhileOthersWait: audience severity
alert GputallyLabelsRenamed: audience severity
alert GputallyLicenseExpiring: audience severity
alert GputallyLinkDegraded: audience severity
alert GputallyPoolNotReady: audience severity
alert GputallyPreemptionChurn: audience severity
alert GputallyQueueBelowGuarantee: audience severity
alert GputallyRemapPending: audience severity
alert GputallySourceDown: audience severity
alert GputallyStarvedWithFreeGPUs: audience severity
alert GputallySuspectedHang: audience severity
alert GputallySuspectedStraggler: audience severity
alert GputallyTelemetryStale: audience severity
alert GputallyThrottled: audience severity
alert GputallyUnallocatedUse: audience severity
alert GputallyUnlicensed: audience severity
alert GputallyVGPUNearMemoryLimit: audience severity
alert GputallyWorkloadCannotRun: audience severity
files: alerts/alertmanager.yaml alerts/prometheusrule.yaml alerts/rules.yaml alerts/runbooks/GputallyAdmittedButUnplaced.md
  alerts/runbooks/GputallyAggregatorMissing.md alerts/runbooks/GputallyAggregatorStale.md alerts/runbooks/GputallyAllocatedIdle.md
  alerts/runbooks/GputallyApplicationXid.md alerts/runbooks/GputallyContainedECC.md alerts/runbooks/GputallyDriverUnresponsive.md
  alerts/runbooks/GputallyExporterMissing.md alerts/runbooks/GputallyFabricUnhealthy.md alerts/runbooks/GputallyGPUDegraded.md
  alerts/runbooks/GputallyGPULost.md alerts/runbooks/GputallyGPUNeedsReplacement.md alerts/runbooks/GputallyGPUNeedsReset.md
  alerts/runbooks/GputallyGPUWithheld.md alerts/runbooks/GputallyGuaranteesExceedCapacity.md alerts/runbooks/GputallyIdleWhileOthersWait.md
  alerts/runbooks/GputallyLabelsRenamed.md alerts/runbooks/GputallyLicenseExpiring.md alerts/runbooks/GputallyLinkDegraded.md
  alerts/runbooks/GputallyPoolNotReady.md alerts/runbooks/GputallyPreemptionChurn.md alerts/runbooks/GputallyQueueBelowGuarantee.md
  alerts/runbooks/GputallyRemapPending.md alerts/runbooks/GputallySourceDown.md alerts/runbooks/GputallyStarvedWithFreeGPUs.md
  alerts/runbooks/GputallySuspectedHang.md alerts/runbooks/GputallySuspectedStraggler.md alerts/runbooks/GputallyTelemetryStale.md
  alerts/runbooks/GputallyThrottled.md alerts/runbooks/GputallyUnallocatedUse.md alerts/runbooks/GputallyUnlicensed.md
  alerts/runbooks/GputallyVGPUNearMemoryLimit.md alerts/runbooks/GputallyWorkloadCannotRun.md dashboards/configmaps/gputally-cost.yaml
  dashboards/configmaps/gputally-fleet.yaml dashboards/configmaps/gputally-health.yaml dashboards/configmaps/gputally-itself.yaml
  dashboards/configmaps/gputally-node.yaml dashboards/configmaps/gputally-pool.yaml dashboards/configmaps/gputally-queues.yaml
  dashboards/configmaps/gputally-shared.yaml dashboards/configmaps/gputally-workload.yaml dashboards/gputally-cost.json
  dashboards/gputally-fleet.json dashboards/gputally-health.json dashboards/gputally-itself.json dashboards/gputally-node.json
  dashboards/gputally-pool.json dashboards/gputally-queues.json dashboards/gputally-shared.json dashboards/gputally-workload.json
recording rules: cluster:gputally_build_info:count cluster:gputally_container_memory_limit_used:node_max
  cluster:gputally_container_unmeasured:sum cluster:gputally_cycle_duration_seconds:avg cluster:gputally_cycle_duration_seconds:max
  cluster:gputally_gpu_health_status:pool_sum cluster:gputally_gpu_recent_xid:pool_count cluster:gputally_gpu_shared:node_count
  cluster:gputally_gpu_temperature_celsius:pool_max cluster:gputally_gpu_throttled:pool_sum cluster:gputally_incident_info:chosen
  cluster:gputally_incident_pod_info:chosen cluster:gputally_incident_workload_gpus:chosen cluster:gputally_ledger:group1m
  cluster:gputally_namespace_allocated_cost_per_hour:chosen cluster:gputally_namespace_allocated_cost_per_hour:sum1m
  cluster:gputally_namespace_busy_gpus:chosen cluster:gputally_namespace_busy_gpus:sum1m cluster:gputally_namespace_gpus:chosen
  cluster:gputally_namespace_gpus:sum1m cluster:gputally_namespace_measured_gpus:chosen cluster:gputally_namespace_memory_used_bytes:chosen
  cluster:gputally_namespace_power_watts:chosen cluster:gputally_namespace_power_watts:sum1m cluster:gputally_namespace_priced_gpus:chosen
  cluster:gputally_namespace_priced_gpus:sum1m cluster:gputally_node_advertised_gpus:chosen cluster:gputally_node_allocatable_gpus:chosen
  cluster:gputally_node_exporter_up:chosen cluster:gputally_node_info:chosen cluster:gputally_node_physical_gpus:chosen
  cluster:gputally_node_withheld_gpus:chosen cluster:gputally_nvswitch_sxid_last_timestamp_seconds:max
  cluster:gputally_pod_info:chosen cluster:gputally_pod_queue_info:chosen cluster:gputally_pool_allocated_cost_per_hour:chosen
  cluster:gputally_pool_allocated_gpus:chosen cluster:gputally_pool_busy_gpus:chosen cluster:gputally_pool_condition:chosen
  cluster:gputally_pool_cost_per_hour:chosen cluster:gputally_pool_cost_per_hour:sum1m cluster:gputally_pool_cpu_allocated_cores:chosen
  cluster:gputally_pool_cpu_cores:chosen cluster:gputally_pool_gpu_memory_allocated_bytes:chosen cluster:gputally_pool_gpu_memory_bytes:chosen
  cluster:gputally_pool_gpu_price:chosen cluster:gputally_pool_gpus:chosen cluster:gputally_pool_gpus:sum1m
  cluster:gputally_pool_host_memory_allocated_bytes:chosen cluster:gputally_pool_host_memory_bytes:chosen
  cluster:gputally_pool_info:chosen cluster:gputally_pool_largest_fit_gpus:chosen cluster:gputally_pool_measured_gpus:chosen
  cluster:gputally_pool_memory_used_bytes:chosen cluster:gputally_pool_nodes:chosen cluster:gputally_pool_power_watts:chosen
  cluster:gputally_pool_power_watts:sum1m cluster:gputally_pool_priced_gpus:chosen cluster:gputally_pool_status:chosen
  cluster:gputally_pool_waiting_gpus:chosen cluster:gputally_pool_waiting_workloads:chosen cluster:gputally_queue_allocated_cost_per_hour:chosen
  cluster:gputally_queue_allocated_cost_per_hour:sum1m cluster:gputally_queue_borrowed_gpus:chosen cluster:gputally_queue_bound_nodes:chosen
  cluster:gputally_queue_busy_gpus:chosen cluster:gputally_queue_deserved_gpus:chosen cluster:gputally_queue_evictions:increase1h
  cluster:gputally_queue_gpus:chosen cluster:gputally_queue_gpus:sum1m cluster:gputally_queue_guaranteed_gpus:chosen
  cluster:gputally_queue_info:chosen cluster:gputally_queue_lent_gpus:chosen cluster:gputally_queue_limit_gpus:chosen
  cluster:gputally_queue_measured_gpus:chosen cluster:gputally_queue_memory_used_bytes:chosen cluster:gputally_queue_oldest_wait_seconds:chosen
  cluster:gputally_queue_open:chosen cluster:gputally_queue_pending_workloads:chosen cluster:gputally_queue_podless_workloads:chosen
  cluster:gputally_queue_pool_info:chosen cluster:gputally_queue_power_watts:chosen cluster:gputally_queue_priced_gpus:chosen
  cluster:gputally_queue_priced_gpus:sum1m cluster:gputally_queue_unplaced_gpus:chosen cluster:gputally_queue_waiting_gpus:chosen
  cluster:gputally_queue_waiting_workloads:chosen cluster:gputally_simulated:max cluster:gputally_snapshot_age_seconds:max
  cluster:gputally_source_down:node_count cluster:gputally_source_up:count cluster:gputally_source_up:sum
  cluster:gputally_unresolved_allocations:sum cluster:gputally_workload_allocated_cost_per_hour:chosen
  cluster:gputally_workload_blocked:chosen cluster:gputally_workload_blocking_idle_gpus:chosen cluster:gputally_workload_busy_gpus:chosen
  cluster:gputally_workload_gpus:chosen cluster:gputally_workload_measured_gpus:chosen cluster:gputally_workload_memory_used_bytes:chosen
  cluster:gputally_workload_power_watts:chosen cluster:gputally_workload_priced_gpus:chosen cluster:gputally_workload_queue:group
  cluster:gputally_workload_suspected_hang:chosen cluster:gputally_workload_suspected_straggler:chosen
  cluster:gputally_workload_unplaced_pods:chosen gpu:gputally_container_allocated_gpus:owners gpu:gputally_container_fault_timestamp_seconds:owners
  gpu:gputally_gpu_finding_info:max instance:gputally_ledger_since_timestamp_seconds:oldest node:gputally_node_info:kept
  pod:gputally_pod_info:kept workload:gputally_pod_queue_info:first
variables of the dashboard with UID gputally-cost: cluster datasource namespace
variables of the dashboard with UID gputally-fleet: cluster datasource pool
variables of the dashboard with UID gputally-health: cluster datasource node pool
variables of the dashboard with UID gputally-itself: cluster datasource instance job
variables of the dashboard with UID gputally-node: cluster datasource gpu node
variables of the dashboard with UID gputally-pool: cluster datasource pool
variables of the dashboard with UID gputally-queues: cluster datasource queue scheduler
variables of the dashboard with UID gputally-shared: cluster datasource node
variables of the dashboard with UID gputally-workload: cluster datasource namespace node pod workload
  workload_kind
