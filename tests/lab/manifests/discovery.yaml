apiVersion: v1
kind: Service
metadata: {namespace: monitoring, name: gputally-exporter}
spec:
  clusterIP: None
  selector: {app: gputally-exporter}
  ports: [{name: metrics, port: 9420}]
---
# The exporter runs on the node itself. This pod puts the node's address in the EndpointSlice.
apiVersion: v1
kind: Pod
metadata: {namespace: monitoring, name: placeholder, labels: {app: gputally-exporter}}
spec:
  hostNetwork: true
  automountServiceAccountToken: false
  containers: [{name: main, image: "localhost/sleep:lab"}]
