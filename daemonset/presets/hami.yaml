# HAMi, with the NVIDIA runtime as the default one. Otherwise also set exporter.runtimeClassName.
exporter:
  gpuNodes:
    - {key: gpu, operator: In, values: ["on"]}
  # HAMi 2.7 to 2.9 makes this file while it changes a card's MIG layout.
  releaseFile: /tmp/hami/hami-mig-apply.lock
  # HAMi's webhook can hide every card from a pod that requests none.
  podLabels:
    hami.io/webhook: ignore
