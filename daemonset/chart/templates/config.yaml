{{- $selector := printf "kubernetes.io/service-name=%s" (include "gputally.name" (list $ "exporter")) }}
{{- $own := dict "version" 1 "discovery" (dict "selector" $selector) }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "gputally.metadata" (list $ "config") | nindent 2 }}
data:
  gputally.yaml: |
    {{- mergeOverwrite $own (deepCopy (default dict .Values.config)) | toYaml | nindent 4 }}
