# NVIDIA's GPU operator.
exporter:
  runtimeClassName: nvidia
  gpuNodes:
    - {key: nvidia.com/gpu.present, operator: In, values: ["true"]}
  # The operator pauses its own clients with these labels. The exporter then leaves the node too,
  # and comes back in a new container, with the new driver's library.
  nodeRequirements:
    - key: nvidia.com/gpu.deploy.device-plugin
      operator: NotIn
      values: [paused-for-driver-upgrade, paused-for-mig-change]
    - key: nvidia.com/gpu.deploy.gpu-feature-discovery
      operator: NotIn
      values: [paused-for-driver-upgrade, paused-for-mig-change]
    # Only nodes whose cards go to virtual machines get this label. They have no NVIDIA runtime.
    - key: nvidia.com/gpu.deploy.sandbox-validator
      operator: DoesNotExist
