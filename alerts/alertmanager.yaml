# Written by `gputally generate alerts`. The receivers send nothing until you fill them in.
route:
  receiver: gputally-ticket
  routes:
  - receiver: gputally-ticket
    matchers:
    - alertname=~"Gputally.+"
    group_by:
    - cluster
    - alertname
    group_wait: 30s
    group_interval: 5m
    repeat_interval: 24h
    routes:
    - receiver: gputally-page
      matchers:
      - severity="critical"
      group_by:
      - cluster
      - node
      repeat_interval: 4h
    - receiver: gputally-owner
      matchers:
      - audience="owner"
      group_by:
      - cluster
      - namespace
      - workload
      - team
      routes: []
    - receiver: gputally-ticket
      matchers:
      - alertname=~"GputallyGPUNeedsReplacement"
      group_by:
      - cluster
      - node
      repeat_interval: 4h
    - receiver: gputally-ticket
      matchers:
      - uuid!=""
      group_by:
      - cluster
      - node
inhibit_rules:
- source_matchers:
  - alertname=~"GputallyGPULost"
  - node!=""
  target_matchers:
  - alertname=~"Gputally.+"
  - alertname!~"GputallyGPULost"
  equal:
  - cluster
  - node
- source_matchers:
  - alertname=~"GputallyDriverUnresponsive"
  - node!=""
  target_matchers:
  - alertname=~"Gputally.+"
  - alertname!~"GputallyGPULost|GputallyDriverUnresponsive"
  equal:
  - cluster
  - node
- source_matchers:
  - alertname=~"Gputally.+"
  - severity="critical"
  - uuid!=""
  target_matchers:
  - alertname=~"Gputally.+"
  - alertname!~"GputallyGPUNeedsReplacement"
  - severity!="critical"
  equal:
  - cluster
  - uuid
- source_matchers:
  - alertname=~"Gputally.+"
  - severity="critical"
  - namespace!=""
  - workload!=""
  target_matchers:
  - alertname=~"GputallyApplicationXid|GputallySuspectedHang|GputallySuspectedStraggler|GputallyAllocatedIdle|GputallyIdleWhileOthersWait|GputallyAdmittedButUnplaced"
  equal:
  - cluster
  - namespace
  - workload
- source_matchers:
  - alertname=~"Gputally.+"
  - severity="critical"
  - pool!=""
  target_matchers:
  - alertname=~"GputallyGuaranteesExceedCapacity"
  equal:
  - cluster
  - pool
- source_matchers:
  - alertname=~"GputallyGPULost|GputallyDriverUnresponsive|GputallyFabricUnhealthy|GputallyGPUNeedsReset|GputallyGPUNeedsReplacement|GputallyGPUMissing"
  - node!=""
  target_matchers:
  - alertname=~"GputallyGPUWithheld"
  equal:
  - cluster
  - node
- source_matchers:
  - alertname=~"GputallyGPULost|GputallyDriverUnresponsive|GputallyFabricUnhealthy|GputallyGPUNeedsReset|GputallyGPUNeedsReplacement|GputallyGPUMissing|GputallyGPUWithheld"
  - pool!=""
  target_matchers:
  - alertname=~"GputallyPoolNotReady"
  - condition="CardsAdvertised"
  equal:
  - cluster
  - pool
- source_matchers:
  - alertname=~"GputallyGPULost|GputallyDriverUnresponsive|GputallyFabricUnhealthy|GputallyGPUNeedsReset|GputallyGPUNeedsReplacement|GputallyGPUMissing"
  - pool!=""
  target_matchers:
  - alertname=~"GputallyPoolNotReady"
  - condition="GpusUsable"
  equal:
  - cluster
  - pool
- source_matchers:
  - alertname=~"GputallyExporterMissing"
  - node!=""
  target_matchers:
  - alertname=~"GputallyTelemetryStale|GputallySourceDown"
  equal:
  - cluster
  - node
- source_matchers:
  - alertname=~"GputallyExporterMissing"
  - pool!=""
  target_matchers:
  - alertname=~"GputallyPoolNotReady"
  - condition="ExportersReporting"
  equal:
  - cluster
  - pool
- source_matchers:
  - alertname=~"GputallyWorkloadCannotRun|GputallyWorkloadStalled"
  - namespace!=""
  - workload!=""
  target_matchers:
  - alertname=~"GputallyAdmittedButUnplaced"
  equal:
  - cluster
  - namespace
  - workload
- source_matchers:
  - alertname=~"GputallyStuckPodsHoldGPUs"
  - namespace!=""
  - workload!=""
  target_matchers:
  - alertname=~"GputallyAllocatedIdle"
  equal:
  - cluster
  - namespace
  - workload
- source_matchers:
  - alertname=~"GputallyQueueBelowGuarantee"
  - scheduler!=""
  - queue!=""
  target_matchers:
  - alertname=~"GputallyStarvedWithFreeGPUs"
  equal:
  - cluster
  - scheduler
  - queue
- source_matchers:
  - alertname=~"GputallyAggregatorStale"
  target_matchers:
  - alertname=~"GputallySourceDown"
  - node=""
  equal:
  - cluster
- source_matchers:
  - alertname=~"GputallyLabelsRenamed"
  target_matchers:
  - alertname=~"Gputally.+"
  - audience="owner"
  equal:
  - cluster
receivers:
- name: gputally-page
- name: gputally-ticket
- name: gputally-owner
