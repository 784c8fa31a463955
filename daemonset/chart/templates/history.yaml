{{- if (.Values.history).enabled }}
{{- $part := list $ "history" }}
{{- $own := .Values.history }}
{{- $name := include "gputally.name" $part }}
{{- if not .Values.aggregator.enabled }}
{{- fail "history.enabled needs aggregator.enabled, since history is made of the aggregator's series" }}
{{- end }}
{{- if not (and $own.image $own.volume) }}
{{- fail "history lacks its defaults, as after `helm upgrade --reuse-values` from an earlier release: use --reset-then-reuse-values" }}
{{- end }}
{{- if and (.Values.config).monitoring (not $own.rules) }}
{{- fail "config.monitoring does not change the rules of history.enabled. Run `gputally generate alerts --out DIR --config FILE`, and add --set-file history.rules=DIR/rules.yaml" }}
{{- end }}
{{- $rules := $own.rules | default (.Files.Get "files/rules.json") }}
{{- $_ := required "history.rules has no `groups`: give it the rules.yaml that `gputally generate alerts` wrote" (fromYaml $rules).groups }}
{{- $settings := include "gputally.history.settings" $ }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "gputally.metadata" $part | nindent 2 }}
data:
  prometheus.yaml: |
    {{- $settings | nindent 4 }}
  rules.yaml: |
    {{- trim $rules | nindent 4 }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "gputally.metadata" $part | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "gputally.metadata" $part | nindent 2 }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  {{- if (.Values.openshift).enabled }}
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [nonroot-v2]
    verbs: [use]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "gputally.metadata" $part | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "gputally.metadata" $part | nindent 2 }}
spec:
  selector:
    {{- include "gputally.selector" $part | nindent 4 }}
  ports:
    - {name: http, port: 9090, targetPort: http}
---
{{- /* Prometheus asks for no token and holds every namespace's history, so this is not optional. */}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "gputally.metadata" $part | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "gputally.selector" $part | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: http}]
      from:
        - podSelector:
            matchLabels:
              {{- include "gputally.selector" (list $ "aggregator") | nindent 14 }}
        {{- with $own.clients }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "gputally.metadata" $part | nindent 2 }}
spec:
  replicas: 1
  serviceName: {{ $name }}
  # With the default, a pod that never became ready would not be replaced by an upgrade.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "gputally.selector" $part | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "gputally.labels" $part | fromYaml) (default dict $own.podLabels) | toYaml | nindent 8 }}
      annotations:
        {{- /* Prometheus reads its settings and rules only as it starts. */}}
        {{- merge (dict "checksum/settings" (print $settings $rules | sha256sum)) (default dict $own.podAnnotations) | toYaml | nindent 8 }}
    spec:
      {{- include "gputally.pod" $part | nindent 6 }}
      {{- with $own.affinity }}
      affinity:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      terminationGracePeriodSeconds: 300
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        runAsGroup: 65534
        fsGroup: 65534
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: prometheus
          image: {{ printf "%s:%s" $own.image.repository $own.image.tag | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --config.file=/etc/gputally/history/prometheus.yaml
            - --storage.tsdb.path=/prometheus
            - --storage.tsdb.retention.time={{ int $own.retentionDays }}d
            {{- /* A full volume would stop it recording, and compaction needs room of its own. */}}
            - --storage.tsdb.retention.size={{ div (mul $own.volume.sizeGi 1024 80) 100 }}MB
            {{- range $own.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: http, containerPort: 9090}
          {{- /* It is healthy while it replays its log, which can take minutes, and not ready. */}}
          livenessProbe:
            httpGet: {path: /-/healthy, port: http}
            periodSeconds: 30
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /-/ready, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            {{- toYaml $own.resources | nindent 12 }}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /prometheus}
            - {name: settings, mountPath: /etc/gputally/history, readOnly: true}
            {{- if .Values.access.tokenSecret }}
            - {name: token, mountPath: /etc/gputally/token, readOnly: true}
            {{- end }}
            {{- if .Values.access.tlsSecret }}
            - {name: tls, mountPath: /etc/gputally/tls, readOnly: true}
            {{- end }}
      volumes:
        - name: settings
          configMap: {name: {{ $name }}}
        {{- with .Values.access.tokenSecret }}
        - name: token
          secret: {secretName: {{ quote . }}, defaultMode: 0440, items: [{key: token, path: token}]}
        {{- end }}
        {{- with .Values.access.tlsSecret }}
        - name: tls
          secret: {secretName: {{ quote . }}, defaultMode: 0440, items: [{key: ca.crt, path: ca.crt}]}
        {{- end }}
  {{- if $own.volume.existingClaim }}
        - name: data
          persistentVolumeClaim: {claimName: {{ quote $own.volume.existingClaim }}}
  {{- else }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $own.volume.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ int $own.volume.sizeGi }}Gi}
  {{- end }}
{{- end }}

{{- /* These are the jobs of prometheus-scrape.yaml, for this release's own pods. */}}
{{- define "gputally.history.settings" -}}
global:
  scrape_interval: {{ int .Values.history.intervalSeconds }}s
  evaluation_interval: {{ int .Values.history.intervalSeconds }}s
rule_files: [rules.yaml]
scrape_configs:
  {{- range $name := include "gputally.parts" $ | splitList " " }}
  - job_name: gputally-{{ $name }}
    honor_labels: true
    {{- if $.Values.access.tokenSecret }}
    authorization: {credentials_file: /etc/gputally/token/token}
    {{- end }}
    {{- if $.Values.access.tlsSecret }}
    scheme: https
    tls_config: {ca_file: /etc/gputally/tls/ca.crt, server_name: {{ include "gputally.serverName" (list $ $name) }}}
    {{- end }}
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [{{ quote $.Release.Namespace }}]}
        selectors:
          - role: pod
            label: app.kubernetes.io/name=gputally,app.kubernetes.io/instance={{ $.Release.Name }},app.kubernetes.io/component={{ $name }}
            field: status.phase=Running
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_container_port_name], regex: metrics, action: keep}
      - {source_labels: [{{ eq $name "exporter" | ternary "__meta_kubernetes_pod_node_name" "__meta_kubernetes_pod_name" }}], target_label: instance}
  {{- end }}
{{- end }}
