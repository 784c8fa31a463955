# GKE Standard with Google's drivers. It has no NVIDIA runtime, so the exporter is privileged.
exporter:
  driverDirectory: /home/kubernetes/bin/nvidia
  gpuNodes:
    - {key: cloud.google.com/gke-accelerator, operator: Exists}
