# Scales a Deployment on the part of their own GPU share that its pods use.
# prometheus-adapter.yaml makes the metric.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: inference
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: inference}
  minReplicas: 1
  maxReplicas: 8
  metrics:
    - type: Pods
      pods:
        metric: {name: gputally_pod_share_used_ratio}
        target: {type: AverageValue, averageValue: 700m}
