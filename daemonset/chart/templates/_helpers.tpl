{{/* The named templates take (list $ "exporter") or (list $ "aggregator"), unless they take $. */}}

{{- define "gputally.fullname" -}}
{{- $name := contains "gputally" .Release.Name | ternary .Release.Name (printf "%s-gputally" .Release.Name) -}}
{{- $name | trunc 52 | trimSuffix "-" -}}
{{- end }}

{{- define "gputally.name" -}}
{{ include "gputally.fullname" (first .) }}-{{ last . }}
{{- end }}

{{/* The name in the certificate. Pods are reached by address, so callers check this one. */}}
{{- define "gputally.serverName" -}}
{{ include "gputally.name" . }}.{{ (first .).Release.Namespace }}.svc
{{- end }}

{{/* `helm upgrade --reuse-values` from an earlier release has no exporter.enabled. */}}
{{- define "gputally.hasExporter" -}}
{{- if ne (toString .Values.exporter.enabled) "false" }}true
{{- else if not .Values.aggregator.enabled }}{{ fail "exporter.enabled and aggregator.enabled are both false, so there is nothing to install" }}
{{- end }}
{{- end }}

{{- define "gputally.parts" -}}
{{ list (include "gputally.hasExporter" . | empty | ternary "" "exporter") (.Values.aggregator.enabled | ternary "aggregator" "") | compact | join " " }}
{{- end }}

{{- define "gputally.port" -}}
{{ eq (last .) "exporter" | ternary 9420 9421 }}
{{- end }}

{{- define "gputally.selector" -}}
app.kubernetes.io/name: gputally
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "gputally.labels" -}}
{{ include "gputally.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
{{- end }}

{{- define "gputally.metadata" -}}
name: {{ include "gputally.name" . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "gputally.labels" . | nindent 2 }}
{{- end }}

{{- define "gputally.podMetadata" -}}
{{- $own := get (first .).Values (last .) -}}
labels:
  {{- merge (include "gputally.labels" . | fromYaml) (default dict $own.podLabels) | toYaml | nindent 2 }}
{{- with $own.podAnnotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "gputally.pod" -}}
{{- $values := (first .).Values -}}
{{- $own := get $values (last .) -}}
serviceAccountName: {{ include "gputally.name" . }}
enableServiceLinks: false
{{- range $key := list "priorityClassName" "nodeSelector" "tolerations" }}
{{- with get $own $key }}
{{ dict $key . | toYaml }}
{{- end }}
{{- end }}
{{- with $values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "gputally.container" -}}
{{- $root := first . -}}
{{- $own := get $root.Values (last .) -}}
{{- $scheme := empty $root.Values.access.tlsSecret | ternary "HTTP" "HTTPS" -}}
name: {{ last . }}
image: {{ printf "%s:%s" $root.Values.image.repository ($root.Values.image.tag | default $root.Chart.AppVersion) | quote }}
imagePullPolicy: {{ $root.Values.image.pullPolicy }}
args: {{ prepend (default list $own.extraArgs) (last .) | toJson }}
ports:
  - {name: metrics, containerPort: {{ include "gputally.port" . }}}
{{- /* /healthz fails only when the server's own loop has stopped, never for a sick GPU. */}}
startupProbe:
  httpGet: {path: /healthz, port: metrics, scheme: {{ $scheme }}}
  periodSeconds: 2
  timeoutSeconds: 5
  failureThreshold: 90
livenessProbe:
  httpGet: {path: /healthz, port: metrics, scheme: {{ $scheme }}}
  periodSeconds: 30
  timeoutSeconds: 10
  failureThreshold: 4
readinessProbe:
  httpGet: {path: /readyz, port: metrics, scheme: {{ $scheme }}}
  periodSeconds: 5
  timeoutSeconds: 5
terminationMessagePolicy: FallbackToLogsOnError
resources:
  {{- toYaml $own.resources | nindent 2 }}
{{- end }}

{{/* Variables and not flags, so that `gputally doctor` in the pod has the same settings. */}}
{{- define "gputally.env" -}}
{{- $values := (first .).Values -}}
- {name: GPUTALLY_LISTEN, value: ":{{ include "gputally.port" . }}"}
- {name: GPUTALLY_INTERVAL, value: {{ (get $values (last .)).intervalSeconds | quote }}}
- {name: GPUTALLY_CONFIG, value: /etc/gputally/config/gputally.yaml}
{{- if $values.access.tokenSecret }}
- {name: GPUTALLY_TOKEN_FILE, value: /etc/gputally/token/token}
{{- end }}
{{- if $values.access.tlsSecret }}
- {name: GPUTALLY_TLS_CERT, value: /etc/gputally/tls/tls.crt}
- {name: GPUTALLY_TLS_KEY, value: /etc/gputally/tls/tls.key}
{{- end }}
{{- with (get $values (last .)).extraEnv }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{- define "gputally.mounts" -}}
{{- $values := (first .).Values -}}
- {name: config, mountPath: /etc/gputally/config, readOnly: true}
{{- if $values.access.tokenSecret }}
- {name: token, mountPath: /etc/gputally/token, readOnly: true}
{{- end }}
{{- if $values.access.tlsSecret }}
- {name: tls, mountPath: /etc/gputally/tls, readOnly: true}
{{- end }}
{{- with (get $values (last .)).extraVolumeMounts }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{- define "gputally.volumes" -}}
{{- $values := (first .).Values -}}
- name: config
  configMap: {name: {{ include "gputally.name" (list (first .) "config") }}}
{{- with $values.access.tokenSecret }}
- name: token
  secret:
    secretName: {{ quote . }}
    defaultMode: 0440
    items: [{key: token, path: token}]
{{- end }}
{{- with $values.access.tlsSecret }}
- name: tls
  secret:
    secretName: {{ quote . }}
    defaultMode: 0440
    items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}, {key: ca.crt, path: ca.crt}]
{{- end }}
{{- with (get $values (last .)).extraVolumes }}
{{ toYaml . }}
{{- end }}
{{- end }}
