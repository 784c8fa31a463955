{{- with .Values.prometheusRule }}
{{- if .enabled }}
{{- if and ($.Values.config).monitoring (not .rules) }}
{{- fail "config.monitoring does not change the chart's default rules. Run `gputally generate alerts --out DIR --config FILE`, and add --set-file prometheusRule.rules=DIR/rules.yaml" }}
{{- end }}
{{- $rules := .rules | default ($.Files.Get "files/rules.json") | fromYaml }}
{{- if not $.Values.aggregator.enabled }}
{{- range $group := $rules.groups }}
{{- $kept := list }}
{{- range $group.rules }}
{{- if ne (.alert | default "") "GputallyAggregatorMissing" }}{{ $kept = append $kept . }}{{ end }}
{{- end }}
{{- $_ := set $group "rules" $kept }}
{{- end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "gputally.fullname" $ }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- mergeOverwrite (include "gputally.labels" (list $ "rules") | fromYaml) (default dict .labels) | toYaml | nindent 4 }}
spec:
  groups:
    {{- required "prometheusRule.rules has no `groups`: give it the rules.yaml that `gputally generate alerts` wrote" $rules.groups | toYaml | nindent 4 }}
{{- end }}
{{- end }}
