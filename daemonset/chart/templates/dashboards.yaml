{{- if .Values.dashboards.enabled }}
{{- range $key := list "cluster_label" "exporter_selector" "aggregator_selector" }}
{{- if hasKey (($.Values.config).monitoring | default dict) $key }}
{{- fail (printf "config.monitoring.%s does not change the chart's default dashboards. Turn dashboards.enabled off, run `gputally generate dashboards --out DIR --config FILE`, and apply DIR/configmaps" $key) }}
{{- end }}
{{- end }}
{{- /* The chart's files have a placeholder for the unit of money. */}}
{{- $money := "none" }}
{{- with ($.Values.config).currency }}{{ $money = printf "suffix: %s" . }}{{ end }}
{{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "gputally.fullname" $ }}-{{ base $path | trimPrefix "gputally-" | trimSuffix ".json" }}-dashboard
  namespace: {{ $.Values.dashboards.namespace | default $.Release.Namespace | quote }}
  labels:
    {{- mergeOverwrite (include "gputally.labels" (list $ "dashboard") | fromYaml) (default dict $.Values.dashboards.labels) | toYaml | nindent 4 }}
  {{- with $.Values.dashboards.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  {{ base $path }}: |
    {{- $.Files.Get $path | trim | replace (toJson "suffix: CURRENCY") (toJson $money) | nindent 4 }}
{{- end }}
{{- end }}
