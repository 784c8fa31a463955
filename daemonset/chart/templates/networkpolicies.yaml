{{- if .Values.networkPolicy.enabled }}
{{- $aggregator := dict "podSelector" (dict "matchLabels" (include "gputally.selector" (list $ "aggregator") | fromYaml)) }}
{{- $others := dict "exporter" (list $aggregator) "aggregator" .Values.networkPolicy.clients }}
{{- $scrapers := default list .Values.networkPolicy.scrapers }}
{{- if (.Values.history).enabled }}
{{- $scrapers = append $scrapers (dict "podSelector" (dict "matchLabels" (include "gputally.selector" (list $ "history") | fromYaml))) }}
{{- end }}
{{- range $name := include "gputally.parts" $ | splitList " " }}
{{- $part := list $ $name }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "gputally.metadata" $part | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "gputally.selector" $part | nindent 6 }}
  policyTypes: [Ingress]
  {{- /* An empty `from` would let everyone in. */}}
  {{- with concat $scrapers (default list (get $others $name)) }}
  ingress:
    - ports: [{port: metrics}]
      from:
        {{- toYaml . | nindent 8 }}
  {{- end }}
{{- end }}
{{- end }}
