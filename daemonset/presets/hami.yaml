# HAMi, with the NVIDIA runtime as the default one. Otherwise also set exporter.runtimeClassName.
exporter:
  gpuNodes:
    - {key: gpu, operator: In, values: ["on"]}
  # HAMi's webhook can hide every card from a pod that requests none.
  podLabels:
    hami.io/webhook: ignore
