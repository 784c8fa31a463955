{{- $selector := printf "kubernetes.io/service-name=%s" (include "gputally.name" (list $ "exporter")) }}
{{- $own := dict "version" 1 "discovery" (dict "selector" $selector) }}
{{- if (.Values.history).enabled }}
{{- $_ := set $own "prometheus" (dict "url" (printf "http://%s:9090" (include "gputally.serverName" (list $ "history")))) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "gputally.metadata" (list $ "config") | nindent 2 }}
data:
  gputally.yaml: |
    {{- mergeOverwrite $own (deepCopy (default dict .Values.config)) | toYaml | nindent 4 }}
