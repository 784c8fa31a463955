{{- with .Values.alertmanagerConfig }}
{{- if .enabled }}
{{- range $key := list "cluster_label" "owners" }}
{{- if and (hasKey (($.Values.config).monitoring | default dict) $key) (not $.Values.alertmanagerConfig.routes) }}
{{- fail (printf "config.monitoring.%s does not change the chart's default routes. Run `gputally generate alerts --out DIR --config FILE`, and add --set-file alertmanagerConfig.routes=DIR/alertmanagerconfig.yaml" $key) }}
{{- end }}
{{- end }}
{{- $resource := .routes | default ($.Files.Get "files/alertmanagerconfig.json") | fromYaml }}
{{- $spec := required "alertmanagerConfig.routes has no `spec`: give it the alertmanagerconfig.yaml that `gputally generate alerts` wrote" $resource.spec }}
{{- $given := .receivers | default dict }}
{{- $names := list }}
{{- range $spec.receivers }}{{ $names = append $names .name }}{{ end }}
{{- range $name := keys $given | sortAlpha }}
{{- if not (has $name $names) }}
{{- fail (printf "alertmanagerConfig.receivers has %q, which no route sends to. The receivers are %s" $name (join ", " $names)) }}
{{- end }}
{{- end }}
{{- /* An alert that these routes match no longer reaches Alertmanager's default receiver. */}}
{{- range $receiver := $spec.receivers }}
{{- if hasKey $given $receiver.name }}
{{- $_ := mergeOverwrite $receiver (omit (get $given $receiver.name) "name") }}
{{- else if eq (len $receiver) 1 }}
{{- fail (printf "alertmanagerConfig.receivers lacks %q, whose alerts would be dropped. Give it slackConfigs, pagerdutyConfigs or the like, or {} to drop them" $receiver.name) }}
{{- end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1alpha1
kind: AlertmanagerConfig
metadata:
  name: {{ include "gputally.fullname" $ }}
  namespace: {{ .namespace | default $.Release.Namespace | quote }}
  labels:
    {{- mergeOverwrite (include "gputally.labels" (list $ "routes") | fromYaml) (default dict .labels) | toYaml | nindent 4 }}
spec:
  {{- /* Readers of YAML 1.1, such as Ansible, fail on an = without quotes. */}}
  {{- regexReplaceAll "(?m)matchType: =$" (toYaml $spec) "matchType: '='" | nindent 2 }}
{{- end }}
{{- end }}
