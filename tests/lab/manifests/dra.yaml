apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.nvidia.com}
spec: {}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: lab}
spec:
  driver: gpu.nvidia.com
  nodeName: lab
  pool: {name: lab, generation: 1, resourceSliceCount: 1}
  # Not named for its card's index, so only the attribute can lead to the card.
  devices: [{name: gpu-0, attributes: {uuid: {string: GPU-00000008-0000-4000-8000-000000000000}}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {namespace: serving, name: one-gpu}
spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}
