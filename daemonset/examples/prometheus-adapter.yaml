# Values for the prometheus-adapter chart. A pod that works its whole share reads 1, whether that is
# a card, several, or a slice. A pod with any unmeasured share has no value.
rules:
  custom:
    - seriesQuery: gputally_container_allocated_gpus{namespace!="",pod!=""}
      resources:
        overrides:
          namespace: {resource: namespace}
          pod: {resource: pod}
      name: {matches: ^.*$, as: gputally_pod_share_used_ratio}
      metricsQuery: >-
        sum by (<<.GroupBy>>) (avg_over_time(gputally_container_utilization_ratio{<<.LabelMatchers>>}[1m]))
        / sum by (<<.GroupBy>>) (gputally_container_allocated_gpus{<<.LabelMatchers>>} > 0)
        unless on (<<.GroupBy>>) gputally_container_unmeasured{<<.LabelMatchers>>}
