{{- define "gputally.exporter.rules" -}}
- {apiGroups: [""], resources: [nodes, pods], verbs: [list, watch]}
- {apiGroups: [resource.k8s.io], resources: [resourceclaims, resourceslices], verbs: [list, watch]}
{{- end }}

{{- define "gputally.aggregator.rules" -}}
{{ include "gputally.exporter.rules" . }}
{{ .Files.Get "files/aggregator-rules.yaml" | trim }}
{{- if (.Values.tenants).enabled }}
- {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
- {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
{{- end }}
{{- end }}

{{- range $name := include "gputally.parts" $ | splitList " " }}
{{- $part := list $ $name }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "gputally.metadata" $part | nindent 2 }}
{{- if or (eq $name "aggregator") $.Values.exporter.apiAccess }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "gputally.name" $part }}
  labels:
    {{- include "gputally.labels" $part | nindent 4 }}
rules:
  {{- include (printf "gputally.%s.rules" $name) $ | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "gputally.name" $part }}
  labels:
    {{- include "gputally.labels" $part | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "gputally.name" $part }}
subjects:
  - kind: ServiceAccount
    name: {{ include "gputally.name" $part }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
{{- end }}
