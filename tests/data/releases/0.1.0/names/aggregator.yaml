columns of /?csv=: active_gpus busy_gpus free_gpus gpus idle_gpus largest_fit_gpus ledger measured_gpus
  name status stranded_gpus unavailable_gpus unhealthy_gpus unmeasured_gpus waiting_workloads
columns of /idle?csv=: allocated_gpus cost cost_per_hour idle_gpus idle_seconds pools queues workload
  would_start
columns of /incidents?csv=: action cards fault message reason since verdict workload_gpus workloads
columns of /nodes?csv=: active_gpus allocated_gpus busy_gpus exporter free_gpus gpus idle_gpus ledger
  measured_gpus models name pool status stranded_gpus unavailable_gpus unhealthy_gpus unmeasured_gpus
columns of /pool?name=h100-training&csv=: active_gpus allocated_gpus busy_gpus exporter free_gpus gpus
  idle_gpus ledger measured_gpus models name pool status stranded_gpus unavailable_gpus unhealthy_gpus
  unmeasured_gpus
columns of /pool?name=h100-training&csv=conditions: changed message name state
columns of /pools?csv=: active_gpus business_types busy_gpus cluster compute_modes cpu_allocated_ratio
  display_name free_gpus gpu_allocated_ratio gpus idle_gpus labels measured_gpus memory_allocated_ratio
  models name nodes scheduler status stranded_gpus unavailable_gpus unhealthy_gpus unmeasured_gpus workspace
columns of /queue?scheduler=kueue&name=product&csv=flavors: active_gpus allocated_gpus borrowed_gpus bound_nodes
  busy_gpus flavor guaranteed_gpus idle_gpus lent_gpus limit_gpus measured_gpus node_selector queue quota
  unhealthy_gpus unmeasured_gpus
columns of /queue?scheduler=kueue&name=product&csv=nodes: active_gpus allocated_gpus busy_gpus exporter
  free_gpus gpus idle_gpus ledger measured_gpus models name pool status stranded_gpus unavailable_gpus
  unhealthy_gpus unmeasured_gpus
columns of /queue?scheduler=kueue&name=product&csv=running: active_gpus allocated_gpus busy_gpus idle_gpus
  kind ledger measured_gpus pods unhealthy_gpus unmeasured_gpus workload
columns of /queue?scheduler=kueue&name=product&csv=waiting: gpus message placed_pods position priority
  reason seconds unplaced_pods workload
columns of /queues?csv=: active_gpus allocated_gpus borrowed_gpus busy_gpus cluster display_name guaranteed_gpus
  idle_gpus labels lent_gpus limit_gpus measured_gpus name oldest_wait_seconds quota scheduler state uid
  unhealthy_gpus unmeasured_gpus waiting_gpus waiting_workloads workspace
columns of /workload?namespace=research&name=pretrain&kind=Job&csv=: allocated_gpus gpu memory_limit_bytes
  memory_used_bytes modes node pod states utilization uuid
columns of /workloads?csv=: active_gpus allocated_gpus busy_gpus idle_gpus kind ledger measured_gpus pods
  queues reason status unhealthy_gpus unmeasured_gpus workload
keys of /api/v1/cards: items items.certain items.findings items.findings.action items.findings.fault items.findings.holder
  items.findings.holder.container items.findings.holder.namespace items.findings.holder.pod items.findings.message
  items.findings.reason items.findings.since items.findings.verdict items.gpu items.holders items.holders.allocated_gpus
  items.holders.at_least items.holders.gpu items.holders.gpu_instances items.holders.idle_seconds items.holders.memory_limit_bytes
  items.holders.memory_used_bytes items.holders.modes items.holders.namespace items.holders.node items.holders.pod
  items.holders.states items.holders.unmeasured items.holders.utilization items.holders.uuid items.holders.workload
  items.holders.workload_kind items.memory_total_bytes items.memory_used_bytes items.model items.node
  items.pool items.power_watts items.slices items.slices.activity items.slices.gpu_instance items.slices.memory_total_bytes
  items.slices.memory_used_bytes items.slices.profile items.states items.temperature_celsius items.utilization
  items.uuid items.verdict simulated sources sources.message sources.name sources.up taken_at use_measured
  version view_age_seconds
keys of /api/v1/events: items items.at items.cause items.event items.kind items.name items.namespace items.queue
  items.queue.name items.queue.scheduler simulated sources sources.message sources.name sources.up taken_at
  use_measured version view_age_seconds
keys of /api/v1/idle: items items.allocated_gpus items.at_least items.cost items.cost_per_hour items.currency
  items.idle_gpus items.idle_seconds items.kind items.name items.namespace items.pools items.queues items.queues.name
  items.queues.scheduler items.would_start items.would_start.kind items.would_start.name items.would_start.namespace
  items.would_start_count simulated sources sources.message sources.name sources.up taken_at use_measured
  version view_age_seconds
keys of /api/v1/incidents: items items.action items.cards items.cards.gpu items.cards.node items.cards.uuid
  items.evidence items.fault items.id items.message items.pods items.pods.name items.pods.namespace items.pods.workload
  items.pods.workload_kind items.reason items.since items.suspected items.verdict items.workloads items.workloads.allocated_cost_per_hour
  items.workloads.allocated_gpus items.workloads.busy_gpus items.workloads.holds_quota items.workloads.kind
  items.workloads.measured_gpus items.workloads.memory_used_bytes items.workloads.name items.workloads.namespace
  items.workloads.pending items.workloads.pods items.workloads.pods.cards items.workloads.pods.name items.workloads.pods.node
  items.workloads.pods.queues items.workloads.pods.queues.name items.workloads.pods.queues.scheduler items.workloads.power_watts
  items.workloads.priced_gpus items.workloads.queues items.workloads.queues.name items.workloads.queues.scheduler
  items.workloads.reason items.workloads.states items.workloads.waiting simulated sources sources.message
  sources.name sources.up taken_at use_measured version view_age_seconds
keys of /api/v1/namespaces: items items.allocated_cost_per_hour items.allocated_gpus items.busy_gpus items.measured_gpus
  items.memory_used_bytes items.name items.power_watts items.priced_gpus items.states simulated sources
  sources.message sources.name sources.up taken_at use_measured version view_age_seconds
keys of /api/v1/nodes: items items.advertised_gpus items.allocatable_gpus items.allocated_cost_per_hour
  items.allocated_gpus items.busy_gpus items.cordoned items.exporter_message items.exporter_up items.gpus
  items.measured_gpus items.memory_used_bytes items.models items.name items.pool items.power_watts items.priced_gpus
  items.ready items.states items.withheld_gpus simulated sources sources.message sources.name sources.up
  taken_at use_measured version view_age_seconds
keys of /api/v1/pools: items items.allocated_cost_per_hour items.allocated_gpus items.business_types items.busy_gpus
  items.compute_modes items.conditions items.conditions.changed_at items.conditions.message items.conditions.name
  items.conditions.ok items.conditions.or_earlier items.configured items.cpu_cores items.cpu_cores.allocated
  items.cpu_cores.total items.description items.display_name items.flavors items.gpu_memory_bytes items.gpu_memory_bytes.allocated
  items.gpu_memory_bytes.total items.gpus items.labels items.largest_fit_gpus items.lending items.measured_gpus
  items.memory_bytes items.memory_bytes.allocated items.memory_bytes.total items.memory_used_bytes items.models
  items.name items.node_names items.nodes items.power_watts items.price_per_gpu_hour items.priced_gpus
  items.queues items.queues.name items.queues.scheduler items.scheduler items.sharing items.states items.status
  items.waiting_gpus items.waiting_workloads items.workspace simulated sources sources.message sources.name
  sources.up taken_at use_measured version view_age_seconds
keys of /api/v1/queues: items items.allocated_cost_per_hour items.allocated_gpus items.borrowed_gpus items.bound_node_names
  items.bound_nodes items.busy_gpus items.cohort items.cohort_path items.description items.deserved_gpus
  items.deserved_is_estimate items.display_name items.evictions items.evictions.cause items.evictions.of_present_workloads
  items.evictions.reason items.evictions.since_start items.flavors items.flavors.allocated_cost_per_hour
  items.flavors.allocated_gpus items.flavors.borrowed_gpus items.flavors.borrowing_limit_gpus items.flavors.bound_nodes
  items.flavors.busy_gpus items.flavors.guaranteed_gpus items.flavors.lendable_gpus items.flavors.lent_gpus
  items.flavors.limit_gpus items.flavors.measured_gpus items.flavors.memory_used_bytes items.flavors.name
  items.flavors.node_selector items.flavors.power_watts items.flavors.priced_gpus items.flavors.states
  items.guaranteed_gpus items.has_children items.job_types items.labels items.lent_gpus items.limit_gpus
  items.line items.line.gpus items.line.kind items.line.name items.line.namespace items.line.pending items.line.placed_pods
  items.line.position items.line.priority items.line.reason items.line.seconds items.line.unplaced_pods
  items.local_queues items.measured_gpus items.memory_used_bytes items.name items.node_groups items.oldest_wait_seconds
  items.open items.parent items.pending_workloads items.podless_workloads items.pools items.power_watts
  items.priced_gpus items.priority items.scheduler items.state items.states items.strategy items.uid items.unplaced_gpus
  items.waiting items.waiting.gpus items.waiting.reason items.waiting.workloads items.waiting_gpus items.waiting_workloads
  items.weight items.workspace simulated sources sources.message sources.name sources.up taken_at use_measured
  version view_age_seconds
keys of /api/v1/why/{namespace}/{name}: items items.also items.causes items.causes.message items.causes.numbers
  items.causes.reason items.causes.remedy items.causes.resource items.kind items.message items.name items.namespace
  items.numbers items.position items.priority items.queue items.queue_length items.reason items.remedy
  items.resource items.scheduler items.scheduler_message items.unevaluated items.use_measured items.waiting_gpus
  items.waiting_seconds simulated sources sources.message sources.name sources.up taken_at use_measured
  version view_age_seconds
keys of /api/v1/workloads: items items.allocated_cost_per_hour items.allocated_gpus items.busy_gpus items.holds_quota
  items.kind items.measured_gpus items.memory_used_bytes items.name items.namespace items.pending items.pods
  items.pods.cards items.pods.name items.pods.node items.pods.queues items.pods.queues.name items.pods.queues.scheduler
  items.power_watts items.priced_gpus items.queues items.queues.name items.queues.scheduler items.reason
  items.states items.waiting simulated sources sources.message sources.name sources.up taken_at use_measured
  version view_age_seconds
labels of gputally_build_info: version
labels of gputally_cluster_view_age_seconds: ''
labels of gputally_cycle_duration_seconds: ''
labels of gputally_incident_info: action fault gpu node pool reason uuid verdict
labels of gputally_incident_pod_info: gpu namespace node pod reason uuid workload workload_kind
labels of gputally_incident_workload_gpus: gpu namespace node queue reason scheduler uuid workload workload_kind
labels of gputally_ledger_since_timestamp_seconds: ''
labels of gputally_malformed_objects_total: resource
labels of gputally_namespace_busy_gpus: namespace
labels of gputally_namespace_gpus: namespace state
labels of gputally_namespace_measured_gpus: namespace
labels of gputally_namespace_memory_used_bytes: namespace
labels of gputally_namespace_power_watts: namespace
labels of gputally_node_advertised_gpus: node
labels of gputally_node_allocatable_gpus: node
labels of gputally_node_exporter_up: node
labels of gputally_node_info: node pool
labels of gputally_node_physical_gpus: node
labels of gputally_node_withheld_gpus: node
labels of gputally_pod_info: namespace pod workload workload_kind
labels of gputally_pod_queue_info: namespace pod queue scheduler
labels of gputally_pool_allocated_gpus: pool
labels of gputally_pool_busy_gpus: pool
labels of gputally_pool_condition: condition pool
labels of gputally_pool_cpu_allocated_cores: pool
labels of gputally_pool_cpu_cores: pool
labels of gputally_pool_gpu_memory_allocated_bytes: pool
labels of gputally_pool_gpu_memory_bytes: pool
labels of gputally_pool_gpus: model pool state
labels of gputally_pool_host_memory_allocated_bytes: pool
labels of gputally_pool_host_memory_bytes: pool
labels of gputally_pool_info: display_name pool scheduler sharing workspace
labels of gputally_pool_largest_fit_gpus: pool
labels of gputally_pool_measured_gpus: pool
labels of gputally_pool_memory_used_bytes: pool
labels of gputally_pool_nodes: pool
labels of gputally_pool_power_watts: pool
labels of gputally_pool_status: pool status
labels of gputally_pool_waiting_gpus: pool
labels of gputally_pool_waiting_workloads: pool
labels of gputally_queue_borrowed_gpus: flavor queue scheduler
labels of gputally_queue_bound_nodes: queue scheduler
labels of gputally_queue_busy_gpus: flavor queue scheduler
labels of gputally_queue_deserved_gpus: estimated queue scheduler
labels of gputally_queue_gpus: flavor queue scheduler state
labels of gputally_queue_guaranteed_gpus: flavor queue scheduler
labels of gputally_queue_info: cohort parent queue scheduler
labels of gputally_queue_lent_gpus: flavor queue scheduler
labels of gputally_queue_limit_gpus: flavor queue scheduler
labels of gputally_queue_measured_gpus: flavor queue scheduler
labels of gputally_queue_memory_used_bytes: flavor queue scheduler
labels of gputally_queue_oldest_wait_seconds: queue scheduler
labels of gputally_queue_open: queue scheduler
labels of gputally_queue_pending_workloads: queue scheduler
labels of gputally_queue_podless_workloads: queue scheduler
labels of gputally_queue_pool_info: pool queue scheduler
labels of gputally_queue_power_watts: flavor queue scheduler
labels of gputally_queue_unplaced_gpus: queue scheduler
labels of gputally_queue_waiting_gpus: queue reason scheduler
labels of gputally_queue_waiting_workloads: queue reason scheduler
labels of gputally_simulated: ''
labels of gputally_snapshot_timestamp_seconds: ''
labels of gputally_source_up: source
labels of gputally_workload_blocked: namespace queue reason scheduler workload workload_kind
labels of gputally_workload_blocking_idle_gpus: namespace workload workload_kind
labels of gputally_workload_busy_gpus: namespace workload workload_kind
labels of gputally_workload_gpus: namespace state workload workload_kind
labels of gputally_workload_measured_gpus: namespace workload workload_kind
labels of gputally_workload_memory_used_bytes: namespace workload workload_kind
labels of gputally_workload_power_watts: namespace workload workload_kind
labels of gputally_workload_unplaced_pods: namespace queue scheduler workload workload_kind
parameters of /api/v1/cards: node pool
parameters of /api/v1/events: ''
parameters of /api/v1/idle: ''
parameters of /api/v1/incidents: ''
parameters of /api/v1/namespaces: ''
parameters of /api/v1/nodes: ''
parameters of /api/v1/pools: ''
parameters of /api/v1/queues: ''
parameters of /api/v1/why/{namespace}/{name}: name namespace
parameters of /api/v1/workloads: ''
reply of /api/v1/cards: items items.certain items.findings items.gpu items.holders items.memory_total_bytes
  items.memory_used_bytes items.model items.node items.pool items.power_watts items.slices items.states
  items.temperature_celsius items.utilization items.uuid items.verdict simulated sources sources.message
  sources.name sources.up taken_at use_measured version view_age_seconds
reply of /api/v1/events: items simulated sources sources.message sources.name sources.up taken_at use_measured
  version view_age_seconds
reply of /api/v1/idle: items items.allocated_gpus items.at_least items.cost items.cost_per_hour items.currency
  items.idle_gpus items.idle_seconds items.kind items.name items.namespace items.pools items.queues items.would_start
  items.would_start_count simulated sources sources.message sources.name sources.up taken_at use_measured
  version view_age_seconds
reply of /api/v1/incidents: items items.action items.cards items.evidence items.fault items.id items.message
  items.pods items.reason items.since items.suspected items.verdict items.workloads simulated sources
  sources.message sources.name sources.up taken_at use_measured version view_age_seconds
reply of /api/v1/namespaces: items items.allocated_cost_per_hour items.allocated_gpus items.busy_gpus
  items.measured_gpus items.memory_used_bytes items.name items.power_watts items.priced_gpus items.states
  simulated sources sources.message sources.name sources.up taken_at use_measured version view_age_seconds
reply of /api/v1/nodes: items items.advertised_gpus items.allocatable_gpus items.allocated_cost_per_hour
  items.allocated_gpus items.busy_gpus items.cordoned items.exporter_message items.exporter_up items.gpus
  items.measured_gpus items.memory_used_bytes items.models items.name items.pool items.power_watts items.priced_gpus
  items.ready items.states items.withheld_gpus simulated sources sources.message sources.name sources.up
  taken_at use_measured version view_age_seconds
reply of /api/v1/pools: items items.allocated_cost_per_hour items.allocated_gpus items.business_types
  items.busy_gpus items.compute_modes items.conditions items.configured items.cpu_cores items.description
  items.display_name items.flavors items.gpu_memory_bytes items.gpus items.labels items.largest_fit_gpus
  items.lending items.measured_gpus items.memory_bytes items.memory_used_bytes items.models items.name
  items.node_names items.nodes items.power_watts items.price_per_gpu_hour items.priced_gpus items.queues
  items.scheduler items.sharing items.states items.status items.waiting_gpus items.waiting_workloads items.workspace
  simulated sources sources.message sources.name sources.up taken_at use_measured version view_age_seconds
reply of /api/v1/queues: items items.allocated_cost_per_hour items.allocated_gpus items.borrowed_gpus
  items.bound_node_names items.bound_nodes items.busy_gpus items.cohort items.cohort_path items.description
  items.deserved_gpus items.deserved_is_estimate items.display_name items.evictions items.flavors items.guaranteed_gpus
  items.has_children items.job_types items.labels items.lent_gpus items.limit_gpus items.line items.local_queues
  items.measured_gpus items.memory_used_bytes items.name items.node_groups items.oldest_wait_seconds items.open
  items.parent items.pending_workloads items.podless_workloads items.pools items.power_watts items.priced_gpus
  items.priority items.scheduler items.state items.states items.strategy items.uid items.unplaced_gpus
  items.waiting items.waiting_gpus items.waiting_workloads items.weight items.workspace simulated sources
  sources.message sources.name sources.up taken_at use_measured version view_age_seconds
reply of /api/v1/why/{namespace}/{name}: items items.also items.causes items.kind items.message items.name
  items.namespace items.numbers items.position items.priority items.queue items.queue_length items.reason
  items.remedy items.resource items.scheduler items.scheduler_message items.unevaluated items.use_measured
  items.waiting_gpus items.waiting_seconds simulated sources sources.message sources.name sources.up taken_at
  use_measured version view_age_seconds
reply of /api/v1/workloads: items items.allocated_cost_per_hour items.allocated_gpus items.busy_gpus items.holds_quota
  items.kind items.measured_gpus items.memory_used_bytes items.name items.namespace items.pending items.pods
  items.power_watts items.priced_gpus items.queues items.reason items.states items.waiting simulated sources
  sources.message sources.name sources.up taken_at use_measured version view_age_seconds
routes: / /alerts/rules.yaml /dashboards/gputally-fleet.json /healthz /idle /incidents /metrics /node?name=h100-2
  /nodes /openapi.json /pool?name=h100-training /pools /queue?scheduler=kueue&name=product /queues /readyz
  /workload?namespace=research&name=pretrain&kind=Job /workloads
