# Written by `gputally generate alerts`. The receivers send nothing until you fill them in.
# By default the operator applies this only to alerts about its own namespace, and most of
# these have another or none. docs/guides/kube-prometheus-stack.md lifts that limit.
apiVersion: monitoring.coreos.com/v1alpha1
kind: AlertmanagerConfig
metadata:
  name: gputally
  labels:
    app.kubernetes.io/name: gputally
spec:
  route:
    receiver: gputally-ticket
    groupBy:
    - cluster
    - alertname
    groupWait: 30s
    groupInterval: 5m
    repeatInterval: 24h
    matchers:
    - name: alertname
      matchType: =~
      value: Gputally.+
    routes:
    - receiver: gputally-page
      groupBy:
      - cluster
      - node
      repeatInterval: 4h
      matchers:
      - name: severity
        matchType: '='
        value: critical
    - receiver: gputally-owner
      groupBy:
      - cluster
      - namespace
      - workload
      - team
      matchers:
      - name: audience
        matchType: '='
        value: owner
    - receiver: gputally-ticket
      groupBy:
      - cluster
      - node
      repeatInterval: 4h
      matchers:
      - name: alertname
        matchType: =~
        value: GputallyGPUNeedsReplacement
    - receiver: gputally-ticket
      groupBy:
      - cluster
      - node
      matchers:
      - name: uuid
        matchType: '!='
        value: ''
  inhibitRules:
  - sourceMatch:
    - name: alertname
      matchType: =~
      value: GputallyGPULost
    - name: node
      matchType: '!='
      value: ''
    targetMatch:
    - name: alertname
      matchType: =~
      value: Gputally.+
    - name: alertname
      matchType: '!~'
      value: GputallyGPULost
    equal:
    - cluster
    - node
  - sourceMatch:
    - name: alertname
      matchType: =~
      value: GputallyDriverUnresponsive
    - name: node
      matchType: '!='
      value: ''
    targetMatch:
    - name: alertname
      matchType: =~
      value: Gputally.+
    - name: alertname
      matchType: '!~'
      value: GputallyGPULost|GputallyDriverUnresponsive
    equal:
    - cluster
    - node
  - sourceMatch:
    - name: alertname
      matchType: =~
      value: Gputally.+
    - name: severity
      matchType: '='
      value: critical
    - name: uuid
      matchType: '!='
      value: ''
    targetMatch:
    - name: alertname
      matchType: =~
      value: Gputally.+
    - name: alertname
      matchType: '!~'
      value: GputallyGPUNeedsReplacement
    - name: severity
      matchType: '!='
      value: critical
    equal:
    - cluster
    - uuid
  - sourceMatch:
    - name: alertname
      matchType: =~
      value: Gputally.+
    - name: severity
      matchType: '='
      value: critical
    - name: namespace
      matchType: '!='
      value: ''
    - name: workload
      matchType: '!='
      value: ''
    targetMatch:
    - name: alertname
      matchType: =~
      value: GputallyApplicationXid|GputallySuspectedHang|GputallySuspectedStraggler|GputallyAllocatedIdle|GputallyIdleWhileOthersWait|GputallyAdmittedButUnplaced
    equal:
    - cluster
    - namespace
    - workload
  - sourceMatch:
    - name: alertname
      matchType: =~
      value: Gputally.+
    - name: severity
      matchType: '='
      value: critical
    - name: pool
      matchType: '!='
      value: ''
    targetMatch:
    - name: alertname
      matchType: =~
      value: GputallyGuaranteesExceedCapacity
    equal:
    - cluster
    - pool
  - sourceMatch:
    - name: alertname
      matchType: =~
      value: GputallyGPULost|GputallyDriverUnresponsive|GputallyFabricUnhealthy|GputallyGPUNeedsReset|GputallyGPUNeedsReplacement|GputallyGPUMissing
    - name: node
      matchType: '!='
      value: ''
    targetMatch:
    - name: alertname
      matchType: =~
      value: GputallyGPUWithheld
    equal:
    - cluster
    - node
  - sourceMatch:
    - name: alertname
      matchType: =~
      value: GputallyGPULost|GputallyDriverUnresponsive|GputallyFabricUnhealthy|GputallyGPUNeedsReset|GputallyGPUNeedsReplacement|GputallyGPUMissing|GputallyGPUWithheld
    - name: pool
      matchType: '!='
      value: ''
    targetMatch:
    - name: alertname
      matchType: =~
      value: GputallyPoolNotReady
    - name: condition
      matchType: '='
      value: CardsAdvertised
    equal:
    - cluster
    - pool
  - sourceMatch:
    - name: alertname
      matchType: =~
      value: GputallyGPULost|GputallyDriverUnresponsive|GputallyFabricUnhealthy|GputallyGPUNeedsReset|GputallyGPUNeedsReplacement|GputallyGPUMissing
    - name: pool
      matchType: '!='
      value: ''
    targetMatch:
    - name: alertname
      matchType: =~
      value: GputallyPoolNotReady
    - name: condition
      matchType: '='
      value: GpusUsable
    equal:
    - cluster
    - pool
  - sourceMatch:
    - name: alertname
      matchType: =~
      value: GputallyExporterMissing
    - name: node
      matchType: '!='
      value: ''
    targetMatch:
    - name: alertname
      matchType: =~
      value: GputallyTelemetryStale|GputallySourceDown
    equal:
    - cluster
    - node
  - sourceMatch:
    - name: alertname
      matchType: =~
      value: GputallyExporterMissing
    - name: pool
      matchType: '!='
      value: ''
    targetMatch:
    - name: alertname
      matchType: =~
      value: GputallyPoolNotReady
    - name: condition
      matchType: '='
      value: ExportersReporting
    equal:
    - cluster
    - pool
  - sourceMatch:
    - name: alertname
      matchType: =~
      value: GputallyWorkloadCannotRun|GputallyWorkloadStalled
    - name: namespace
      matchType: '!='
      value: ''
    - name: workload
      matchType: '!='
      value: ''
    targetMatch:
    - name: alertname
      matchType: =~
      value: GputallyAdmittedButUnplaced
    equal:
    - cluster
    - namespace
    - workload
  - sourceMatch:
    - name: alertname
      matchType: =~
      value: GputallyStuckPodsHoldGPUs
    - name: namespace
      matchType: '!='
      value: ''
    - name: workload
      matchType: '!='
      value: ''
    targetMatch:
    - name: alertname
      matchType: =~
      value: GputallyAllocatedIdle
    equal:
    - cluster
    - namespace
    - workload
  - sourceMatch:
    - name: alertname
      matchType: =~
      value: GputallyQueueBelowGuarantee
    - name: scheduler
      matchType: '!='
      value: ''
    - name: queue
      matchType: '!='
      value: ''
    targetMatch:
    - name: alertname
      matchType: =~
      value: GputallyStarvedWithFreeGPUs
    equal:
    - cluster
    - scheduler
    - queue
  - sourceMatch:
    - name: alertname
      matchType: =~
      value: GputallyAggregatorStale
    targetMatch:
    - name: alertname
      matchType: =~
      value: GputallySourceDown
    - name: node
      matchType: '='
      value: ''
    equal:
    - cluster
  - sourceMatch:
    - name: alertname
      matchType: =~
      value: GputallyLabelsRenamed
    targetMatch:
    - name: alertname
      matchType: =~
      value: Gputally.+
    - name: audience
      matchType: '='
      value: owner
    equal:
    - cluster
  receivers:
  - name: gputally-page
  - name: gputally-ticket
  - name: gputally-owner
