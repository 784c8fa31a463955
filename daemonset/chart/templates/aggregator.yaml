{{- if .Values.aggregator.enabled }}
{{- $part := list $ "aggregator" }}
{{- $own := .Values.aggregator }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "gputally.metadata" $part | nindent 2 }}
spec:
  replicas: {{ $own.replicas }}
  selector:
    matchLabels:
      {{- include "gputally.selector" $part | nindent 6 }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      {{- include "gputally.podMetadata" $part | nindent 6 }}
    spec:
      {{- include "gputally.pod" $part | nindent 6 }}
      {{- with $own.affinity }}
      affinity:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "gputally.selector" $part | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - {{ include "gputally.container" $part | indent 10 | trim }}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          env:
            {{- with $own.pathPrefix }}
            - {name: GPUTALLY_PATH_PREFIX, value: {{ quote . }}}
            {{- end }}
            {{- with $own.prometheusPasswordSecret }}
            - name: GPUTALLY_PROMETHEUS_PASSWORD
              valueFrom:
                secretKeyRef: {name: {{ quote . }}, key: password}
            {{- end }}
            {{- if .Values.access.tokenSecret }}
            - {name: GPUTALLY_EXPORTER_TOKEN_FILE, value: /etc/gputally/token/token}
            {{- end }}
            {{- if .Values.access.tlsSecret }}
            - {name: GPUTALLY_EXPORTER_CA_FILE, value: /etc/gputally/tls/ca.crt}
            - {name: GPUTALLY_EXPORTER_SERVER_NAME, value: {{ include "gputally.serverName" (list $ "exporter") }}}
            {{- end }}
            {{- if (.Values.tenants).enabled }}
            {{- include "gputally.tenants.env" $ | nindent 12 }}
            {{- end }}
            {{- include "gputally.env" $part | nindent 12 }}
          volumeMounts:
            {{- include "gputally.mounts" $part | nindent 12 }}
            {{- if include "gputally.tenants.proxySecret" $ }}
            - {name: proxy-secret, mountPath: /etc/gputally/proxy, readOnly: true}
            {{- end }}
      volumes:
        {{- include "gputally.volumes" $part | nindent 8 }}
        {{- with include "gputally.tenants.proxySecret" $ }}
        - name: proxy-secret
          secret:
            secretName: {{ quote . }}
            defaultMode: 0440
            items: [{key: secret, path: secret}]
        {{- end }}
{{- if gt (int $own.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "gputally.metadata" $part | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "gputally.selector" $part | nindent 6 }}
{{- end }}
{{- end }}
