labels of cluster:gputally_incident_info:chosen: action cluster fault gpu node pool reason uuid verdict
labels of cluster:gputally_incident_pod_info:chosen: cluster gpu namespace node pod reason uuid workload
  workload_kind
labels of cluster:gputally_incident_workload_gpus:chosen: cluster gpu namespace node queue reason scheduler
  uuid workload workload_kind
labels of cluster:gputally_ledger:group1m: cluster
labels of cluster:gputally_namespace_busy_gpus:chosen: cluster namespace
labels of cluster:gputally_namespace_busy_gpus:sum1m: cluster namespace
labels of cluster:gputally_namespace_gpus:chosen: cluster namespace state
labels of cluster:gputally_namespace_gpus:sum1m: cluster namespace state
labels of cluster:gputally_namespace_measured_gpus:chosen: cluster namespace
labels of cluster:gputally_namespace_memory_used_bytes:chosen: cluster namespace
labels of cluster:gputally_namespace_power_watts:chosen: cluster namespace
labels of cluster:gputally_namespace_power_watts:sum1m: cluster namespace
labels of cluster:gputally_node_advertised_gpus:chosen: cluster node
labels of cluster:gputally_node_allocatable_gpus:chosen: cluster node
labels of cluster:gputally_node_exporter_up:chosen: cluster node
labels of cluster:gputally_node_info:chosen: cluster node pool
labels of cluster:gputally_node_physical_gpus:chosen: cluster node
labels of cluster:gputally_node_withheld_gpus:chosen: cluster node
labels of cluster:gputally_pod_info:chosen: cluster namespace pod workload workload_kind
labels of cluster:gputally_pod_queue_info:chosen: cluster namespace pod queue scheduler
labels of cluster:gputally_pool_allocated_gpus:chosen: cluster pool
labels of cluster:gputally_pool_busy_gpus:chosen: cluster pool
labels of cluster:gputally_pool_condition:chosen: cluster condition pool
labels of cluster:gputally_pool_cpu_allocated_cores:chosen: cluster pool
labels of cluster:gputally_pool_cpu_cores:chosen: cluster pool
labels of cluster:gputally_pool_gpu_memory_allocated_bytes:chosen: cluster pool
labels of cluster:gputally_pool_gpu_memory_bytes:chosen: cluster pool
labels of cluster:gputally_pool_gpus:chosen: cluster model pool state
labels of cluster:gputally_pool_gpus:sum1m: cluster pool state
labels of cluster:gputally_pool_host_memory_allocated_bytes:chosen: cluster pool
labels of cluster:gputally_pool_host_memory_bytes:chosen: cluster pool
labels of cluster:gputally_pool_info:chosen: cluster display_name pool scheduler
labels of cluster:gputally_pool_largest_fit_gpus:chosen: cluster pool
labels of cluster:gputally_pool_measured_gpus:chosen: cluster pool
labels of cluster:gputally_pool_memory_used_bytes:chosen: cluster pool
labels of cluster:gputally_pool_nodes:chosen: cluster pool
labels of cluster:gputally_pool_power_watts:chosen: cluster pool
labels of cluster:gputally_pool_power_watts:sum1m: cluster pool
labels of cluster:gputally_pool_status:chosen: cluster pool status
labels of cluster:gputally_pool_waiting_gpus:chosen: cluster pool
labels of cluster:gputally_pool_waiting_workloads:chosen: cluster pool
labels of cluster:gputally_queue_borrowed_gpus:chosen: cluster flavor queue scheduler
labels of cluster:gputally_queue_bound_nodes:chosen: cluster queue scheduler
labels of cluster:gputally_queue_busy_gpus:chosen: cluster flavor queue scheduler
labels of cluster:gputally_queue_deserved_gpus:chosen: cluster estimated queue scheduler
labels of cluster:gputally_queue_gpus:chosen: cluster flavor queue scheduler state
labels of cluster:gputally_queue_gpus:sum1m: cluster queue scheduler state
labels of cluster:gputally_queue_guaranteed_gpus:chosen: cluster flavor queue scheduler
labels of cluster:gputally_queue_info:chosen: cluster cohort queue scheduler
labels of cluster:gputally_queue_lent_gpus:chosen: cluster flavor queue scheduler
labels of cluster:gputally_queue_limit_gpus:chosen: cluster flavor queue scheduler
labels of cluster:gputally_queue_measured_gpus:chosen: cluster flavor queue scheduler
labels of cluster:gputally_queue_memory_used_bytes:chosen: cluster flavor queue scheduler
labels of cluster:gputally_queue_oldest_wait_seconds:chosen: cluster queue scheduler
labels of cluster:gputally_queue_open:chosen: cluster queue scheduler
labels of cluster:gputally_queue_pending_workloads:chosen: cluster queue scheduler
labels of cluster:gputally_queue_podless_workloads:chosen: cluster queue scheduler
labels of cluster:gputally_queue_pool_info:chosen: cluster pool queue scheduler
labels of cluster:gputally_queue_power_watts:chosen: cluster flavor queue scheduler
labels of cluster:gputally_queue_unplaced_gpus:chosen: cluster queue scheduler
labels of cluster:gputally_queue_waiting_gpus:chosen: cluster queue reason scheduler
labels of cluster:gputally_queue_waiting_workloads:chosen: cluster queue reason scheduler
labels of cluster:gputally_workload_blocked:chosen: cluster namespace queue reason scheduler workload
  workload_kind
labels of cluster:gputally_workload_blocking_idle_gpus:chosen: cluster namespace workload workload_kind
labels of cluster:gputally_workload_busy_gpus:chosen: cluster namespace workload workload_kind
labels of cluster:gputally_workload_gpus:chosen: cluster namespace state workload workload_kind
labels of cluster:gputally_workload_measured_gpus:chosen: cluster namespace workload workload_kind
labels of cluster:gputally_workload_memory_used_bytes:chosen: cluster namespace workload workload_kind
labels of cluster:gputally_workload_power_watts:chosen: cluster namespace workload workload_kind
labels of cluster:gputally_workload_queue:group: cluster namespace queue scheduler workload workload_kind
labels of cluster:gputally_workload_unplaced_pods:chosen: cluster namespace queue scheduler workload workload_kind
labels of instance:gputally_ledger_since_timestamp_seconds:oldest: cluster instance job
labels of node:gputally_node_info:kept: cluster node pool
labels of pod:gputally_pod_info:kept: cluster namespace pod queue scheduler workload workload_kind
labels of workload:gputally_pod_queue_info:first: cluster namespace queue scheduler workload workload_kind
