# Values for the kube-prometheus-stack chart. docs/guides/kube-prometheus-stack.md explains each.
alertmanager:
  alertmanagerSpec:
    # By default an AlertmanagerConfig sees only alerts whose `namespace` label is its own namespace.
    alertmanagerConfigMatcherStrategy:
      type: OnNamespaceExceptForAlertmanagerNamespace
  config:
    # Helm replaces a list whole, so this repeats the stack's inhibitions and exempts gputally's
    # alerts from them. If you have inhibit rules of your own, add them here.
    inhibit_rules:
      - source_matchers: [severity="critical"]
        target_matchers: [severity=~"warning|info", alertname!~"Gputally.+"]
        equal: [namespace, alertname]
      - source_matchers: [severity="warning"]
        target_matchers: [severity="info", alertname!~"Gputally.+"]
        equal: [namespace, alertname]
      - source_matchers: [alertname="InfoInhibitor"]
        target_matchers: [severity="info", alertname!~"Gputally.+"]
        equal: [namespace]
      - target_matchers: [alertname="InfoInhibitor"]

prometheus:
  prometheusSpec:
    # A report on last month, made at the end of this one, reads 62 days back.
    retention: 65d
    # Without a volume, the history ends with Prometheus's pod. Size it for all that you scrape.
    storageSpec:
      volumeClaimTemplate:
        spec:
          accessModes: [ReadWriteOnce]
          resources:
            requests: {storage: 100Gi}
