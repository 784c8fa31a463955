# Add this to gpu-operator.yaml from operator 26.7 on: the operator then waits until the exporter
# has left. Earlier operators do not set the label, and no exporter would start.
exporter:
  nodeSelector:
    nvidia.com/gpu.deploy.client: "true"
