# Written by `gputally generate alerts`. Change its configuration file, not this one.
groups:
- name: gputally.records
  rules:
  - record: rule_group:gputally_pool_allocated_gpus:sum
    expr: |-
      sum by (cluster) (max by (cluster, pool) (gputally_pool_allocated_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75)))))
      or
      0 * group by (cluster) (gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})
    labels:
      gputally_rule_group: gputally.records
  - record: instance:gputally_ledger_since_timestamp_seconds:oldest
    expr: bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75)))
  - record: cluster:gputally_pool_gpus:chosen
    expr: max by (cluster, pool, model, state) (gputally_pool_gpus{job="gputally-aggregator"} and on (cluster, instance) instance:gputally_ledger_since_timestamp_seconds:oldest)
  - record: cluster:gputally_pool_allocated_gpus:chosen
    expr: max by (cluster, pool) (gputally_pool_allocated_gpus{job="gputally-aggregator"} and on (cluster, instance) instance:gputally_ledger_since_timestamp_seconds:oldest)
  - record: cluster:gputally_pool_nodes:chosen
    expr: max by (cluster, pool) (gputally_pool_nodes{job="gputally-aggregator"} and on (cluster, instance) instance:gputally_ledger_since_timestamp_seconds:oldest)
  - record: cluster:gputally_pool_gpu_price:chosen
    expr: max by (cluster, pool) (gputally_pool_gpu_price{job="gputally-aggregator"} and on (cluster, instance) instance:gputally_ledger_since_timestamp_seconds:oldest)
  - record: cluster:gputally_pool_cost_per_hour:chosen
    expr: max by (cluster, pool) (gputally_pool_cost_per_hour{job="gputally-aggregator"} and on (cluster, instance) instance:gputally_ledger_since_timestamp_seconds:oldest)
  - record: cluster:gputally_pool_busy_gpus:chosen
    expr: max by (cluster, pool) (gputally_pool_busy_gpus{job="gputally-aggregator"} and on (cluster, instance) instance:gputally_ledger_since_timestamp_seconds:oldest)
  - record: cluster:gputally_pool_measured_gpus:chosen
    expr: max by (cluster, pool) (gputally_pool_measured_gpus{job="gputally-aggregator"} and on (cluster, instance) instance:gputally_ledger_since_timestamp_seconds:oldest)
  - record: cluster:gputally_pool_memory_used_bytes:chosen
    expr: max by (cluster, pool) (gputally_pool_memory_used_bytes{job="gputally-aggregator"} and on (cluster, instance) instance:gputally_ledger_since_timestamp_seconds:oldest)
  - record: cluster:gputally_pool_power_watts:chosen
    expr: max by (cluster, pool) (gputally_pool_power_watts{job="gputally-aggregator"} and on (cluster, instance) instance:gputally_ledger_since_timestamp_seconds:oldest)
  - record: cluster:gputally_pool_allocated_cost_per_hour:chosen
    expr: max by (cluster, pool) (gputally_pool_allocated_cost_per_hour{job="gputally-aggregator"} and on (cluster, instance) instance:gputally_ledger_since_timestamp_seconds:oldest)
  - record: cluster:gputally_pool_priced_gpus:chosen
    expr: max by (cluster, pool) (gputally_pool_priced_gpus{job="gputally-aggregator"} and on (cluster, instance) instance:gputally_ledger_since_timestamp_seconds:oldest)
  - record: cluster:gputally_pool_waiting_gpus:chosen
    expr: max by (cluster, pool) (gputally_pool_waiting_gpus{job="gputally-aggregator"} and on (cluster, instance) instance:gputally_ledger_since_timestamp_seconds:oldest)
  - record: cluster:gputally_pool_status:chosen
    expr: max by (cluster, pool, status) (gputally_pool_status{job="gputally-aggregator"} and on (cluster, instance) instance:gputally_ledger_since_timestamp_seconds:oldest)
  - record: cluster:gputally_pool_condition:chosen
    expr: max by (cluster, pool, condition) (gputally_pool_condition{job="gputally-aggregator"} and on (cluster, instance) instance:gputally_ledger_since_timestamp_seconds:oldest)
- name: gputally.records.queues
  rules:
  - record: rule_group:gputally_pool_allocated_gpus:sum
    expr: |-
      sum by (cluster) (max by (cluster, pool) (gputally_pool_allocated_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75)))))
      or
      0 * group by (cluster) (gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})
    labels:
      gputally_rule_group: gputally.records.queues
  - record: cluster:gputally_queue_info:chosen
    expr: max by (cluster, scheduler, queue, parent, cohort) (gputally_queue_info{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_pool_info:chosen
    expr: max by (cluster, scheduler, queue, pool) (gputally_queue_pool_info{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_gpus:chosen
    expr: max by (cluster, scheduler, queue, flavor, state) (gputally_queue_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_guaranteed_gpus:chosen
    expr: max by (cluster, scheduler, queue, flavor) (gputally_queue_guaranteed_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_limit_gpus:chosen
    expr: max by (cluster, scheduler, queue, flavor) (gputally_queue_limit_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_borrowed_gpus:chosen
    expr: max by (cluster, scheduler, queue, flavor) (gputally_queue_borrowed_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_lent_gpus:chosen
    expr: max by (cluster, scheduler, queue, flavor) (gputally_queue_lent_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_busy_gpus:chosen
    expr: max by (cluster, scheduler, queue, flavor) (gputally_queue_busy_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_measured_gpus:chosen
    expr: max by (cluster, scheduler, queue, flavor) (gputally_queue_measured_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_memory_used_bytes:chosen
    expr: max by (cluster, scheduler, queue, flavor) (gputally_queue_memory_used_bytes{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_power_watts:chosen
    expr: max by (cluster, scheduler, queue, flavor) (gputally_queue_power_watts{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_allocated_cost_per_hour:chosen
    expr: max by (cluster, scheduler, queue, flavor) (gputally_queue_allocated_cost_per_hour{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_priced_gpus:chosen
    expr: max by (cluster, scheduler, queue, flavor) (gputally_queue_priced_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_waiting_workloads:chosen
    expr: max by (cluster, scheduler, queue, reason) (gputally_queue_waiting_workloads{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_waiting_gpus:chosen
    expr: max by (cluster, scheduler, queue, reason) (gputally_queue_waiting_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_evictions:increase1h
    expr: max by (cluster, scheduler, queue, reason) (sum by (cluster, instance, scheduler, queue, reason) (sum_over_time(((gputally_queue_evictions_total{job="gputally-aggregator"} - last_over_time(gputally_queue_evictions_total{job="gputally-aggregator"}[5m] offset 1m) >= 0) or (0 + gputally_queue_evictions_total{job="gputally-aggregator"} and on (cluster, instance, scheduler, queue) gputally_queue_info{job="gputally-aggregator"} offset 1m))[1h:1m]) or 0 * gputally_queue_evictions_total{job="gputally-aggregator"})) and on (cluster, scheduler, queue) cluster:gputally_queue_info:chosen
- name: gputally.records.workloads
  rules:
  - record: rule_group:gputally_pool_allocated_gpus:sum
    expr: |-
      sum by (cluster) (max by (cluster, pool) (gputally_pool_allocated_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75)))))
      or
      0 * group by (cluster) (gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})
    labels:
      gputally_rule_group: gputally.records.workloads
  - record: cluster:gputally_namespace_gpus:chosen
    expr: max by (cluster, namespace, state) (gputally_namespace_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_namespace_busy_gpus:chosen
    expr: max by (cluster, namespace) (gputally_namespace_busy_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_namespace_measured_gpus:chosen
    expr: max by (cluster, namespace) (gputally_namespace_measured_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_namespace_memory_used_bytes:chosen
    expr: max by (cluster, namespace) (gputally_namespace_memory_used_bytes{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_namespace_power_watts:chosen
    expr: max by (cluster, namespace) (gputally_namespace_power_watts{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_namespace_allocated_cost_per_hour:chosen
    expr: max by (cluster, namespace) (gputally_namespace_allocated_cost_per_hour{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_namespace_priced_gpus:chosen
    expr: max by (cluster, namespace) (gputally_namespace_priced_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_gpus:chosen
    expr: max by (cluster, namespace, workload, workload_kind, state) (gputally_workload_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_busy_gpus:chosen
    expr: max by (cluster, namespace, workload, workload_kind) (gputally_workload_busy_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_measured_gpus:chosen
    expr: max by (cluster, namespace, workload, workload_kind) (gputally_workload_measured_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_memory_used_bytes:chosen
    expr: max by (cluster, namespace, workload, workload_kind) (gputally_workload_memory_used_bytes{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_power_watts:chosen
    expr: max by (cluster, namespace, workload, workload_kind) (gputally_workload_power_watts{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_allocated_cost_per_hour:chosen
    expr: max by (cluster, namespace, workload, workload_kind) (gputally_workload_allocated_cost_per_hour{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_priced_gpus:chosen
    expr: max by (cluster, namespace, workload, workload_kind) (gputally_workload_priced_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_pod_info:chosen
    expr: max by (cluster, namespace, pod, workload, workload_kind) (gputally_pod_info{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_pod_queue_info:chosen
    expr: max by (cluster, namespace, pod, scheduler, queue) (gputally_pod_queue_info{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_waiting_since_timestamp_seconds:chosen
    expr: max by (cluster, namespace, workload, workload_kind, workload_uid, scheduler, queue, reason, certain) (gputally_workload_waiting_since_timestamp_seconds{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_node_gpus:chosen
    expr: max by (cluster, namespace, workload, workload_kind, workload_uid, node, pool, model, cards) (gputally_workload_node_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
- name: gputally.records.usage
  rules:
  - record: rule_group:gputally_pool_allocated_gpus:sum
    expr: |-
      sum by (cluster) (max by (cluster, pool) (gputally_pool_allocated_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75)))))
      or
      0 * group by (cluster) (gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})
    labels:
      gputally_rule_group: gputally.records.usage
  - record: cluster:gputally_pool_gpus:with_usage
    expr: max by (cluster, pool, model, state) (gputally_pool_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_pool_allocated_gpus:with_usage
    expr: max by (cluster, pool) (gputally_pool_allocated_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_pool_cost_per_hour:with_usage
    expr: max by (cluster, pool) (gputally_pool_cost_per_hour{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_pool_allocated_cost_per_hour:with_usage
    expr: max by (cluster, pool) (gputally_pool_allocated_cost_per_hour{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_usage_gpus:chosen
    expr: max by (cluster, namespace, scheduler, queue, pool, model, attribution, state) (gputally_usage_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_usage_busy_gpus:chosen
    expr: max by (cluster, namespace, scheduler, queue, pool, model, attribution) (gputally_usage_busy_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_usage_measured_gpus:chosen
    expr: max by (cluster, namespace, scheduler, queue, pool, model, attribution) (gputally_usage_measured_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_usage_power_watts:chosen
    expr: max by (cluster, namespace, scheduler, queue, pool, model, attribution) (gputally_usage_power_watts{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_usage_allocated_cost_per_hour:chosen
    expr: max by (cluster, namespace, scheduler, queue, pool, model, attribution) (gputally_usage_allocated_cost_per_hour{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_usage_priced_gpus:chosen
    expr: max by (cluster, namespace, scheduler, queue, pool, model, attribution) (gputally_usage_priced_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_usage_idle_cost_per_hour:chosen
    expr: max by (cluster, namespace, scheduler, queue, pool, model, attribution) (gputally_usage_idle_cost_per_hour{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_usage_gpus:chosen
    expr: max by (cluster, namespace, scheduler, queue, pool, model, attribution, workload, workload_kind, state) (gputally_workload_usage_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_usage_allocated_cost_per_hour:chosen
    expr: max by (cluster, namespace, scheduler, queue, pool, model, attribution, workload, workload_kind) (gputally_workload_usage_allocated_cost_per_hour{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_usage_priced_gpus:chosen
    expr: max by (cluster, namespace, scheduler, queue, pool, model, attribution, workload, workload_kind) (gputally_workload_usage_priced_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_dimension_info:chosen
    expr: max by (cluster, dimension) (gputally_dimension_info{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
- name: gputally.records.pools
  rules:
  - record: cluster:gputally_pool_info:chosen
    expr: max by (cluster, pool, display_name, scheduler, workspace, sharing) (gputally_pool_info{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_pool_scheduler_info:chosen
    expr: max by (cluster, pool, scheduler) (gputally_pool_scheduler_info{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_pool_domain_gpus:chosen
    expr: max by (cluster, pool, domain_kind, domain, state) (gputally_pool_domain_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_pool_largest_fit_gpus:chosen
    expr: max by (cluster, pool) (gputally_pool_largest_fit_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_pool_cpu_cores:chosen
    expr: max by (cluster, pool) (gputally_pool_cpu_cores{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_pool_cpu_allocated_cores:chosen
    expr: max by (cluster, pool) (gputally_pool_cpu_allocated_cores{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_pool_host_memory_bytes:chosen
    expr: max by (cluster, pool) (gputally_pool_host_memory_bytes{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_pool_host_memory_allocated_bytes:chosen
    expr: max by (cluster, pool) (gputally_pool_host_memory_allocated_bytes{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_pool_gpu_memory_bytes:chosen
    expr: max by (cluster, pool) (gputally_pool_gpu_memory_bytes{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_pool_gpu_memory_allocated_bytes:chosen
    expr: max by (cluster, pool) (gputally_pool_gpu_memory_allocated_bytes{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_pool_waiting_workloads:chosen
    expr: max by (cluster, pool) (gputally_pool_waiting_workloads{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
- name: gputally.records.nodes
  rules:
  - record: cluster:gputally_node_exporter_up:chosen
    expr: max by (cluster, node) (gputally_node_exporter_up{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_node_physical_gpus:chosen
    expr: max by (cluster, node) (gputally_node_physical_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_node_advertised_gpus:chosen
    expr: max by (cluster, node) (gputally_node_advertised_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_node_allocatable_gpus:chosen
    expr: max by (cluster, node) (gputally_node_allocatable_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_node_withheld_gpus:chosen
    expr: max by (cluster, node) (gputally_node_withheld_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_node_other_exporter_info:chosen
    expr: max by (cluster, node, exporter) (gputally_node_other_exporter_info{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_node_domain_info:chosen
    expr: max by (cluster, node, domain_kind, domain) (gputally_node_domain_info{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_node_cordoned_allocated_gpus:chosen
    expr: max by (cluster, node) (gputally_node_cordoned_allocated_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_node_cordoned_workload_gpus:chosen
    expr: max by (cluster, node, namespace, workload, workload_kind) (gputally_node_cordoned_workload_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_incident_info:chosen
    expr: max by (cluster, node, gpu, uuid, pool, verdict, reason, fault, action) (gputally_incident_info{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_incident_pod_info:chosen
    expr: max by (cluster, node, gpu, uuid, reason, namespace, workload, workload_kind, pod) (gputally_incident_pod_info{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_incident_workload_gpus:chosen
    expr: max by (cluster, node, gpu, uuid, reason, namespace, workload, workload_kind, scheduler, queue) (gputally_incident_workload_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_node_incident_info:chosen
    expr: max by (cluster, node, device, port, pool, verdict, reason, fault, action) (gputally_node_incident_info{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_node_incident_workload_gpus:chosen
    expr: max by (cluster, node, device, port, reason, namespace, workload, workload_kind) (gputally_node_incident_workload_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_incident_card_info:chosen
    expr: max by (cluster, node, gpu, uuid, model, serial_number, board_part_number) (gputally_incident_card_info{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_node_info:chosen
    expr: max by (cluster, node, pool) (gputally_node_info{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
- name: gputally.records.teams
  rules:
  - record: cluster:gputally_attributed_gpus:chosen
    expr: max by (cluster, dimension, value, pool, model, state) (gputally_attributed_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_attributed_busy_gpus:chosen
    expr: max by (cluster, dimension, value) (gputally_attributed_busy_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_attributed_measured_gpus:chosen
    expr: max by (cluster, dimension, value) (gputally_attributed_measured_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_attributed_allocated_cost_per_hour:chosen
    expr: max by (cluster, dimension, value) (gputally_attributed_allocated_cost_per_hour{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_attributed_priced_gpus:chosen
    expr: max by (cluster, dimension, value) (gputally_attributed_priced_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_attributed_waiting_gpus:chosen
    expr: max by (cluster, dimension, value) (gputally_attributed_waiting_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_attribution_info:chosen
    expr: max by (cluster, dimension, namespace, workload, workload_kind, value) (gputally_workload_attribution_info{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_attribution_merged_values:chosen
    expr: max by (cluster, dimension) (gputally_attribution_merged_values{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
- name: gputally.records.other
  rules:
  - record: cluster:gputally_queue_open:chosen
    expr: max by (cluster, scheduler, queue) (gputally_queue_open{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_cpu_guaranteed_cores:chosen
    expr: max by (cluster, scheduler, queue) (gputally_queue_cpu_guaranteed_cores{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_cpu_limit_cores:chosen
    expr: max by (cluster, scheduler, queue) (gputally_queue_cpu_limit_cores{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_cpu_allocated_cores:chosen
    expr: max by (cluster, scheduler, queue) (gputally_queue_cpu_allocated_cores{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_host_memory_guaranteed_bytes:chosen
    expr: max by (cluster, scheduler, queue) (gputally_queue_host_memory_guaranteed_bytes{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_host_memory_limit_bytes:chosen
    expr: max by (cluster, scheduler, queue) (gputally_queue_host_memory_limit_bytes{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_host_memory_allocated_bytes:chosen
    expr: max by (cluster, scheduler, queue) (gputally_queue_host_memory_allocated_bytes{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_deserved_gpus:chosen
    expr: max by (cluster, scheduler, queue, estimated) (gputally_queue_deserved_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_unplaced_gpus:chosen
    expr: max by (cluster, scheduler, queue) (gputally_queue_unplaced_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_podless_workloads:chosen
    expr: max by (cluster, scheduler, queue) (gputally_queue_podless_workloads{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_bound_nodes:chosen
    expr: max by (cluster, scheduler, queue) (gputally_queue_bound_nodes{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_oldest_wait_seconds:chosen
    expr: max by (cluster, scheduler, queue) (gputally_queue_oldest_wait_seconds{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_pending_workloads:chosen
    expr: max by (cluster, scheduler, queue) (gputally_queue_pending_workloads{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_queue_uncertain_workloads:chosen
    expr: max by (cluster, scheduler, queue, reason) (gputally_queue_uncertain_workloads{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_suspected_hang:chosen
    expr: max by (cluster, namespace, workload, workload_kind) (gputally_workload_suspected_hang{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_suspected_straggler:chosen
    expr: max by (cluster, namespace, workload, workload_kind, node, gpu, uuid) (gputally_workload_suspected_straggler{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_blocked:chosen
    expr: max by (cluster, namespace, workload, workload_kind, scheduler, queue, reason) (gputally_workload_blocked{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_stalled:chosen
    expr: max by (cluster, namespace, workload, workload_kind, scheduler, queue, reason) (gputally_workload_stalled{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_unplaced_pods:chosen
    expr: max by (cluster, namespace, workload, workload_kind, scheduler, queue) (gputally_workload_unplaced_pods{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_stuck_gpus:chosen
    expr: max by (cluster, namespace, workload, workload_kind, state) (gputally_workload_stuck_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
- name: gputally.records.other.2
  rules:
  - record: cluster:gputally_workload_failed_pods:chosen
    expr: max by (cluster, namespace, workload, workload_kind) (gputally_workload_failed_pods{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_restarts:chosen
    expr: max by (cluster, namespace, workload, workload_kind) (gputally_workload_restarts{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_blocking_idle_gpus:chosen
    expr: max by (cluster, namespace, workload, workload_kind) (gputally_workload_blocking_idle_gpus{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_workload_card_memory_used_bytes:chosen
    expr: max by (cluster, namespace, workload, workload_kind, model, card_bytes, limit_bytes) (gputally_workload_card_memory_used_bytes{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_admission_wait_seconds:chosen
    expr: max by (cluster, namespace, workload, workload_kind, scheduler, queue, submission, since, gpus) (gputally_admission_wait_seconds{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
  - record: cluster:gputally_model_info:chosen
    expr: max by (cluster, model, vendor) (gputally_model_info{job="gputally-aggregator"} and on (cluster, instance) bottomk by (cluster) (1, gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"} and (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"}) >= on (cluster) group_left () (max by (cluster) (timestamp(gputally_ledger_since_timestamp_seconds{job="gputally-aggregator"})) - 75))))
- name: gputally.rollups
  interval: 60s
  rules:
  - record: cluster:gputally_ledger:group1m
    expr: group by (cluster) (cluster:gputally_pool_nodes:chosen)
  - record: cluster:gputally_pool_gpus:sum1m
    expr: sum by (cluster, pool, state) (cluster:gputally_pool_gpus:chosen)
  - record: cluster:gputally_pool_power_watts:sum1m
    expr: sum by (cluster, pool) (cluster:gputally_pool_power_watts:chosen)
  - record: cluster:gputally_queue_gpus:sum1m
    expr: sum by (cluster, scheduler, queue, state) (cluster:gputally_queue_gpus:chosen)
  - record: cluster:gputally_namespace_gpus:sum1m
    expr: sum by (cluster, namespace, state) (cluster:gputally_namespace_gpus:chosen)
  - record: cluster:gputally_namespace_busy_gpus:sum1m
    expr: sum by (cluster, namespace) (cluster:gputally_namespace_busy_gpus:chosen)
  - record: cluster:gputally_namespace_power_watts:sum1m
    expr: sum by (cluster, namespace) (cluster:gputally_namespace_power_watts:chosen)
  - record: cluster:gputally_namespace_allocated_cost_per_hour:sum1m
    expr: sum by (cluster, namespace) (cluster:gputally_namespace_allocated_cost_per_hour:chosen)
  - record: cluster:gputally_namespace_priced_gpus:sum1m
    expr: sum by (cluster, namespace) (cluster:gputally_namespace_priced_gpus:chosen)
  - record: cluster:gputally_queue_allocated_cost_per_hour:sum1m
    expr: sum by (cluster, scheduler, queue) (cluster:gputally_queue_allocated_cost_per_hour:chosen)
  - record: cluster:gputally_queue_priced_gpus:sum1m
    expr: sum by (cluster, scheduler, queue) (cluster:gputally_queue_priced_gpus:chosen)
  - record: cluster:gputally_dimension_info:group1m
    expr: group by (cluster, dimension) (cluster:gputally_dimension_info:chosen{dimension!~"pool|model|queue|namespace|workload"})
  - record: cluster:gputally_attributed_gpus:sum1m
    expr: sum by (cluster, dimension, value, pool, state) (cluster:gputally_attributed_gpus:chosen)
  - record: cluster:gputally_attributed_allocated_cost_per_hour:sum1m
    expr: sum by (cluster, dimension, value) (cluster:gputally_attributed_allocated_cost_per_hour:chosen)
  - record: cluster:gputally_attributed_priced_gpus:sum1m
    expr: sum by (cluster, dimension, value) (cluster:gputally_attributed_priced_gpus:chosen)
  - record: cluster:gputally_pool_cost_per_hour:sum1m
    expr: sum by (cluster, pool, state) (cluster:gputally_pool_gpus:chosen * on (cluster, pool) group_left () cluster:gputally_pool_gpu_price:chosen)
- name: gputally.rollups.other
  interval: 60s
  rules:
  - record: cluster:gputally_workload_queue:group
    expr: group by (cluster, namespace, workload, workload_kind, scheduler, queue) (cluster:gputally_pod_queue_info:chosen * on (cluster, namespace, pod) group_left (workload, workload_kind) topk by (cluster, namespace, pod) (1, cluster:gputally_pod_info:chosen))
  - record: cluster:gputally_gpu_health_status:pool_sum
    expr: sum by (cluster, pool, verdict) ((max by (cluster, node, gpu, uuid, verdict) (gputally_gpu_health_status{job="gputally-exporter"})) * on (cluster, node) group_left (pool) topk by (cluster, node) (1, cluster:gputally_node_info:chosen))
  - record: cluster:gputally_gpu_throttled:pool_sum
    expr: sum by (cluster, pool, reason) ((max by (cluster, node, gpu, uuid, reason) (gputally_gpu_throttled{job="gputally-exporter"})) * on (cluster, node) group_left (pool) topk by (cluster, node) (1, cluster:gputally_node_info:chosen))
  - record: cluster:gputally_gpu_temperature_celsius:pool_max
    expr: max by (cluster, pool) ((max by (cluster, node, gpu, uuid) (gputally_gpu_temperature_celsius{job="gputally-exporter"})) * on (cluster, node) group_left (pool) topk by (cluster, node) (1, cluster:gputally_node_info:chosen))
  - record: cluster:gputally_gpu_recent_xid:pool_count
    expr: count by (cluster, pool, xid) ((time() - max by (cluster, node, gpu, uuid, xid) (gputally_gpu_xid_last_timestamp_seconds{job="gputally-exporter"}) < 300) * on (cluster, node) group_left (pool) topk by (cluster, node) (1, cluster:gputally_node_info:chosen))
  - record: cluster:gputally_nvswitch_sxid_last_timestamp_seconds:max
    expr: max by (cluster, node, sxid) (max by (cluster, node, pci_address, sxid) (gputally_nvswitch_sxid_last_timestamp_seconds{job="gputally-exporter"}))
  - record: cluster:gputally_gpu_shared:node_count
    expr: count by (cluster, node) (group by (cluster, node, uuid) (gputally_gpu_slices_offered{job="gputally-exporter"} > 1 or gputally_container_allocated_gpus{job="gputally-exporter"} < 1 or gputally_mig_info{job="gputally-exporter"} or gputally_vgpu_info{job="gputally-exporter"}))
  - record: cluster:gputally_container_memory_limit_used:node_max
    expr: max by (cluster, node) ((max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_memory_used_bytes{job="gputally-exporter"}) / (max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_memory_limit_bytes{job="gputally-exporter"}) > 0)) and on (cluster, node, uuid) group by (cluster, node, uuid) (gputally_gpu_slices_offered{job="gputally-exporter"} > 1 or gputally_container_allocated_gpus{job="gputally-exporter"} < 1 or gputally_mig_info{job="gputally-exporter"} or gputally_vgpu_info{job="gputally-exporter"}))
  - record: cluster:gputally_source_up:sum
    expr: sum by (cluster, source) (max by (cluster, node, source) (gputally_source_up{job="gputally-exporter"}))
  - record: cluster:gputally_source_up:count
    expr: count by (cluster, source) (max by (cluster, node, source) (gputally_source_up{job="gputally-exporter"}))
  - record: cluster:gputally_build_info:count
    expr: count by (cluster, version) (max by (cluster, node, version) (gputally_build_info{job="gputally-exporter"}))
  - record: cluster:gputally_simulated:max
    expr: max by (cluster) (max by (cluster, node) (gputally_simulated{job="gputally-exporter"}))
  - record: cluster:gputally_cycle_duration_seconds:max
    expr: max by (cluster) (max by (cluster, node) (gputally_cycle_duration_seconds{job="gputally-exporter"}))
  - record: cluster:gputally_cycle_duration_seconds:avg
    expr: avg by (cluster) (max by (cluster, node) (gputally_cycle_duration_seconds{job="gputally-exporter"}))
  - record: cluster:gputally_container_unmeasured:sum
    expr: sum by (cluster, reason) (max by (cluster, node, gpu, uuid, namespace, pod, container, reason) (gputally_container_unmeasured{job="gputally-exporter"}))
  - record: cluster:gputally_unresolved_allocations:sum
    expr: sum by (cluster, reason) (max by (cluster, node, reason) (gputally_unresolved_allocations{job="gputally-exporter"}))
  - record: cluster:gputally_snapshot_age_seconds:max
    expr: max by (cluster) (time() - max by (cluster, node) (gputally_snapshot_timestamp_seconds{job="gputally-exporter"}))
  - record: cluster:gputally_source_down:node_count
    expr: count by (cluster, node, source) (max by (cluster, node, source) (gputally_source_up{job="gputally-exporter"}) == 0)
- name: gputally.cards
  rules:
  - record: node:gputally_node_info:kept
    expr: |-
      (topk by (cluster, node) (1, cluster:gputally_node_info:chosen))
      or on (cluster, node)
      (
        node:gputally_node_info:kept
        and on (cluster, node)
        gputally_build_info{job="gputally-exporter"}
      )
  - record: pod:gputally_pod_info:kept
    expr: |-
      (
        (
          (topk by (cluster, namespace, pod) (1, cluster:gputally_pod_info:chosen))
          * on (cluster, namespace, pod) group_left (scheduler, queue)
          topk by (cluster, namespace, pod) (
            1, cluster:gputally_pod_queue_info:chosen{scheduler="kueue"}
            or on (cluster, namespace, pod)
            cluster:gputally_pod_queue_info:chosen
          )
        )
        or on (cluster, namespace, pod)
        (topk by (cluster, namespace, pod) (1, cluster:gputally_pod_info:chosen))
      )
      or on (cluster, namespace, pod)
      (
        pod:gputally_pod_info:kept
        and on (cluster, namespace, pod)
        (
          (last_over_time(gputally_container_allocated_gpus{job="gputally-exporter"}[2m]))
          or
          gputally_container_fault_timestamp_seconds{job="gputally-exporter"}
        )
      )
  - record: workload:gputally_pod_queue_info:first
    expr: topk by (cluster, namespace, workload, workload_kind) (1, group by (cluster, namespace, workload, workload_kind, scheduler, queue) (pod:gputally_pod_info:kept))
  - record: gpu:gputally_gpu_finding_info:max
    expr: |-
      (
        (
          max by (cluster, node, gpu, uuid, verdict, reason, fault, action) (
            gputally_gpu_finding_info{job="gputally-exporter"}
            or
            (
              cluster:gputally_incident_info:chosen{reason!~"last_seen_failed|withheld"}
              and on (cluster, node)
              cluster:gputally_node_other_exporter_info:chosen
            )
          )
        )
        * on (cluster, node) group_left (pool)
        topk by (cluster, node) (1, node:gputally_node_info:kept)
      )
      or on (cluster, node)
      (
        max by (cluster, node, gpu, uuid, verdict, reason, fault, action) (
          gputally_gpu_finding_info{job="gputally-exporter"}
          or
          (
            cluster:gputally_incident_info:chosen{reason!~"last_seen_failed|withheld"}
            and on (cluster, node)
            cluster:gputally_node_other_exporter_info:chosen
          )
        )
      )
  - record: gpu:gputally_container_allocated_gpus:owners
    expr: |-
      group by (cluster, node, gpu, uuid, namespace, workload, workload_kind, scheduler, queue) (
        (
          (
            group by (cluster, node, gpu, uuid, namespace, pod) (
              (
                (
                  gputally_container_allocated_gpus{job="gputally-exporter"}
                  or on (cluster, node, gpu, uuid)
                  (last_over_time(gputally_container_allocated_gpus{job="gputally-exporter"}[2m]))
                )
                and on (cluster, node, gpu, uuid)
                gpu:gputally_gpu_finding_info:max
              )
              or
              (
                cluster:gputally_incident_pod_info:chosen
                and on (cluster, node, gpu, uuid)
                (
                  cluster:gputally_incident_info:chosen{reason!~"last_seen_failed|withheld"}
                  and on (cluster, node)
                  cluster:gputally_node_other_exporter_info:chosen
                )
              )
            )
          )
          * on (cluster, namespace, pod) group_left (workload, workload_kind, scheduler, queue)
          topk by (cluster, namespace, pod) (1, pod:gputally_pod_info:kept)
        )
        or on (cluster, namespace, pod)
        (
          group by (cluster, node, gpu, uuid, namespace, pod) (
            (
              (
                gputally_container_allocated_gpus{job="gputally-exporter"}
                or on (cluster, node, gpu, uuid)
                (last_over_time(gputally_container_allocated_gpus{job="gputally-exporter"}[2m]))
              )
              and on (cluster, node, gpu, uuid)
              gpu:gputally_gpu_finding_info:max
            )
            or
            (
              cluster:gputally_incident_pod_info:chosen
              and on (cluster, node, gpu, uuid)
              (
                cluster:gputally_incident_info:chosen{reason!~"last_seen_failed|withheld"}
                and on (cluster, node)
                cluster:gputally_node_other_exporter_info:chosen
              )
            )
          )
        )
      )
  - record: gpu:gputally_container_fault_timestamp_seconds:owners
    expr: |-
      group by (cluster, node, gpu, uuid, namespace, workload, workload_kind, scheduler, queue, reason) (
        (
          (group by (cluster, node, gpu, uuid, namespace, pod, reason) (gputally_container_fault_timestamp_seconds{job="gputally-exporter"}))
          * on (cluster, namespace, pod) group_left (workload, workload_kind, scheduler, queue)
          topk by (cluster, namespace, pod) (1, pod:gputally_pod_info:kept)
        )
        or on (cluster, namespace, pod)
        (group by (cluster, node, gpu, uuid, namespace, pod, reason) (gputally_container_fault_timestamp_seconds{job="gputally-exporter"}))
      )
  - alert: GputallyGPULost
    expr: |-
      (
        (group by (cluster, node, gpu, uuid, pool, reason, action, namespace, workload, workload_kind, scheduler, queue) (ALERTS{alertname="GputallyGPULost", severity="critical", pool!=""}))
        and on (cluster, node, gpu)
        (
          gpu:gputally_gpu_finding_info:max{reason=~"lost|xid_79", verdict!="healthy"}
          unless on (cluster, node)
          (gputally_nvml_released{job="gputally-exporter"} == 1)
        )
      )
      or on (cluster, node, gpu)
      (
        (
          gpu:gputally_container_allocated_gpus:owners
          * on (cluster, node, gpu, uuid) group_left (pool, reason, action)
          topk by (cluster, node, gpu, uuid) (
            1, group by (cluster, node, gpu, uuid, pool, reason, action) (
              gpu:gputally_gpu_finding_info:max{reason=~"lost|xid_79", verdict!="healthy"}
              unless on (cluster, node)
              (gputally_nvml_released{job="gputally-exporter"} == 1)
            )
          )
        )
        or on (cluster, node, gpu, uuid)
        (
          topk by (cluster, node, gpu, uuid) (
            1, group by (cluster, node, gpu, uuid, pool, reason, action) (
              gpu:gputally_gpu_finding_info:max{reason=~"lost|xid_79", verdict!="healthy"}
              unless on (cluster, node)
              (gputally_nvml_released{job="gputally-exporter"} == 1)
            )
          )
        )
      )
    for: 2m
    keep_firing_for: 5m
    labels:
      severity: critical
      audience: operator
    annotations:
      summary: A GPU has fallen off the bus.
      description: 'GPU {{ $labels.gpu }} of {{ $labels.node }} ({{ $labels.uuid }}) has fallen off the bus: {{ $labels.reason }}. Action: {{ $labels.action }}.{{ if $labels.namespace }} It hit {{ if $labels.workload }}{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }}{{ else }}a pod of namespace {{ $labels.namespace }}{{ end }}{{ if $labels.queue }}{{ if ne $labels.scheduler "none" }} in {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }}{{ end }}.{{ end }}'
      dashboard_url: /d/gputally-node?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.node }}&var-node={{ . | urlquery }}{{ end }}{{ with $labels.gpu }}&var-gpu={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyGPULost.md
  - alert: GputallyDriverUnresponsive
    expr: |-
      (
        (group by (cluster, node, gpu, uuid, pool, reason, action, namespace, workload, workload_kind, scheduler, queue) (ALERTS{alertname="GputallyDriverUnresponsive", severity="critical", pool!=""}))
        and on (cluster, node, gpu, uuid, reason)
        (
          gpu:gputally_gpu_finding_info:max{reason=~"stuck", verdict!="healthy"}
          unless on (cluster, node)
          (gputally_nvml_released{job="gputally-exporter"} == 1)
        )
      )
      or on (cluster, node, gpu, uuid)
      (
        (
          gpu:gputally_container_allocated_gpus:owners
          * on (cluster, node, gpu, uuid) group_left (pool, reason, action)
          topk by (cluster, node, gpu, uuid) (
            1, group by (cluster, node, gpu, uuid, pool, reason, action) (
              gpu:gputally_gpu_finding_info:max{reason=~"stuck", verdict!="healthy"}
              unless on (cluster, node)
              (gputally_nvml_released{job="gputally-exporter"} == 1)
            )
          )
        )
        or on (cluster, node, gpu, uuid)
        (
          topk by (cluster, node, gpu, uuid) (
            1, group by (cluster, node, gpu, uuid, pool, reason, action) (
              gpu:gputally_gpu_finding_info:max{reason=~"stuck", verdict!="healthy"}
              unless on (cluster, node)
              (gputally_nvml_released{job="gputally-exporter"} == 1)
            )
          )
        )
      )
    keep_firing_for: 5m
    labels:
      severity: critical
      audience: operator
    annotations:
      summary: A GPU has stopped answering.
      description: 'GPU {{ $labels.gpu }} of {{ $labels.node }} ({{ $labels.uuid }}) has stopped answering: {{ $labels.reason }}. Action: {{ $labels.action }}.{{ if $labels.namespace }} It hit {{ if $labels.workload }}{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }}{{ else }}a pod of namespace {{ $labels.namespace }}{{ end }}{{ if $labels.queue }}{{ if ne $labels.scheduler "none" }} in {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }}{{ end }}.{{ end }}'
      dashboard_url: /d/gputally-node?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.node }}&var-node={{ . | urlquery }}{{ end }}{{ with $labels.gpu }}&var-gpu={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyDriverUnresponsive.md
  - alert: GputallyFabricUnhealthy
    expr: |-
      (
        (group by (cluster, node, gpu, uuid, pool, reason, action, namespace, workload, workload_kind, scheduler, queue) (ALERTS{alertname="GputallyFabricUnhealthy", severity="critical", pool!=""}))
        and on (cluster, node, gpu, uuid, reason)
        (
          (
            gpu:gputally_gpu_finding_info:max{reason=~"fabric_not_ready|fabric_unhealthy|nvswitch_fatal", verdict!="healthy"}
            unless on (cluster, node, gpu, uuid, reason)
            (
              gpu:gputally_gpu_finding_info:max{reason="fabric_unhealthy"}
              unless on (cluster, node, gpu, uuid)
              (gpu:gputally_gpu_finding_info:max{reason="fabric_unhealthy"} offset 7m)
            )
          )
          unless on (cluster, node)
          (gputally_nvml_released{job="gputally-exporter"} == 1)
        )
      )
      or on (cluster, node, gpu, uuid)
      (
        (
          gpu:gputally_container_allocated_gpus:owners
          * on (cluster, node, gpu, uuid) group_left (pool, reason, action)
          topk by (cluster, node, gpu, uuid) (
            1, group by (cluster, node, gpu, uuid, pool, reason, action) (
              (
                gpu:gputally_gpu_finding_info:max{reason=~"fabric_not_ready|fabric_unhealthy|nvswitch_fatal", verdict!="healthy"}
                unless on (cluster, node, gpu, uuid, reason)
                (
                  gpu:gputally_gpu_finding_info:max{reason="fabric_unhealthy"}
                  unless on (cluster, node, gpu, uuid)
                  (gpu:gputally_gpu_finding_info:max{reason="fabric_unhealthy"} offset 7m)
                )
              )
              unless on (cluster, node)
              (gputally_nvml_released{job="gputally-exporter"} == 1)
            )
          )
        )
        or on (cluster, node, gpu, uuid)
        (
          topk by (cluster, node, gpu, uuid) (
            1, group by (cluster, node, gpu, uuid, pool, reason, action) (
              (
                gpu:gputally_gpu_finding_info:max{reason=~"fabric_not_ready|fabric_unhealthy|nvswitch_fatal", verdict!="healthy"}
                unless on (cluster, node, gpu, uuid, reason)
                (
                  gpu:gputally_gpu_finding_info:max{reason="fabric_unhealthy"}
                  unless on (cluster, node, gpu, uuid)
                  (gpu:gputally_gpu_finding_info:max{reason="fabric_unhealthy"} offset 7m)
                )
              )
              unless on (cluster, node)
              (gputally_nvml_released{job="gputally-exporter"} == 1)
            )
          )
        )
      )
    for: 2m
    keep_firing_for: 5m
    labels:
      severity: critical
      audience: operator
    annotations:
      summary: A GPU has no working NVLink fabric.
      description: 'GPU {{ $labels.gpu }} of {{ $labels.node }} ({{ $labels.uuid }}) has no working NVLink fabric: {{ $labels.reason }}. Action: {{ $labels.action }}.{{ if $labels.namespace }} It hit {{ if $labels.workload }}{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }}{{ else }}a pod of namespace {{ $labels.namespace }}{{ end }}{{ if $labels.queue }}{{ if ne $labels.scheduler "none" }} in {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }}{{ end }}.{{ end }}'
      dashboard_url: /d/gputally-node?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.node }}&var-node={{ . | urlquery }}{{ end }}{{ with $labels.gpu }}&var-gpu={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyFabricUnhealthy.md
  - alert: GputallyGPUNeedsReset
    expr: |-
      (
        (group by (cluster, node, gpu, uuid, pool, reason, action, namespace, workload, workload_kind, scheduler, queue) (ALERTS{alertname="GputallyGPUNeedsReset", severity="critical", pool!=""}))
        and on (cluster, node, gpu, uuid, reason)
        (
          (
            (
              gpu:gputally_gpu_finding_info:max{action=~"reset|reboot", reason!~"unresponsive|lost|xid_79|stuck|fabric_not_ready|fabric_unhealthy|nvswitch_fatal|retirement_pending|row_remap_pending|xid_94|power_brake|thermal_throttle|fabric_limited|nvlink_down|nvlink_errors|nvlinks_inactive|pcie_downgraded|pcie_replays"}
              and on (cluster, node, gpu, uuid, reason)
              (
                gputally_gpu_health_info{job="gputally-exporter"}
                or
                (
                  cluster:gputally_incident_info:chosen{reason!~"last_seen_failed|withheld"}
                  and on (cluster, node)
                  cluster:gputally_node_other_exporter_info:chosen
                )
              )
            )
            and on (cluster, node, gpu, uuid)
            (
              (
                gputally_gpu_health_info{job="gputally-exporter", verdict="failed"}
                or
                (
                  cluster:gputally_incident_info:chosen{reason!~"last_seen_failed|withheld", verdict="failed"}
                  and on (cluster, node)
                  cluster:gputally_node_other_exporter_info:chosen
                )
              )
              unless on (cluster, node, gpu, uuid)
              (max by (cluster, node, gpu, uuid) (gputally_gpu_allocated_ratio{job="gputally-exporter"}) == 0)
            )
          )
          unless on (cluster, node)
          (gputally_nvml_released{job="gputally-exporter"} == 1)
        )
      )
      or on (cluster, node, gpu, uuid)
      (
        (
          gpu:gputally_container_allocated_gpus:owners
          * on (cluster, node, gpu, uuid) group_left (pool, reason, action)
          topk by (cluster, node, gpu, uuid) (
            1, group by (cluster, node, gpu, uuid, pool, reason, action) (
              (
                (
                  gpu:gputally_gpu_finding_info:max{action=~"reset|reboot", reason!~"unresponsive|lost|xid_79|stuck|fabric_not_ready|fabric_unhealthy|nvswitch_fatal|retirement_pending|row_remap_pending|xid_94|power_brake|thermal_throttle|fabric_limited|nvlink_down|nvlink_errors|nvlinks_inactive|pcie_downgraded|pcie_replays"}
                  and on (cluster, node, gpu, uuid, reason)
                  (
                    gputally_gpu_health_info{job="gputally-exporter"}
                    or
                    (
                      cluster:gputally_incident_info:chosen{reason!~"last_seen_failed|withheld"}
                      and on (cluster, node)
                      cluster:gputally_node_other_exporter_info:chosen
                    )
                  )
                )
                and on (cluster, node, gpu, uuid)
                (
                  (
                    gputally_gpu_health_info{job="gputally-exporter", verdict="failed"}
                    or
                    (
                      cluster:gputally_incident_info:chosen{reason!~"last_seen_failed|withheld", verdict="failed"}
                      and on (cluster, node)
                      cluster:gputally_node_other_exporter_info:chosen
                    )
                  )
                  unless on (cluster, node, gpu, uuid)
                  (max by (cluster, node, gpu, uuid) (gputally_gpu_allocated_ratio{job="gputally-exporter"}) == 0)
                )
              )
              unless on (cluster, node)
              (gputally_nvml_released{job="gputally-exporter"} == 1)
            )
          )
        )
        or on (cluster, node, gpu, uuid)
        (
          topk by (cluster, node, gpu, uuid) (
            1, group by (cluster, node, gpu, uuid, pool, reason, action) (
              (
                (
                  gpu:gputally_gpu_finding_info:max{action=~"reset|reboot", reason!~"unresponsive|lost|xid_79|stuck|fabric_not_ready|fabric_unhealthy|nvswitch_fatal|retirement_pending|row_remap_pending|xid_94|power_brake|thermal_throttle|fabric_limited|nvlink_down|nvlink_errors|nvlinks_inactive|pcie_downgraded|pcie_replays"}
                  and on (cluster, node, gpu, uuid, reason)
                  (
                    gputally_gpu_health_info{job="gputally-exporter"}
                    or
                    (
                      cluster:gputally_incident_info:chosen{reason!~"last_seen_failed|withheld"}
                      and on (cluster, node)
                      cluster:gputally_node_other_exporter_info:chosen
                    )
                  )
                )
                and on (cluster, node, gpu, uuid)
                (
                  (
                    gputally_gpu_health_info{job="gputally-exporter", verdict="failed"}
                    or
                    (
                      cluster:gputally_incident_info:chosen{reason!~"last_seen_failed|withheld", verdict="failed"}
                      and on (cluster, node)
                      cluster:gputally_node_other_exporter_info:chosen
                    )
                  )
                  unless on (cluster, node, gpu, uuid)
                  (max by (cluster, node, gpu, uuid) (gputally_gpu_allocated_ratio{job="gputally-exporter"}) == 0)
                )
              )
              unless on (cluster, node)
              (gputally_nvml_released{job="gputally-exporter"} == 1)
            )
          )
        )
      )
    for: 150s
    keep_firing_for: 5m
    labels:
      severity: critical
      audience: operator
    annotations:
      summary: A GPU needs a reset.
      description: 'GPU {{ $labels.gpu }} of {{ $labels.node }} ({{ $labels.uuid }}) needs a reset: {{ $labels.reason }}. Action: {{ $labels.action }}.{{ if $labels.namespace }} It hit {{ if $labels.workload }}{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }}{{ else }}a pod of namespace {{ $labels.namespace }}{{ end }}{{ if $labels.queue }}{{ if ne $labels.scheduler "none" }} in {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }}{{ end }}.{{ end }}'
      dashboard_url: /d/gputally-node?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.node }}&var-node={{ . | urlquery }}{{ end }}{{ with $labels.gpu }}&var-gpu={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyGPUNeedsReset.md
  - alert: GputallyGPUNeedsReset
    expr: |-
      (
        (group by (cluster, node, gpu, uuid, pool, reason, action, namespace, workload, workload_kind, scheduler, queue) (ALERTS{alertname="GputallyGPUNeedsReset", severity="warning", pool!=""}))
        and on (cluster, node, gpu, uuid, reason)
        (
          (
            gpu:gputally_gpu_finding_info:max{action=~"reset|reboot", reason!~"unresponsive|lost|xid_79|stuck|fabric_not_ready|fabric_unhealthy|nvswitch_fatal|retirement_pending|row_remap_pending|xid_94|power_brake|thermal_throttle|fabric_limited|nvlink_down|nvlink_errors|nvlinks_inactive|pcie_downgraded|pcie_replays"}
            and on (cluster, node, gpu, uuid, reason)
            (
              gputally_gpu_health_info{job="gputally-exporter"}
              or
              (
                cluster:gputally_incident_info:chosen{reason!~"last_seen_failed|withheld"}
                and on (cluster, node)
                cluster:gputally_node_other_exporter_info:chosen
              )
            )
          )
          unless on (cluster, node, gpu, uuid)
          (
            (
              gputally_gpu_health_info{job="gputally-exporter", verdict="failed"}
              or
              (
                cluster:gputally_incident_info:chosen{reason!~"last_seen_failed|withheld", verdict="failed"}
                and on (cluster, node)
                cluster:gputally_node_other_exporter_info:chosen
              )
            )
            unless on (cluster, node, gpu, uuid)
            (max by (cluster, node, gpu, uuid) (gputally_gpu_allocated_ratio{job="gputally-exporter"}) == 0)
          )
        )
      )
      or on (cluster, node, gpu, uuid)
      (
        (
          gpu:gputally_container_allocated_gpus:owners
          * on (cluster, node, gpu, uuid) group_left (pool, reason, action)
          topk by (cluster, node, gpu, uuid) (
            1, group by (cluster, node, gpu, uuid, pool, reason, action) (
              (
                gpu:gputally_gpu_finding_info:max{action=~"reset|reboot", reason!~"unresponsive|lost|xid_79|stuck|fabric_not_ready|fabric_unhealthy|nvswitch_fatal|retirement_pending|row_remap_pending|xid_94|power_brake|thermal_throttle|fabric_limited|nvlink_down|nvlink_errors|nvlinks_inactive|pcie_downgraded|pcie_replays"}
                and on (cluster, node, gpu, uuid, reason)
                (
                  gputally_gpu_health_info{job="gputally-exporter"}
                  or
                  (
                    cluster:gputally_incident_info:chosen{reason!~"last_seen_failed|withheld"}
                    and on (cluster, node)
                    cluster:gputally_node_other_exporter_info:chosen
                  )
                )
              )
              unless on (cluster, node, gpu, uuid)
              (
                (
                  gputally_gpu_health_info{job="gputally-exporter", verdict="failed"}
                  or
                  (
                    cluster:gputally_incident_info:chosen{reason!~"last_seen_failed|withheld", verdict="failed"}
                    and on (cluster, node)
                    cluster:gputally_node_other_exporter_info:chosen
                  )
                )
                unless on (cluster, node, gpu, uuid)
                (max by (cluster, node, gpu, uuid) (gputally_gpu_allocated_ratio{job="gputally-exporter"}) == 0)
              )
            )
          )
        )
        or on (cluster, node, gpu, uuid)
        (
          topk by (cluster, node, gpu, uuid) (
            1, group by (cluster, node, gpu, uuid, pool, reason, action) (
              (
                gpu:gputally_gpu_finding_info:max{action=~"reset|reboot", reason!~"unresponsive|lost|xid_79|stuck|fabric_not_ready|fabric_unhealthy|nvswitch_fatal|retirement_pending|row_remap_pending|xid_94|power_brake|thermal_throttle|fabric_limited|nvlink_down|nvlink_errors|nvlinks_inactive|pcie_downgraded|pcie_replays"}
                and on (cluster, node, gpu, uuid, reason)
                (
                  gputally_gpu_health_info{job="gputally-exporter"}
                  or
                  (
                    cluster:gputally_incident_info:chosen{reason!~"last_seen_failed|withheld"}
                    and on (cluster, node)
                    cluster:gputally_node_other_exporter_info:chosen
                  )
                )
              )
              unless on (cluster, node, gpu, uuid)
              (
                (
                  gputally_gpu_health_info{job="gputally-exporter", verdict="failed"}
                  or
                  (
                    cluster:gputally_incident_info:chosen{reason!~"last_seen_failed|withheld", verdict="failed"}
                    and on (cluster, node)
                    cluster:gputally_node_other_exporter_info:chosen
                  )
                )
                unless on (cluster, node, gpu, uuid)
                (max by (cluster, node, gpu, uuid) (gputally_gpu_allocated_ratio{job="gputally-exporter"}) == 0)
              )
            )
          )
        )
      )
    for: 150s
    keep_firing_for: 5m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: A GPU needs a reset.
      description: 'GPU {{ $labels.gpu }} of {{ $labels.node }} ({{ $labels.uuid }}) needs a reset: {{ $labels.reason }}. Action: {{ $labels.action }}.{{ if $labels.namespace }} It hit {{ if $labels.workload }}{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }}{{ else }}a pod of namespace {{ $labels.namespace }}{{ end }}{{ if $labels.queue }}{{ if ne $labels.scheduler "none" }} in {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }}{{ end }}.{{ end }}'
      dashboard_url: /d/gputally-node?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.node }}&var-node={{ . | urlquery }}{{ end }}{{ with $labels.gpu }}&var-gpu={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyGPUNeedsReset.md
  - alert: GputallyGPUNeedsReplacement
    expr: |-
      (
        (group by (cluster, node, gpu, uuid, pool, reason, action, namespace, workload, workload_kind, scheduler, queue) (ALERTS{alertname="GputallyGPUNeedsReplacement", severity="warning", pool!=""}))
        and on (cluster, node, gpu, uuid, reason)
        gpu:gputally_gpu_finding_info:max{action="replace"}
      )
      or on (cluster, node, gpu, uuid)
      (
        (
          gpu:gputally_container_allocated_gpus:owners
          * on (cluster, node, gpu, uuid) group_left (pool, reason, action)
          topk by (cluster, node, gpu, uuid) (1, group by (cluster, node, gpu, uuid, pool, reason, action) (gpu:gputally_gpu_finding_info:max{action="replace"}))
        )
        or on (cluster, node, gpu, uuid)
        (topk by (cluster, node, gpu, uuid) (1, group by (cluster, node, gpu, uuid, pool, reason, action) (gpu:gputally_gpu_finding_info:max{action="replace"})))
      )
    for: 3m
    keep_firing_for: 5m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: A GPU needs replacing.
      description: 'GPU {{ $labels.gpu }} of {{ $labels.node }} ({{ $labels.uuid }}) needs replacing: {{ $labels.reason }}. Action: {{ $labels.action }}.{{ if $labels.namespace }} It hit {{ if $labels.workload }}{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }}{{ else }}a pod of namespace {{ $labels.namespace }}{{ end }}{{ if $labels.queue }}{{ if ne $labels.scheduler "none" }} in {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }}{{ end }}.{{ end }}'
      dashboard_url: /d/gputally-node?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.node }}&var-node={{ . | urlquery }}{{ end }}{{ with $labels.gpu }}&var-gpu={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyGPUNeedsReplacement.md
  - alert: GputallyRemapPending
    expr: |-
      (
        (group by (cluster, node, gpu, uuid, pool, reason, action, namespace, workload, workload_kind, scheduler, queue) (ALERTS{alertname="GputallyRemapPending", severity="warning", pool!=""}))
        and on (cluster, node, gpu, uuid, reason)
        gpu:gputally_gpu_finding_info:max{reason=~"retirement_pending|row_remap_pending", verdict!="healthy"}
      )
      or on (cluster, node, gpu, uuid)
      (
        (
          gpu:gputally_container_allocated_gpus:owners
          * on (cluster, node, gpu, uuid) group_left (pool, reason, action)
          topk by (cluster, node, gpu, uuid) (1, group by (cluster, node, gpu, uuid, pool, reason, action) (gpu:gputally_gpu_finding_info:max{reason=~"retirement_pending|row_remap_pending", verdict!="healthy"}))
        )
        or on (cluster, node, gpu, uuid)
        (topk by (cluster, node, gpu, uuid) (1, group by (cluster, node, gpu, uuid, pool, reason, action) (gpu:gputally_gpu_finding_info:max{reason=~"retirement_pending|row_remap_pending", verdict!="healthy"})))
      )
    for: 5m
    keep_firing_for: 5m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: A GPU repairs its memory at the next reset.
      description: 'GPU {{ $labels.gpu }} of {{ $labels.node }} ({{ $labels.uuid }}) repairs its memory at the next reset: {{ $labels.reason }}. Action: {{ $labels.action }}.{{ if $labels.namespace }} It hit {{ if $labels.workload }}{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }}{{ else }}a pod of namespace {{ $labels.namespace }}{{ end }}{{ if $labels.queue }}{{ if ne $labels.scheduler "none" }} in {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }}{{ end }}.{{ end }}'
      dashboard_url: /d/gputally-node?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.node }}&var-node={{ . | urlquery }}{{ end }}{{ with $labels.gpu }}&var-gpu={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyRemapPending.md
  - alert: GputallyContainedECC
    expr: |-
      (
        (group by (cluster, node, gpu, uuid, pool, reason, action, namespace, workload, workload_kind, scheduler, queue) (ALERTS{alertname="GputallyContainedECC", severity="warning", pool!=""}))
        and on (cluster, node, gpu, uuid, reason)
        gpu:gputally_gpu_finding_info:max{reason=~"xid_94", verdict!="healthy"}
      )
      or on (cluster, node, gpu, uuid)
      (
        (
          (
            (group by (cluster, node, gpu, uuid, namespace, workload, workload_kind, scheduler, queue) (gpu:gputally_container_fault_timestamp_seconds:owners{reason=~"xid_94"}))
            or on (cluster, node, gpu, uuid)
            gpu:gputally_container_allocated_gpus:owners
          )
          * on (cluster, node, gpu, uuid) group_left (pool, reason, action)
          topk by (cluster, node, gpu, uuid) (1, group by (cluster, node, gpu, uuid, pool, reason, action) (gpu:gputally_gpu_finding_info:max{reason=~"xid_94", verdict!="healthy"}))
        )
        or on (cluster, node, gpu, uuid)
        (topk by (cluster, node, gpu, uuid) (1, group by (cluster, node, gpu, uuid, pool, reason, action) (gpu:gputally_gpu_finding_info:max{reason=~"xid_94", verdict!="healthy"})))
      )
    for: 3m
    keep_firing_for: 5m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: A GPU had a contained memory error.
      description: 'GPU {{ $labels.gpu }} of {{ $labels.node }} ({{ $labels.uuid }}) had a contained memory error: {{ $labels.reason }}. Action: {{ $labels.action }}.{{ if $labels.namespace }} It hit {{ if $labels.workload }}{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }}{{ else }}a pod of namespace {{ $labels.namespace }}{{ end }}{{ if $labels.queue }}{{ if ne $labels.scheduler "none" }} in {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }}{{ end }}.{{ end }}'
      dashboard_url: /d/gputally-node?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.node }}&var-node={{ . | urlquery }}{{ end }}{{ with $labels.gpu }}&var-gpu={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyContainedECC.md
  - alert: GputallyThrottled
    expr: |-
      (
        (group by (cluster, node, gpu, uuid, pool, reason, action, namespace, workload, workload_kind, scheduler, queue) (ALERTS{alertname="GputallyThrottled", severity="warning", pool!=""}))
        and on (cluster, node, gpu, uuid, reason)
        gpu:gputally_gpu_finding_info:max{reason=~"power_brake|thermal_throttle", verdict!="healthy"}
      )
      or on (cluster, node, gpu, uuid)
      (
        (
          gpu:gputally_container_allocated_gpus:owners
          * on (cluster, node, gpu, uuid) group_left (pool, reason, action)
          topk by (cluster, node, gpu, uuid) (1, group by (cluster, node, gpu, uuid, pool, reason, action) (gpu:gputally_gpu_finding_info:max{reason=~"power_brake|thermal_throttle", verdict!="healthy"}))
        )
        or on (cluster, node, gpu, uuid)
        (topk by (cluster, node, gpu, uuid) (1, group by (cluster, node, gpu, uuid, pool, reason, action) (gpu:gputally_gpu_finding_info:max{reason=~"power_brake|thermal_throttle", verdict!="healthy"})))
      )
    for: 1m
    keep_firing_for: 5m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: A GPU is slowed by heat or the power brake.
      description: 'GPU {{ $labels.gpu }} of {{ $labels.node }} ({{ $labels.uuid }}) is slowed by heat or the power brake: {{ $labels.reason }}. Action: {{ $labels.action }}.{{ if $labels.namespace }} It hit {{ if $labels.workload }}{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }}{{ else }}a pod of namespace {{ $labels.namespace }}{{ end }}{{ if $labels.queue }}{{ if ne $labels.scheduler "none" }} in {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }}{{ end }}.{{ end }}'
      dashboard_url: /d/gputally-node?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.node }}&var-node={{ . | urlquery }}{{ end }}{{ with $labels.gpu }}&var-gpu={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyThrottled.md
  - alert: GputallyLinkDegraded
    expr: |-
      (
        (group by (cluster, node, gpu, uuid, pool, reason, action, namespace, workload, workload_kind, scheduler, queue) (ALERTS{alertname="GputallyLinkDegraded", severity="warning", pool!=""}))
        and on (cluster, node, gpu, uuid, reason)
        gpu:gputally_gpu_finding_info:max{reason=~"fabric_limited|nvlink_down|nvlink_errors|nvlinks_inactive|pcie_downgraded|pcie_replays", verdict!="healthy"}
      )
      or on (cluster, node, gpu, uuid)
      (
        (
          gpu:gputally_container_allocated_gpus:owners
          * on (cluster, node, gpu, uuid) group_left (pool, reason, action)
          topk by (cluster, node, gpu, uuid) (1, group by (cluster, node, gpu, uuid, pool, reason, action) (gpu:gputally_gpu_finding_info:max{reason=~"fabric_limited|nvlink_down|nvlink_errors|nvlinks_inactive|pcie_downgraded|pcie_replays", verdict!="healthy"}))
        )
        or on (cluster, node, gpu, uuid)
        (topk by (cluster, node, gpu, uuid) (1, group by (cluster, node, gpu, uuid, pool, reason, action) (gpu:gputally_gpu_finding_info:max{reason=~"fabric_limited|nvlink_down|nvlink_errors|nvlinks_inactive|pcie_downgraded|pcie_replays", verdict!="healthy"})))
      )
    for: 15m
    keep_firing_for: 5m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: A GPU has a slow or faulty link.
      description: 'GPU {{ $labels.gpu }} of {{ $labels.node }} ({{ $labels.uuid }}) has a slow or faulty link: {{ $labels.reason }}. Action: {{ $labels.action }}.{{ if $labels.namespace }} It hit {{ if $labels.workload }}{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }}{{ else }}a pod of namespace {{ $labels.namespace }}{{ end }}{{ if $labels.queue }}{{ if ne $labels.scheduler "none" }} in {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }}{{ end }}.{{ end }}'
      dashboard_url: /d/gputally-node?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.node }}&var-node={{ . | urlquery }}{{ end }}{{ with $labels.gpu }}&var-gpu={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyLinkDegraded.md
  - alert: GputallyGPUDegraded
    expr: |-
      (
        (group by (cluster, node, gpu, uuid, pool, reason, action, namespace, workload, workload_kind, scheduler, queue) (ALERTS{alertname="GputallyGPUDegraded", severity="warning", pool!=""}))
        and on (cluster, node, gpu, uuid, reason)
        gpu:gputally_gpu_finding_info:max{action=~"none|restart_job", reason!~"unresponsive|lost|xid_79|stuck|fabric_not_ready|fabric_unhealthy|nvswitch_fatal|retirement_pending|row_remap_pending|xid_94|power_brake|thermal_throttle|fabric_limited|nvlink_down|nvlink_errors|nvlinks_inactive|pcie_downgraded|pcie_replays", verdict!="healthy"}
      )
      or on (cluster, node, gpu, uuid)
      (
        (
          gpu:gputally_container_allocated_gpus:owners
          * on (cluster, node, gpu, uuid) group_left (pool, reason, action)
          topk by (cluster, node, gpu, uuid) (1, group by (cluster, node, gpu, uuid, pool, reason, action) (gpu:gputally_gpu_finding_info:max{action=~"none|restart_job", reason!~"unresponsive|lost|xid_79|stuck|fabric_not_ready|fabric_unhealthy|nvswitch_fatal|retirement_pending|row_remap_pending|xid_94|power_brake|thermal_throttle|fabric_limited|nvlink_down|nvlink_errors|nvlinks_inactive|pcie_downgraded|pcie_replays", verdict!="healthy"}))
        )
        or on (cluster, node, gpu, uuid)
        (topk by (cluster, node, gpu, uuid) (1, group by (cluster, node, gpu, uuid, pool, reason, action) (gpu:gputally_gpu_finding_info:max{action=~"none|restart_job", reason!~"unresponsive|lost|xid_79|stuck|fabric_not_ready|fabric_unhealthy|nvswitch_fatal|retirement_pending|row_remap_pending|xid_94|power_brake|thermal_throttle|fabric_limited|nvlink_down|nvlink_errors|nvlinks_inactive|pcie_downgraded|pcie_replays", verdict!="healthy"})))
      )
    for: 5m
    keep_firing_for: 5m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: A GPU is degraded.
      description: 'GPU {{ $labels.gpu }} of {{ $labels.node }} ({{ $labels.uuid }}) is degraded: {{ $labels.reason }}. Action: {{ $labels.action }}.{{ if $labels.namespace }} It hit {{ if $labels.workload }}{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }}{{ else }}a pod of namespace {{ $labels.namespace }}{{ end }}{{ if $labels.queue }}{{ if ne $labels.scheduler "none" }} in {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }}{{ end }}.{{ end }}'
      dashboard_url: /d/gputally-node?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.node }}&var-node={{ . | urlquery }}{{ end }}{{ with $labels.gpu }}&var-gpu={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyGPUDegraded.md
  - alert: GputallyApplicationXid
    expr: |-
      (
        gpu:gputally_container_fault_timestamp_seconds:owners
        and on (cluster, node, gpu, uuid, reason)
        gpu:gputally_gpu_finding_info:max{fault="application", action="restart_job"}
      )
      or on (cluster, node, gpu, uuid, reason)
      (group by (cluster, node, gpu, uuid, reason) (gpu:gputally_gpu_finding_info:max{fault="application", action="restart_job"}))
    for: 3m
    labels:
      severity: warning
      audience: owner
    annotations:
      summary: A program made a GPU error.
      description: GPU {{ $labels.gpu }} of {{ $labels.node }} ({{ $labels.uuid }}) reported {{ $labels.reason }}, which is a program's fault.{{ if $labels.namespace }} It came from {{ if $labels.workload }}{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }}{{ else }}a pod of namespace {{ $labels.namespace }}{{ end }}{{ if $labels.queue }}{{ if ne $labels.scheduler "none" }} in {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }}{{ end }}.{{ end }}
      dashboard_url: /d/gputally-workload?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.namespace }}&var-namespace={{ . | urlquery }}{{ end }}{{ with $labels.workload }}&var-workload={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyApplicationXid.md
- name: gputally.nodes
  rules:
  - alert: GputallyGPUWithheld
    expr: |-
      (
        (
          (cluster:gputally_node_withheld_gpus:chosen > 0)
          unless on (cluster, node)
          (gputally_nvml_released{job="gputally-exporter"} == 1)
        )
        * on (cluster, node) group_left (pool)
        topk by (cluster, node) (1, node:gputally_node_info:kept)
      )
      or on (cluster, node)
      (
        (cluster:gputally_node_withheld_gpus:chosen > 0)
        unless on (cluster, node)
        (gputally_nvml_released{job="gputally-exporter"} == 1)
      )
    for: 15m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: The device plugin keeps GPUs back.
      description: '{{ $value | printf "%.4g" }} of the GPUs of {{ $labels.node }} cannot be given to pods.'
      dashboard_url: /d/gputally-health?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.pool }}&var-pool={{ . | urlquery }}{{ end }}{{ with $labels.node }}&var-node={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyGPUWithheld.md
  - alert: GputallyUnallocatedUse
    expr: |-
      (
        (
          (
            (max by (cluster, node, gpu, uuid, namespace, pod, reason) (gputally_container_unallocated_use{job="gputally-exporter"}))
            * on (cluster, namespace, pod) group_left (workload, workload_kind, scheduler, queue)
            topk by (cluster, namespace, pod) (1, pod:gputally_pod_info:kept)
          )
          or on (cluster, namespace, pod)
          (max by (cluster, node, gpu, uuid, namespace, pod, reason) (gputally_container_unallocated_use{job="gputally-exporter"}))
        )
        * on (cluster, node) group_left (pool)
        topk by (cluster, node) (1, node:gputally_node_info:kept)
      )
      or on (cluster, node)
      (
        (
          (max by (cluster, node, gpu, uuid, namespace, pod, reason) (gputally_container_unallocated_use{job="gputally-exporter"}))
          * on (cluster, namespace, pod) group_left (workload, workload_kind, scheduler, queue)
          topk by (cluster, namespace, pod) (1, pod:gputally_pod_info:kept)
        )
        or on (cluster, namespace, pod)
        (max by (cluster, node, gpu, uuid, namespace, pod, reason) (gputally_container_unallocated_use{job="gputally-exporter"}))
      )
    for: 10m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: A pod uses a GPU that it was not given.
      description: 'Pod {{ $labels.namespace }}/{{ $labels.pod }} runs on GPU {{ $labels.gpu }} of {{ $labels.node }} ({{ $labels.uuid }}): {{ $labels.reason }}.'
      dashboard_url: /d/gputally-node?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.node }}&var-node={{ . | urlquery }}{{ end }}{{ with $labels.gpu }}&var-gpu={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyUnallocatedUse.md
  - alert: GputallyLicenseExpiring
    expr: |-
      (
        (
          max by (cluster, node, gpu, uuid, vgpu_uuid) (
            gputally_gpu_license_expiry_timestamp_seconds{job="gputally-exporter"}
            or
            gputally_vgpu_license_expiry_timestamp_seconds{job="gputally-exporter"}
          ) - time() > 0 < 21600
        )
        * on (cluster, node) group_left (pool)
        topk by (cluster, node) (1, node:gputally_node_info:kept)
      )
      or on (cluster, node)
      (
        max by (cluster, node, gpu, uuid, vgpu_uuid) (
          gputally_gpu_license_expiry_timestamp_seconds{job="gputally-exporter"}
          or
          gputally_vgpu_license_expiry_timestamp_seconds{job="gputally-exporter"}
        ) - time() > 0 < 21600
      )
    for: 15m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: A vGPU licence is not being renewed.
      description: The licence of {{ if $labels.vgpu_uuid }}vGPU {{ $labels.vgpu_uuid }} on {{ end }}GPU {{ $labels.gpu }} of {{ $labels.node }} ({{ $labels.uuid }}) ends in {{ $value | humanizeDuration }}.
      dashboard_url: /d/gputally-node?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.node }}&var-node={{ . | urlquery }}{{ end }}{{ with $labels.gpu }}&var-gpu={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyLicenseExpiring.md
  - alert: GputallyUnlicensed
    expr: |-
      (
        (
          max by (cluster, node, gpu, uuid, vgpu_uuid) (
            gputally_gpu_licensed{job="gputally-exporter"}
            or
            gputally_vgpu_licensed{job="gputally-exporter"}
          ) == 0
        )
        * on (cluster, node) group_left (pool)
        topk by (cluster, node) (1, node:gputally_node_info:kept)
      )
      or on (cluster, node)
      (
        max by (cluster, node, gpu, uuid, vgpu_uuid) (
          gputally_gpu_licensed{job="gputally-exporter"}
          or
          gputally_vgpu_licensed{job="gputally-exporter"}
        ) == 0
      )
    for: 15m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: A vGPU has no licence.
      description: '{{ if $labels.vgpu_uuid }}vGPU {{ $labels.vgpu_uuid }} on {{ end }}GPU {{ $labels.gpu }} of {{ $labels.node }} ({{ $labels.uuid }}) has no licence, so its driver will slow it down.'
      dashboard_url: /d/gputally-node?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.node }}&var-node={{ . | urlquery }}{{ end }}{{ with $labels.gpu }}&var-gpu={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyUnlicensed.md
  - alert: GputallyGPUMissing
    expr: |-
      (
        (
          (
            (max by (cluster, node) (gputally_node_missing_gpus{job="gputally-exporter"}))
            and on (cluster, node)
            gputally_node_finding_info{job="gputally-exporter", reason="gpu_missing"}
          )
          unless on (cluster, node)
          (gputally_nvml_released{job="gputally-exporter"} == 1)
        )
        * on (cluster, node) group_left (pool)
        topk by (cluster, node) (1, node:gputally_node_info:kept)
      )
      or on (cluster, node)
      (
        (
          (max by (cluster, node) (gputally_node_missing_gpus{job="gputally-exporter"}))
          and on (cluster, node)
          gputally_node_finding_info{job="gputally-exporter", reason="gpu_missing"}
        )
        unless on (cluster, node)
        (gputally_nvml_released{job="gputally-exporter"} == 1)
      )
    for: 5m
    keep_firing_for: 5m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: The driver does not list every GPU on the PCI bus.
      description: '{{ $value | printf "%.4g" }} of the GPUs on the PCI bus of {{ $labels.node }} cannot be used.'
      dashboard_url: /d/gputally-node?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.node }}&var-node={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyGPUMissing.md
  - alert: GputallyRDMAPortDown
    expr: |-
      (
        (group by (cluster, node, pool, namespace, workload, workload_kind, scheduler, queue) (ALERTS{alertname="GputallyRDMAPortDown", pool!=""}))
        and on (cluster, node)
        (
          (
            (group by (cluster, node) (gputally_node_finding_info{job="gputally-exporter", reason=~"rdma_port_down|rdma_port_flapping"}))
            * on (cluster, node) group_left (pool)
            topk by (cluster, node) (1, node:gputally_node_info:kept)
          )
          or on (cluster, node)
          (group by (cluster, node) (gputally_node_finding_info{job="gputally-exporter", reason=~"rdma_port_down|rdma_port_flapping"}))
        )
      )
      or on (cluster, node)
      (
        (
          (
            group by (cluster, node, namespace, workload, workload_kind, scheduler, queue) (
              (
                (group by (cluster, node, namespace, pod) (last_over_time(gputally_container_allocated_gpus{job="gputally-exporter"}[2m])))
                * on (cluster, namespace, pod) group_left (workload, workload_kind, scheduler, queue)
                topk by (cluster, namespace, pod) (1, pod:gputally_pod_info:kept)
              )
              or on (cluster, namespace, pod)
              (group by (cluster, node, namespace, pod) (last_over_time(gputally_container_allocated_gpus{job="gputally-exporter"}[2m])))
            )
          )
          * on (cluster, node) group_left (pool)
          (
            (
              (group by (cluster, node) (gputally_node_finding_info{job="gputally-exporter", reason=~"rdma_port_down|rdma_port_flapping"}))
              * on (cluster, node) group_left (pool)
              topk by (cluster, node) (1, node:gputally_node_info:kept)
            )
            or on (cluster, node)
            (group by (cluster, node) (gputally_node_finding_info{job="gputally-exporter", reason=~"rdma_port_down|rdma_port_flapping"}))
          )
        )
        or on (cluster, node)
        (
          (
            (group by (cluster, node) (gputally_node_finding_info{job="gputally-exporter", reason=~"rdma_port_down|rdma_port_flapping"}))
            * on (cluster, node) group_left (pool)
            topk by (cluster, node) (1, node:gputally_node_info:kept)
          )
          or on (cluster, node)
          (group by (cluster, node) (gputally_node_finding_info{job="gputally-exporter", reason=~"rdma_port_down|rdma_port_flapping"}))
        )
      )
    for: 1m
    keep_firing_for: 5m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: An InfiniBand or RoCE port has lost its link.
      description: An RDMA port of {{ $labels.node }} is down or flapping.{{ if $labels.namespace }} It may have hit {{ if $labels.workload }}{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }}{{ else }}a pod of namespace {{ $labels.namespace }}{{ end }}{{ if $labels.queue }}{{ if ne $labels.scheduler "none" }} in {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }}{{ end }}.{{ end }}
      dashboard_url: /d/gputally-node?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.node }}&var-node={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyRDMAPortDown.md
- name: gputally.workloads
  rules:
  - alert: GputallySuspectedHang
    expr: |-
      (
        cluster:gputally_workload_suspected_hang:chosen
        * on (cluster, namespace, workload, workload_kind) group_left (scheduler, queue)
        topk by (cluster, namespace, workload, workload_kind) (1, workload:gputally_pod_queue_info:first)
      )
      or on (cluster, namespace, workload, workload_kind)
      cluster:gputally_workload_suspected_hang:chosen
    for: 2m
    labels:
      severity: warning
      audience: owner
    annotations:
      summary: A workload may be hung.
      description: The GPUs of {{ if $labels.workload }}{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }}{{ else }}a pod of namespace {{ $labels.namespace }}{{ end }}{{ if $labels.queue }}{{ if ne $labels.scheduler "none" }} in {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }}{{ end }} read busy, but draw little power and pass no data.
      dashboard_url: /d/gputally-workload?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.namespace }}&var-namespace={{ . | urlquery }}{{ end }}{{ with $labels.workload }}&var-workload={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallySuspectedHang.md
  - alert: GputallySuspectedStraggler
    expr: |-
      (
        cluster:gputally_workload_suspected_straggler:chosen
        * on (cluster, namespace, workload, workload_kind) group_left (scheduler, queue)
        topk by (cluster, namespace, workload, workload_kind) (1, workload:gputally_pod_queue_info:first)
      )
      or on (cluster, namespace, workload, workload_kind)
      cluster:gputally_workload_suspected_straggler:chosen
    for: 2m
    labels:
      severity: info
      audience: owner
    annotations:
      summary: One GPU may be holding a workload back.
      description: GPU {{ $labels.gpu }} of {{ $labels.node }} ({{ $labels.uuid }}) runs slower than the other GPUs of {{ if $labels.workload }}{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }}{{ else }}a pod of namespace {{ $labels.namespace }}{{ end }}{{ if $labels.queue }}{{ if ne $labels.scheduler "none" }} in {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }}{{ end }}.
      dashboard_url: /d/gputally-workload?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.namespace }}&var-namespace={{ . | urlquery }}{{ end }}{{ with $labels.workload }}&var-workload={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallySuspectedStraggler.md
  - alert: GputallyAllocatedIdle
    expr: |-
      (
        (max by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{state="idle", workload_kind!~"Deployment|InferenceService|LeaderWorkerSet|RayService"}) >= 0.1)
        * on (cluster, namespace, workload, workload_kind) group_left (scheduler, queue)
        topk by (cluster, namespace, workload, workload_kind) (1, workload:gputally_pod_queue_info:first)
      )
      or on (cluster, namespace, workload, workload_kind)
      (max by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{state="idle", workload_kind!~"Deployment|InferenceService|LeaderWorkerSet|RayService"}) >= 0.1)
    for: 50m
    labels:
      severity: info
      audience: owner
    annotations:
      summary: A workload holds GPUs that it does not use.
      description: '{{ $value | printf "%.4g" }} of the GPUs of {{ if $labels.workload }}{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }}{{ else }}a pod of namespace {{ $labels.namespace }}{{ end }}{{ if $labels.queue }}{{ if ne $labels.scheduler "none" }} in {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }}{{ end }} are idle.'
      dashboard_url: /d/gputally-workload?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.namespace }}&var-namespace={{ . | urlquery }}{{ end }}{{ with $labels.workload }}&var-workload={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyAllocatedIdle.md
  - alert: GputallyIdleWhileOthersWait
    expr: |-
      (
        (cluster:gputally_workload_blocking_idle_gpus:chosen >= 1)
        * on (cluster, namespace, workload, workload_kind) group_left (scheduler, queue)
        topk by (cluster, namespace, workload, workload_kind) (1, workload:gputally_pod_queue_info:first)
      )
      or on (cluster, namespace, workload, workload_kind)
      (cluster:gputally_workload_blocking_idle_gpus:chosen >= 1)
    for: 20m
    labels:
      severity: warning
      audience: owner
    annotations:
      summary: Idle GPUs keep another queue waiting.
      description: '{{ $value | printf "%.4g" }} of the GPUs of {{ if $labels.workload }}{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }}{{ else }}a pod of namespace {{ $labels.namespace }}{{ end }}{{ if $labels.queue }}{{ if ne $labels.scheduler "none" }} in {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }}{{ end }} are idle, and work of another queue could use them.'
      dashboard_url: /d/gputally-workload?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.namespace }}&var-namespace={{ . | urlquery }}{{ end }}{{ with $labels.workload }}&var-workload={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyIdleWhileOthersWait.md
  - alert: GputallyVGPUNearMemoryLimit
    expr: |-
      (
        (
          ((
            (max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_memory_used_bytes{job="gputally-exporter"}))
            / on (cluster, node, gpu, uuid, namespace, pod, container)
            (max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_memory_limit_bytes{job="gputally-exporter"}) > 0)
          )
          and on (cluster, node, gpu, uuid, namespace, pod, container)
          (max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job="gputally-exporter"}) < 1)) >= 0.95
        )
        * on (cluster, namespace, pod) group_left (workload, workload_kind, scheduler, queue)
        topk by (cluster, namespace, pod) (1, pod:gputally_pod_info:kept)
      )
      or on (cluster, namespace, pod)
      (
        ((
          (max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_memory_used_bytes{job="gputally-exporter"}))
          / on (cluster, node, gpu, uuid, namespace, pod, container)
          (max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_memory_limit_bytes{job="gputally-exporter"}) > 0)
        )
        and on (cluster, node, gpu, uuid, namespace, pod, container)
        (max by (cluster, node, gpu, uuid, namespace, pod, container) (gputally_container_allocated_gpus{job="gputally-exporter"}) < 1)) >= 0.95
      )
    for: 10m
    labels:
      severity: info
      audience: owner
    annotations:
      summary: A container has nearly filled its share of a GPU's memory.
      description: Container {{ $labels.container }} of pod {{ $labels.namespace }}/{{ $labels.pod }} uses {{ $value | humanizePercentage }} of its memory limit on GPU {{ $labels.gpu }} of {{ $labels.node }} ({{ $labels.uuid }}).
      dashboard_url: /d/gputally-shared?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.node }}&var-node={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyVGPUNearMemoryLimit.md
  - alert: GputallyWorkloadCannotRun
    expr: cluster:gputally_workload_blocked:chosen
    for: 15m
    labels:
      severity: warning
      audience: owner
    annotations:
      summary: A workload cannot start, however long it waits.
      description: '{{ if $labels.workload }}{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }}{{ else }}a pod of namespace {{ $labels.namespace }}{{ end }}{{ if $labels.queue }}{{ if ne $labels.scheduler "none" }} in {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }}{{ end }} cannot start: {{ $labels.reason }}. Run: gputally why {{ $labels.namespace }}/{{ $labels.workload }}'
      dashboard_url: /d/gputally-queues?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.scheduler }}&var-scheduler={{ . | urlquery }}{{ end }}{{ with $labels.queue }}&var-queue={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyWorkloadCannotRun.md
  - alert: GputallyWorkloadStalled
    expr: cluster:gputally_workload_stalled:chosen
    for: 30m
    labels:
      severity: warning
      audience: owner
    annotations:
      summary: A workload waits for something other than GPUs or quota.
      description: '{{ if $labels.workload }}{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }}{{ else }}a pod of namespace {{ $labels.namespace }}{{ end }}{{ if $labels.queue }}{{ if ne $labels.scheduler "none" }} in {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }}{{ end }} is held up: {{ $labels.reason }}. Run: gputally why {{ $labels.namespace }}/{{ $labels.workload }}'
      dashboard_url: /d/gputally-queues?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.scheduler }}&var-scheduler={{ . | urlquery }}{{ end }}{{ with $labels.queue }}&var-queue={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyWorkloadStalled.md
  - alert: GputallyStuckPodsHoldGPUs
    expr: |-
      (
        (max by (cluster, namespace, workload, workload_kind, state) (last_over_time(cluster:gputally_workload_stuck_gpus:chosen[5m])))
        * on (cluster, namespace, workload, workload_kind) group_left (scheduler, queue)
        topk by (cluster, namespace, workload, workload_kind) (1, workload:gputally_pod_queue_info:first)
      )
      or on (cluster, namespace, workload, workload_kind)
      (max by (cluster, namespace, workload, workload_kind, state) (last_over_time(cluster:gputally_workload_stuck_gpus:chosen[5m])))
    for: 20m
    labels:
      severity: warning
      audience: owner
    annotations:
      summary: GPUs are held by pods that cannot start, or that do not end.
      description: '{{ $value | printf "%.4g" }} of the GPUs of {{ if $labels.workload }}{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }}{{ else }}a pod of namespace {{ $labels.namespace }}{{ end }}{{ if $labels.queue }}{{ if ne $labels.scheduler "none" }} in {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }}{{ end }} are held by stuck pods: {{ $labels.state }}. Run: gputally stuck -n {{ $labels.namespace }}'
      dashboard_url: /d/gputally-workload?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.namespace }}&var-namespace={{ . | urlquery }}{{ end }}{{ with $labels.workload }}&var-workload={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyStuckPodsHoldGPUs.md
  - alert: GputallyAdmittedButUnplaced
    expr: |-
      cluster:gputally_workload_unplaced_pods:chosen
      or on (cluster, scheduler, queue)
      (
        (cluster:gputally_queue_podless_workloads:chosen > 0)
        and on (cluster, scheduler, queue)
        (cluster:gputally_queue_unplaced_gpus:chosen > 0)
      )
    for: 15m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: Admitted work holds quota and does not run.
      description: '{{ if $labels.workload }}{{ $value | printf "%.4g" }} of the pods of {{ if $labels.workload }}{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }}{{ else }}a pod of namespace {{ $labels.namespace }}{{ end }}{{ if $labels.queue }}{{ if ne $labels.scheduler "none" }} in {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }}{{ end }} have no node{{ else }}{{ $value | printf "%.4g" }} admitted workloads of {{ $labels.scheduler }} queue {{ $labels.queue }} have no pods{{ end }}.'
      dashboard_url: /d/gputally-queues?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.scheduler }}&var-scheduler={{ . | urlquery }}{{ end }}{{ with $labels.queue }}&var-queue={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyAdmittedButUnplaced.md
  - alert: GputallyTeamIdle
    expr: |-
      label_replace(sum by (cluster, dimension, value) (
        cluster:gputally_workload_attribution_info:chosen{dimension="team", value!~"|\\(other\\)"}
        * on (cluster, namespace, workload, workload_kind) group_left ()
        max by (cluster, namespace, workload, workload_kind) (cluster:gputally_workload_gpus:chosen{state="idle", workload_kind!~"Deployment|InferenceService|LeaderWorkerSet|RayService"})
      ) >= 1, "team", "$1", "value", "(?s)(.*)")
    for: 50m
    labels:
      severity: info
      audience: owner
    annotations:
      summary: A team's workloads hold GPUs that they do not use.
      description: Workloads of team {{ $labels.team }} hold {{ $value | printf "%.4g" }} idle GPUs.
      dashboard_url: /d/gputally-teams?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.dimension }}&var-dimension={{ . | urlquery }}{{ end }}{{ with $labels.value }}&var-value={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyTeamIdle.md
  - alert: GputallyTeamWaiting
    expr: label_replace(sum by (cluster, dimension, value) (cluster:gputally_attributed_waiting_gpus:chosen{dimension="team", value!~"|\\(other\\)"}) >= 1, "team", "$1", "value", "(?s)(.*)")
    for: 1h
    labels:
      severity: info
      audience: owner
    annotations:
      summary: A team's work has waited for GPUs for a long time.
      description: Workloads of team {{ $labels.team }} wait for {{ $value | printf "%.4g" }} GPUs.
      dashboard_url: /d/gputally-teams?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.dimension }}&var-dimension={{ . | urlquery }}{{ end }}{{ with $labels.value }}&var-value={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyTeamWaiting.md
- name: gputally.capacity
  rules:
  - alert: GputallyPoolNotReady
    expr: |-
      (cluster:gputally_pool_condition:chosen{condition!="GuaranteesFit"} == 0)
      and on (cluster, pool)
      (cluster:gputally_pool_status:chosen{status="degraded"} == 1)
    for: 20m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: A pool is not ready.
      description: The condition {{ $labels.condition }} of pool {{ $labels.pool }} does not hold.
      dashboard_url: /d/gputally-pool?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.pool }}&var-pool={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyPoolNotReady.md
  - alert: GputallyGuaranteesExceedCapacity
    expr: max by (cluster, pool) (cluster:gputally_pool_condition:chosen{condition="GuaranteesFit"} == 0)
    for: 30m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: Queues are guaranteed more GPUs than are healthy.
      description: Pool {{ $labels.pool }} cannot meet all its queues' guarantees at once.
      dashboard_url: /d/gputally-pool?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.pool }}&var-pool={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyGuaranteesExceedCapacity.md
  - alert: GputallyQueueBelowGuarantee
    expr: |-
      (
        min by (cluster, scheduler, queue) (
          (cluster:gputally_queue_guaranteed_gpus:chosen > 0)
          - on (cluster, scheduler, queue, flavor)
          (sum by (cluster, scheduler, queue, flavor) (cluster:gputally_queue_gpus:chosen))
        ) >= 1
      )
      >= on (cluster, scheduler, queue)
      (
        (sum by (cluster, scheduler, queue) (cluster:gputally_queue_waiting_gpus:chosen{reason=~"preempted|behind_head_of_line|waiting_for_quota|placement_rules|nodes_unavailable|host_resources|fragmented|waiting_for_gpus|unknown"}) > 0)
        / on (cluster, scheduler, queue)
        (sum by (cluster, scheduler, queue) (cluster:gputally_queue_waiting_workloads:chosen{reason=~"preempted|behind_head_of_line|waiting_for_quota|placement_rules|nodes_unavailable|host_resources|fragmented|waiting_for_gpus|unknown"}))
      )
    for: 30m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: A queue waits while it holds less than its guarantee.
      description: The {{ $labels.scheduler }} queue {{ $labels.queue }} is {{ $value | printf "%.4g" }} GPUs short of its guarantee, and has work that fits in it.
      dashboard_url: /d/gputally-queues?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.scheduler }}&var-scheduler={{ . | urlquery }}{{ end }}{{ with $labels.queue }}&var-queue={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyQueueBelowGuarantee.md
  - alert: GputallyStarvedWithFreeGPUs
    expr: |-
      (sum by (cluster, scheduler, queue) (cluster:gputally_queue_waiting_gpus:chosen{reason=~"preempted|behind_head_of_line|waiting_for_quota|placement_rules|host_resources|fragmented|unknown"}) > 0)
      and on (cluster, scheduler, queue)
      (
        (
          cluster:gputally_queue_pool_info:chosen
          and on (cluster, pool)
          (
            (sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{state=~"free|stranded"}) >= 1)
            and on (cluster, pool)
            (cluster:gputally_pool_waiting_gpus:chosen > 0)
          )
        )
        or
        (
          cluster:gputally_queue_info:chosen{scheduler="none"}
          and on (cluster)
          (
            (sum by (cluster, pool) (cluster:gputally_pool_gpus:chosen{state=~"free|stranded"}) >= 1)
            and on (cluster, pool)
            (cluster:gputally_pool_waiting_gpus:chosen > 0)
          )
        )
      )
    for: 30m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: Work waits beside free GPUs.
      description: '{{ if eq $labels.scheduler "none" }}Namespace {{ $labels.queue }}{{ else }}The {{ $labels.scheduler }} queue {{ $labels.queue }}{{ end }} waits for {{ $value | printf "%.4g" }} GPUs, while a pool that it can use has some free.'
      dashboard_url: /d/gputally-queues?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.scheduler }}&var-scheduler={{ . | urlquery }}{{ end }}{{ with $labels.queue }}&var-queue={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyStarvedWithFreeGPUs.md
  - alert: GputallyPreemptionChurn
    expr: sum by (cluster, scheduler, queue) (cluster:gputally_queue_evictions:increase1h{reason="Preempted"}) >= 10
    for: 5m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: A queue's work is preempted again and again.
      description: The {{ $labels.scheduler }} queue {{ $labels.queue }} has had {{ $value | printf "%.4g" }} preemptions in an hour.
      dashboard_url: /d/gputally-queues?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}{{ with $labels.scheduler }}&var-scheduler={{ . | urlquery }}{{ end }}{{ with $labels.queue }}&var-queue={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyPreemptionChurn.md
- name: gputally.itself
  rules:
  - alert: GputallyExporterMissing
    expr: |-
      (
        (
          (
            group by (cluster, node) (
              (cluster:gputally_node_exporter_up:chosen == 0)
              or
              (
                cluster:gputally_node_info:chosen
                unless on (cluster, node)
                (
                  gputally_build_info{job="gputally-exporter"}
                  or
                  cluster:gputally_node_other_exporter_info:chosen
                )
              )
            )
          )
          * on (cluster, node) group_left (pool)
          topk by (cluster, node) (1, node:gputally_node_info:kept)
        )
        or on (cluster, node)
        (
          group by (cluster, node) (
            (cluster:gputally_node_exporter_up:chosen == 0)
            or
            (
              cluster:gputally_node_info:chosen
              unless on (cluster, node)
              (
                gputally_build_info{job="gputally-exporter"}
                or
                cluster:gputally_node_other_exporter_info:chosen
              )
            )
          )
        )
      )
      or
      (
        (max by (cluster, instance) (up{job="gputally-exporter"}) == 0)
        unless on (cluster)
        instance:gputally_ledger_since_timestamp_seconds:oldest
      )
    for: 5m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: A GPU node's exporter does not report.
      description: The exporter on {{ or $labels.node $labels.instance }} does not report to Prometheus or to the aggregator, so faults of its GPUs can go unseen.
      dashboard_url: /d/gputally-itself?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyExporterMissing.md
  - alert: GputallyTelemetryStale
    expr: |-
      (
        (time() - max by (cluster, node) (gputally_snapshot_timestamp_seconds{job="gputally-exporter"}) > 300)
        * on (cluster, node) group_left (pool)
        topk by (cluster, node) (1, node:gputally_node_info:kept)
      )
      or on (cluster, node)
      (time() - max by (cluster, node) (gputally_snapshot_timestamp_seconds{job="gputally-exporter"}) > 300)
    for: 1m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: An exporter answers, but has stopped collecting.
      description: The exporter on {{ $labels.node }} last collected {{ $value | humanizeDuration }} ago.
      dashboard_url: /d/gputally-itself?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyTelemetryStale.md
  - alert: GputallyAggregatorMissing
    expr: |-
      (
        (
          group by (cluster) (
            up{job="gputally-exporter"}
            or
            (max_over_time(up{job="gputally-aggregator"}[1h]))
          )
        )
        unless on (cluster)
        (group by (cluster) (up{job="gputally-aggregator"} == 1))
      )
      or
      (
        absent(group by (cluster) (
          up{job="gputally-exporter"}
          or
          (max_over_time(up{job="gputally-aggregator"}[1h]))
        ))
      )
    for: 5m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: No aggregator answers.
      description: Prometheus reaches no gputally aggregator, so no pool, queue or workload alert can fire.
      dashboard_url: /d/gputally-itself?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyAggregatorMissing.md
  - alert: GputallyAggregatorStale
    expr: |-
      (group by (cluster) (up{job="gputally-aggregator"} == 1))
      unless on (cluster)
      instance:gputally_ledger_since_timestamp_seconds:oldest
    for: 5m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: No aggregator has a current view of the cluster.
      description: The gputally aggregator answers but has no ledger, so no pool, queue or workload alert can fire.
      dashboard_url: /d/gputally-itself?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyAggregatorStale.md
  - alert: GputallySourceDown
    expr: |-
      (
        (
          (
            (
              (
                (
                  (max by (cluster, node, source) (gputally_source_up{job="gputally-exporter", source!="kernel_log"}) == 0)
                  unless on (cluster, node)
                  (gputally_nvml_released{job="gputally-exporter"} == 1)
                )
                and on (cluster, node)
                node:gputally_node_info:kept
              )
              * on (cluster, node) group_left (pool)
              topk by (cluster, node) (1, node:gputally_node_info:kept)
            )
            or on (cluster, node)
            (
              (
                (max by (cluster, node, source) (gputally_source_up{job="gputally-exporter", source!="kernel_log"}) == 0)
                unless on (cluster, node)
                (gputally_nvml_released{job="gputally-exporter"} == 1)
              )
              and on (cluster, node)
              node:gputally_node_info:kept
            )
          )
          or
          (
            (
              (max by (cluster, node, source) (gputally_source_up{job="gputally-exporter", source="nvml"}) == 0)
              unless on (cluster, node)
              (gputally_nvml_released{job="gputally-exporter"} == 1)
            )
            unless on (cluster)
            node:gputally_node_info:kept
          )
        )
        unless on (cluster, node, source)
        (
          gputally_source_up{job="gputally-exporter", source=~"nvml|processes"}
          and on (cluster, node)
          (
            (gputally_node_expected_gpus{job="gputally-exporter"} == 0)
            and on (cluster, node)
            (gputally_node_passthrough_gpus{job="gputally-exporter"} > 0)
          )
        )
      )
      or
      (max by (cluster, source) (gputally_source_up{job="gputally-aggregator", source!="exporters"}) == 0)
    for: 15m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: gputally cannot read one of its inputs.
      description: The {{ if $labels.node }}exporter on {{ $labels.node }}{{ else }}aggregator{{ end }} cannot read {{ $labels.source }}. What depends on it is absent.
      dashboard_url: /d/gputally-itself?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallySourceDown.md
  - alert: GputallyLabelsRenamed
    expr: |-
      group by (cluster, job) (
        gputally_container_allocated_gpus{job="gputally-exporter", exported_namespace!=""}
        or
        gputally_container_allocated_gpus{job="gputally-exporter", exported_pod!=""}
        or
        gputally_container_allocated_gpus{job="gputally-exporter", exported_container!=""}
        or
        gputally_pod_info{job="gputally-aggregator", exported_namespace!=""}
        or
        gputally_pod_info{job="gputally-aggregator", exported_pod!=""}
        or
        gputally_node_info{job="gputally-aggregator", exported_node!=""}
      )
    for: 1m
    labels:
      severity: warning
      audience: operator
    annotations:
      summary: Prometheus has renamed gputally's labels to exported_*.
      description: The scrape job {{ $labels.job }} lacks honor_labels, so series name the wrong pods.
      dashboard_url: /d/gputally-itself?from=now-3h&to=now{{ with or $labels.cluster $externalLabels.cluster }}&var-cluster={{ . | urlquery }}{{ end }}
      runbook_url: /alerts/runbooks/GputallyLabelsRenamed.md
