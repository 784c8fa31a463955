{{- if .Values.serviceMonitors.enabled }}
{{- range $name := include "gputally.parts" $ | splitList " " }}
{{- $part := list $ $name }}
{{- $kind := eq $name "exporter" | ternary $.Values.serviceMonitors.exporterKind "" | default "ServiceMonitor" }}
---
apiVersion: monitoring.coreos.com/v1
kind: {{ $kind }}
metadata:
  name: {{ include "gputally.name" $part }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- mergeOverwrite (include "gputally.labels" $part | fromYaml) (default dict $.Values.serviceMonitors.labels) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "gputally.selector" $part | nindent 6 }}
  {{ eq $kind "PodMonitor" | ternary "podMetricsEndpoints" "endpoints" }}:
    - port: metrics
      interval: {{ $.Values.serviceMonitors.interval }}
      honorLabels: true
      {{- with $.Values.access.tokenSecret }}
      authorization:
        credentials: {name: {{ quote . }}, key: token}
      {{- end }}
      {{- with $.Values.access.tlsSecret }}
      scheme: https
      tlsConfig:
        serverName: {{ include "gputally.serverName" $part }}
        ca:
          secret: {name: {{ quote . }}, key: ca.crt}
      {{- end }}
      relabelings:
        - {action: replace, targetLabel: job, replacement: gputally-{{ $name }}}
        {{- /* An exporter goes by its node, so that a card stays one line when its pod is replaced. */}}
        - action: replace
          targetLabel: instance
          sourceLabels: [{{ eq $name "exporter" | ternary "__meta_kubernetes_pod_node_name" "__meta_kubernetes_pod_name" }}]
        {{- /* honorLabels alone would leave these on every series that has no workload. */}}
        - {action: labeldrop, regex: namespace|pod|container|service|endpoint}
{{- end }}
{{- end }}
