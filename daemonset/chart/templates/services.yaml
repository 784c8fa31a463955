{{- range $name := include "gputally.parts" $ | splitList " " }}
{{- $part := list $ $name }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "gputally.metadata" $part | nindent 2 }}
spec:
  {{- if eq $name "exporter" }}
  clusterIP: None
  {{- end }}
  selector:
    {{- include "gputally.selector" $part | nindent 4 }}
  ports:
    - {name: metrics, port: {{ include "gputally.port" $part }}, targetPort: metrics}
{{- end }}
