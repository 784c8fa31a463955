# Sets every key. The prices are invented, and no command that the test runs calls these addresses.
version: 1
idle: {threshold: 0.1, window_seconds: 4}
cluster_name: demo
currency: USD
pools:
  - name: h100-training
    display_name: H100 training
    description: Multi-node training, shared by research and product.
    node_selector: {cloud.google.com/gke-nodepool: h100-training}
    scheduler: kueue
    business_types: [training]
    sharing: shared
    lending: true
    price_per_gpu_hour: 4
  - name: l40s-inference
    display_name: L40S inference
    node_selector: cloud.google.com/gke-nodepool=l40s-inference
    scheduler: volcano
    business_types: [inference]
    sharing: dedicated
    workspace: serving
    lending: false
    labels: {tier: production}
    price_per_gpu_hour: 1.5
queues:
  - {name: research, scheduler: kueue,
     description: Pretraining and sweeps, job_types: [training], workspace: research}
discovery: {selector: kubernetes.io/service-name=exporters, namespace: gpus, port_name: http}
health:
  withheld_after_seconds: 90
  rules:
    xid_109: {verdict: healthy, fault: application, action: restart_job, meaning: Known here,
              hold_seconds: 60}
    thermal_throttle: {after_seconds: 120}
suspicion: {hang_seconds: 300, straggler_seconds: 450}
max_view_age_seconds: 180
peers:
  - {name: west, url: "https://west.invalid", console_url: "https://console.invalid/west",
     token_file: west/token, ca_file: west/ca.crt}
prometheus: {url: "https://prometheus.invalid", token_file: token, ca_file: ca.crt, tenant: gpus}
monitoring:
  cluster_label: promised_site
  exporter_selector: job="promised-exporters"
  aggregator_selector: job="promised-aggregators"
  grafana_url: https://promised-grafana.invalid
  runbook_url: https://promised-runbooks.invalid
  standby_kinds: [PromisedKind]
  alerts:
    GputallyUnlicensed: {enabled: false}
    GputallyThrottled:
      for_seconds: 1200
      pools: {promised-pool: {for_seconds: 3600}}
    GputallyAllocatedIdle:
      threshold: 1
      queues: {promised-queue: {for_seconds: 14400, threshold: 2}, standby: {enabled: false}}
  owners:
    - {receiver: promised-receiver, namespaces: [promised-namespace], queues: [research]}
