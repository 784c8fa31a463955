{{/* These take $. `helm upgrade --reuse-values` from an earlier release has no `tenants`. */}}

{{- define "gputally.tenants.proxySecret" -}}
{{- if (.Values.tenants).enabled }}{{ (.Values.tenants.proxy).secret }}{{ end }}
{{- end }}

{{- define "gputally.tenants.env" -}}
{{- if not .Values.access.tokenSecret }}
{{- fail "tenants.enabled needs access.tokenSecret. Without it, Prometheus cannot scrape the aggregator, and each exporter shows its pods to anyone" }}
{{- end -}}
- {name: GPUTALLY_TENANTS, value: "true"}
{{- $tenants := .Values.tenants }}
{{- $settings := dict "TENANT_CACHE" $tenants.cacheSeconds "TENANT_AUDIENCE" $tenants.audience }}
{{- if include "gputally.tenants.proxySecret" . }}
{{- $proxy := $tenants.proxy }}
{{- $settings = merge $settings (dict
  "PROXY_SECRET_FILE" "/etc/gputally/proxy/secret"
  "PROXY_USER_HEADER" $proxy.userHeader "PROXY_GROUPS_HEADER" $proxy.groupsHeader
  "PROXY_USER_PREFIX" $proxy.userPrefix "PROXY_GROUP_PREFIX" $proxy.groupPrefix) }}
{{- end }}
{{- range $name, $value := $settings }}
{{- if $value }}
- {name: GPUTALLY_{{ $name }}, value: {{ quote $value }}}
{{- end }}
{{- end }}
{{- end }}
