{{- if (.Values.openshift).enabled }}
{{- $exporter := list $ "exporter" }}
{{- $own := .Values.exporter }}
{{- $privileged := or $own.kernelLog (not (empty $own.driverDirectory)) }}
{{- if include "gputally.hasExporter" $ }}
{{- /* OpenShift's own `privileged` constraints would allow far more than the exporter uses. */}}
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  name: {{ include "gputally.name" $exporter }}
  labels:
    {{- include "gputally.labels" $exporter | nindent 4 }}
priority: 0
allowHostDirVolumePlugin: true
allowHostPID: {{ $own.hostPID }}
allowHostIPC: false
allowHostNetwork: false
allowHostPorts: false
allowPrivilegedContainer: {{ $privileged }}
allowPrivilegeEscalation: {{ or $privileged $own.migMonitoring }}
allowedCapabilities: {{ $own.migMonitoring | ternary "[SYS_ADMIN]" "[]" }}
defaultAddCapabilities: []
requiredDropCapabilities: [ALL]
readOnlyRootFilesystem: true
runAsUser: {type: RunAsAny}
seLinuxContext: {type: RunAsAny}
fsGroup: {type: RunAsAny}
supplementalGroups: {type: RunAsAny}
seccompProfiles: [runtime/default]
volumes: [configMap, downwardAPI, emptyDir, hostPath, projected, secret]
{{- end }}
{{- /* The default constraints would refuse the aggregator's fixed UID. */}}
{{- $constraints := dict "exporter" (include "gputally.name" $exporter) "aggregator" "nonroot-v2" }}
{{- range $name := include "gputally.parts" $ | splitList " " }}
{{- $part := list $ $name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "gputally.name" $part }}-scc
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "gputally.labels" $part | nindent 4 }}
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [{{ get $constraints $name }}]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "gputally.name" $part }}-scc
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "gputally.labels" $part | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "gputally.name" $part }}-scc
subjects:
  - kind: ServiceAccount
    name: {{ include "gputally.name" $part }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
{{- end }}
