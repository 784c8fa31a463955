# For a Prometheus without the operator: add these to its configuration. It must be allowed to list
# and watch pods in the namespace. With a token or TLS, see docs/guides/security.md.
scrape_configs:
  - job_name: gputally-exporter
    honor_labels: true # `namespace`, `pod` and `container` name the workload
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [gputally]}
        selectors:
          - role: pod
            label: app.kubernetes.io/name=gputally,app.kubernetes.io/component=exporter
            field: status.phase=Running
    relabel_configs:
      # By its node, so that a card stays one line when the exporter's pod is replaced.
      - {source_labels: [__meta_kubernetes_pod_node_name], target_label: instance}

  - job_name: gputally-aggregator
    honor_labels: true
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [gputally]}
        selectors:
          - role: pod
            label: app.kubernetes.io/name=gputally,app.kubernetes.io/component=aggregator
            field: status.phase=Running
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_name], target_label: instance}
