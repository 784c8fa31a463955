# Huawei CCE with its GPU add-on, from version 2. The exporter is privileged.
# With version 1, the driver is in /opt/cloud/cce/nvidia.
exporter:
  driverDirectory: /usr/local/nvidia
  compat: [cce]
  gpuNodes:
    - {key: accelerator, operator: Exists}
