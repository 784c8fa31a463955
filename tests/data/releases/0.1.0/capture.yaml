version: 1
about: Captured by gputally 0.1.0, from a simulation
api: true
nodes:
- name: node-1
  faults: []
  objects:
  - metadata:
      name: node-1
      labels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3, nvidia.com/gpu.count: '3', nvidia.com/gpu.memory: '81559', nvidia.com/gpu.replicas: '1'}
      annotations: {}
    status:
      capacity: {cpu: '96', memory: '1099511627776', pods: '110'}
      allocatable: {cpu: '96', memory: '1099511627776', pods: '110'}
      conditions:
      - {type: Ready, status: 'True'}
    apiVersion: v1
    kind: Node
  - metadata:
      name: pod-1
      namespace: namespace-1
      labels: {}
      annotations: {}
    spec:
      nodeName: node-1
      containers:
      - name: container-1
        resources:
          requests: {}
          claims:
          - {name: claim-3, request: ''}
      initContainers: []
      resourceClaims:
      - {name: claim-3, resourceClaimName: claim-3}
    status: {phase: Running}
    apiVersion: v1
    kind: Pod
  - metadata:
      name: pod-2
      namespace: namespace-1
      labels: {}
      annotations: {}
    spec:
      nodeName: node-1
      containers:
      - name: container-1
        resources:
          requests: {}
          claims:
          - {name: claim-4, request: ''}
      initContainers: []
      resourceClaims:
      - {name: claim-4, resourceClaimName: claim-4}
    status: {phase: Running}
    apiVersion: v1
    kind: Pod
  - metadata:
      name: pod-3
      namespace: namespace-1
      labels: {}
      annotations: {}
    spec:
      nodeName: node-1
      containers:
      - name: container-1
        resources:
          requests: {}
          claims:
          - {name: claim-1, request: ''}
      initContainers: []
      resourceClaims:
      - {name: claim-1, resourceClaimName: claim-1}
    status: {phase: Running}
    apiVersion: v1
    kind: Pod
  - metadata:
      name: pod-4
      namespace: namespace-1
      labels: {}
      annotations: {}
    spec:
      nodeName: node-1
      containers:
      - name: container-1
        resources:
          requests: {}
          claims:
          - {name: claim-2, request: ''}
      initContainers: []
      resourceClaims:
      - {name: claim-2, resourceClaimName: claim-2}
    status: {phase: Running}
    apiVersion: v1
    kind: Pod
  - metadata:
      name: pod-5
      namespace: namespace-1
      labels: {}
      annotations: {}
    spec:
      nodeName: node-1
      containers:
      - name: container-1
        resources:
          requests: {}
          claims:
          - {name: claim-2, request: ''}
      initContainers: []
      resourceClaims:
      - {name: claim-2, resourceClaimName: claim-2}
    status: {phase: Running}
    apiVersion: v1
    kind: Pod
  - metadata:
      name: pod-6
      namespace: namespace-2
      labels: {}
      annotations: {}
    spec:
      nodeName: node-1
      containers:
      - name: container-1
        resources:
          requests: {}
          claims:
          - {name: claim-5, request: ''}
      initContainers: []
      resourceClaims:
      - {name: claim-5, resourceClaimName: claim-5}
    status: {phase: Running}
    apiVersion: v1
    kind: Pod
  - status:
      allocation:
        devices:
          results:
          - {request: request-1, driver: gpu.nvidia.com, pool: node-1, device: gpu-0, adminAccess: true}
          - {request: request-1, driver: gpu.nvidia.com, pool: node-1, device: gpu-1, adminAccess: true}
    apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: claim-5, namespace: namespace-2}
  - status:
      allocation:
        devices:
          results:
          - {request: request-1, driver: gpu.nvidia.com, pool: node-1, device: gpu-1, adminAccess: false}
    apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: claim-2, namespace: namespace-1}
  - status:
      allocation:
        devices:
          results:
          - {request: request-1, driver: gpu.nvidia.com, pool: node-1, device: gpu-2-mig-1g10gb-19-4, adminAccess: false}
    apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: claim-4, namespace: namespace-1}
  - status:
      allocation:
        devices:
          results:
          - {request: request-1, driver: gpu.nvidia.com, pool: node-1, device: gpu-0, adminAccess: false}
    apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: claim-1, namespace: namespace-1}
  - status:
      allocation:
        devices:
          results:
          - {request: request-1, driver: gpu.nvidia.com, pool: node-1, device: gpu-2-mig-3g40gb-9-0, adminAccess: false}
    apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: claim-3, namespace: namespace-1}
  - spec:
      driver: gpu.nvidia.com
      nodeName: node-1
      pool: {name: node-1}
      devices:
      - name: gpu-0
        attributes:
          uuid: {string: GPU-00000001-0000-4000-8000-000000000001}
      - name: gpu-1
        attributes:
          uuid: {string: GPU-00000002-0000-4000-8000-000000000002}
      - name: gpu-2-mig-3g40gb-9-0
        attributes:
          parentUUID: {string: GPU-00000003-0000-4000-8000-000000000003}
          profile: {string: 3g.40gb}
      - name: gpu-2-mig-1g10gb-19-4
        attributes:
          parentUUID: {string: GPU-00000003-0000-4000-8000-000000000003}
          profile: {string: 1g.10gb}
    apiVersion: resource.k8s.io/v1
    kind: ResourceSlice
    metadata: {name: node-1}
  recording:
    nvml:
      answers:
        nvmlDeviceGetAttributes_v2(@5):
          out:
          - {gpuInstanceSliceCount: 3, computeInstanceSliceCount: 3, memorySizeMB: 40448}
        nvmlDeviceGetAttributes_v2(@6):
          out:
          - {gpuInstanceSliceCount: 1, computeInstanceSliceCount: 1, memorySizeMB: 9984}
        nvmlDeviceGetBAR1MemoryInfo(@2):
          out:
          - {bar1Total: 137438953472, bar1Free: 131203701146, bar1Used: 6235252326}
        nvmlDeviceGetBAR1MemoryInfo(@3):
          out:
          - {bar1Total: 137438953472, bar1Free: 118735293645, bar1Used: 18703659827}
        nvmlDeviceGetBAR1MemoryInfo(@4):
          out:
          - {bar1Total: 137438953472, bar1Free: 122891429478, bar1Used: 14547523994}
        nvmlDeviceGetClockInfo(@2, 0):
          out: [1980]
        nvmlDeviceGetClockInfo(@2, 1):
          out: [1980]
        nvmlDeviceGetClockInfo(@2, 2):
          out: [2619]
        nvmlDeviceGetClockInfo(@2, 3):
          out: [1545]
        nvmlDeviceGetClockInfo(@3, 0):
          out: [1980]
        nvmlDeviceGetClockInfo(@3, 1):
          out: [1980]
        nvmlDeviceGetClockInfo(@3, 2):
          out: [2619]
        nvmlDeviceGetClockInfo(@3, 3):
          out: [1545]
        nvmlDeviceGetClockInfo(@4, 0):
          out: [1980]
        nvmlDeviceGetClockInfo(@4, 1):
          out: [1980]
        nvmlDeviceGetClockInfo(@4, 2):
          out: [2619]
        nvmlDeviceGetClockInfo(@4, 3):
          out: [1545]
        nvmlDeviceGetComputeInstanceId(@5):
          out: [0]
        nvmlDeviceGetComputeInstanceId(@6):
          out: [0]
        nvmlDeviceGetComputeRunningProcesses_v3(@2):
          out:
          - 1
          - - {pid: 10002, usedGpuMemory: 1073741824, gpuInstanceId: 4294967295, computeInstanceId: 4294967295}
        nvmlDeviceGetComputeRunningProcesses_v3(@2, null):
          code: 7
          out: [1]
        nvmlDeviceGetComputeRunningProcesses_v3(@3):
          out:
          - 1
          - - {pid: 10001, usedGpuMemory: 1073741824, gpuInstanceId: 4294967295, computeInstanceId: 4294967295}
        nvmlDeviceGetComputeRunningProcesses_v3(@3, null):
          code: 7
          out: [1]
        nvmlDeviceGetComputeRunningProcesses_v3(@5):
          out:
          - 1
          - - {pid: 10003, usedGpuMemory: 1073741824, gpuInstanceId: 1}
        nvmlDeviceGetComputeRunningProcesses_v3(@5, null):
          code: 7
          out: [1]
        nvmlDeviceGetComputeRunningProcesses_v3(@6, null):
          out: [0]
        nvmlDeviceGetCount_v2():
          out: [3]
        nvmlDeviceGetCurrPcieLinkGeneration(@2):
          out: [5]
        nvmlDeviceGetCurrPcieLinkGeneration(@3):
          out: [5]
        nvmlDeviceGetCurrPcieLinkGeneration(@4):
          out: [5]
        nvmlDeviceGetCurrPcieLinkWidth(@2):
          out: [16]
        nvmlDeviceGetCurrPcieLinkWidth(@3):
          out: [16]
        nvmlDeviceGetCurrPcieLinkWidth(@4):
          out: [16]
        nvmlDeviceGetCurrentClocksEventReasons(@2):
          out: [0]
        nvmlDeviceGetCurrentClocksEventReasons(@3):
          out: [0]
        nvmlDeviceGetCurrentClocksEventReasons(@4):
          out: [0]
        nvmlDeviceGetDecoderUtilization(@2):
          out: [0, 167000]
        nvmlDeviceGetDecoderUtilization(@3):
          out: [0, 167000]
        nvmlDeviceGetDecoderUtilization(@4):
          code: 3
          out: [0, 0]
        nvmlDeviceGetEncoderUtilization(@2):
          out: [0, 167000]
        nvmlDeviceGetEncoderUtilization(@3):
          out: [0, 167000]
        nvmlDeviceGetEncoderUtilization(@4):
          code: 3
          out: [0, 0]
        nvmlDeviceGetEnforcedPowerLimit(@2):
          out: [700000]
        nvmlDeviceGetEnforcedPowerLimit(@3):
          out: [700000]
        nvmlDeviceGetEnforcedPowerLimit(@4):
          out: [700000]
        nvmlDeviceGetFanSpeed(@2):
          code: 3
          out: [0]
        nvmlDeviceGetFanSpeed(@3):
          code: 3
          out: [0]
        nvmlDeviceGetFanSpeed(@4):
          code: 3
          out: [0]
        nvmlDeviceGetFieldValues(@2, 138, 4294967295):
          out:
          - {fieldId: 138, scopeId: 4294967295, valueType: 3, value: 180050101465}
          per_second: 14997803.143845275
        nvmlDeviceGetFieldValues(@2, 139, 4294967295):
          out:
          - {fieldId: 139, scopeId: 4294967295, valueType: 3, value: 144040081172}
          per_second: 11998224.187281428
        nvmlDeviceGetFieldValues(@2, 161, 0):
          out:
          - {fieldId: 161, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 161, 1):
          out:
          - {fieldId: 161, scopeId: 1, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 161, 10):
          out:
          - {fieldId: 161, scopeId: 10, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 161, 11):
          out:
          - {fieldId: 161, scopeId: 11, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 161, 12):
          out:
          - {fieldId: 161, scopeId: 12, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 161, 13):
          out:
          - {fieldId: 161, scopeId: 13, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 161, 14):
          out:
          - {fieldId: 161, scopeId: 14, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 161, 15):
          out:
          - {fieldId: 161, scopeId: 15, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 161, 16):
          out:
          - {fieldId: 161, scopeId: 16, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 161, 17):
          out:
          - {fieldId: 161, scopeId: 17, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 161, 2):
          out:
          - {fieldId: 161, scopeId: 2, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 161, 3):
          out:
          - {fieldId: 161, scopeId: 3, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 161, 4):
          out:
          - {fieldId: 161, scopeId: 4, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 161, 5):
          out:
          - {fieldId: 161, scopeId: 5, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 161, 6):
          out:
          - {fieldId: 161, scopeId: 6, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 161, 7):
          out:
          - {fieldId: 161, scopeId: 7, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 161, 8):
          out:
          - {fieldId: 161, scopeId: 8, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 161, 9):
          out:
          - {fieldId: 161, scopeId: 9, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 162, 0):
          out:
          - {fieldId: 162, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 162, 1):
          out:
          - {fieldId: 162, scopeId: 1, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 162, 10):
          out:
          - {fieldId: 162, scopeId: 10, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 162, 11):
          out:
          - {fieldId: 162, scopeId: 11, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 162, 12):
          out:
          - {fieldId: 162, scopeId: 12, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 162, 13):
          out:
          - {fieldId: 162, scopeId: 13, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 162, 14):
          out:
          - {fieldId: 162, scopeId: 14, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 162, 15):
          out:
          - {fieldId: 162, scopeId: 15, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 162, 16):
          out:
          - {fieldId: 162, scopeId: 16, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 162, 17):
          out:
          - {fieldId: 162, scopeId: 17, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 162, 2):
          out:
          - {fieldId: 162, scopeId: 2, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 162, 3):
          out:
          - {fieldId: 162, scopeId: 3, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 162, 4):
          out:
          - {fieldId: 162, scopeId: 4, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 162, 5):
          out:
          - {fieldId: 162, scopeId: 5, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 162, 6):
          out:
          - {fieldId: 162, scopeId: 6, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 162, 7):
          out:
          - {fieldId: 162, scopeId: 7, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 162, 8):
          out:
          - {fieldId: 162, scopeId: 8, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 162, 9):
          out:
          - {fieldId: 162, scopeId: 9, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 163, 0):
          out:
          - {fieldId: 163, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 163, 1):
          out:
          - {fieldId: 163, scopeId: 1, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 163, 10):
          out:
          - {fieldId: 163, scopeId: 10, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 163, 11):
          out:
          - {fieldId: 163, scopeId: 11, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 163, 12):
          out:
          - {fieldId: 163, scopeId: 12, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 163, 13):
          out:
          - {fieldId: 163, scopeId: 13, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 163, 14):
          out:
          - {fieldId: 163, scopeId: 14, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 163, 15):
          out:
          - {fieldId: 163, scopeId: 15, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 163, 16):
          out:
          - {fieldId: 163, scopeId: 16, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 163, 17):
          out:
          - {fieldId: 163, scopeId: 17, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 163, 2):
          out:
          - {fieldId: 163, scopeId: 2, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 163, 3):
          out:
          - {fieldId: 163, scopeId: 3, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 163, 4):
          out:
          - {fieldId: 163, scopeId: 4, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 163, 5):
          out:
          - {fieldId: 163, scopeId: 5, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 163, 6):
          out:
          - {fieldId: 163, scopeId: 6, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 163, 7):
          out:
          - {fieldId: 163, scopeId: 7, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 163, 8):
          out:
          - {fieldId: 163, scopeId: 8, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 163, 9):
          out:
          - {fieldId: 163, scopeId: 9, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 193, 0):
          out:
          - {fieldId: 193, valueType: 5, value: 4294967288}
        nvmlDeviceGetFieldValues(@2, 194, 0):
          out:
          - {fieldId: 194, valueType: 5, value: 4294967294}
        nvmlDeviceGetFieldValues(@2, 230, 0):
          out:
          - {fieldId: 230, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 269, 0):
          out:
          - {fieldId: 269, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 270, 0):
          out:
          - {fieldId: 270, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 271, 0):
          out:
          - {fieldId: 271, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 29, 0):
          out:
          - {fieldId: 29, nvmlReturn: 3}
        nvmlDeviceGetFieldValues(@2, 3, 0):
          out:
          - {fieldId: 3, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 30, 0):
          out:
          - {fieldId: 30, nvmlReturn: 3}
        nvmlDeviceGetFieldValues(@2, 31, 0):
          out:
          - {fieldId: 31, nvmlReturn: 3}
        nvmlDeviceGetFieldValues(@2, 4, 0):
          out:
          - {fieldId: 4, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 5, 0):
          out:
          - {fieldId: 5, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 6, 0):
          out:
          - {fieldId: 6, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 74, 0):
          out:
          - {fieldId: 74, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 75, 0):
          out:
          - {fieldId: 75, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 76, 0):
          out:
          - {fieldId: 76, valueType: 3}
        nvmlDeviceGetFieldValues(@2, 77, 0):
          out:
          - {fieldId: 77, nvmlReturn: 3}
        nvmlDeviceGetFieldValues(@2, 79, 0):
          out:
          - {fieldId: 79, nvmlReturn: 3}
        nvmlDeviceGetFieldValues(@2, 82, 0):
          out:
          - {fieldId: 82, valueType: 3, value: 50}
        nvmlDeviceGetFieldValues(@2, 90, 0):
          out:
          - {fieldId: 90, valueType: 3, value: 26562}
        nvmlDeviceGetFieldValues(@2, 91, 0):
          out:
          - {fieldId: 91, valueType: 3, value: 18}
        nvmlDeviceGetFieldValues(@2, 94, 0):
          out:
          - {fieldId: 94, valueType: 3, value: 9}
        nvmlDeviceGetFieldValues(@3, 138, 4294967295):
          out:
          - {fieldId: 138, scopeId: 4294967295, valueType: 3, value: 180112399992}
          per_second: 45000740.675634876
        nvmlDeviceGetFieldValues(@3, 139, 4294967295):
          out:
          - {fieldId: 139, scopeId: 4294967295, valueType: 3, value: 144089919993}
          per_second: 36000812.853711665
        nvmlDeviceGetFieldValues(@3, 161, 0):
          out:
          - {fieldId: 161, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 161, 1):
          out:
          - {fieldId: 161, scopeId: 1, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 161, 10):
          out:
          - {fieldId: 161, scopeId: 10, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 161, 11):
          out:
          - {fieldId: 161, scopeId: 11, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 161, 12):
          out:
          - {fieldId: 161, scopeId: 12, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 161, 13):
          out:
          - {fieldId: 161, scopeId: 13, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 161, 14):
          out:
          - {fieldId: 161, scopeId: 14, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 161, 15):
          out:
          - {fieldId: 161, scopeId: 15, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 161, 16):
          out:
          - {fieldId: 161, scopeId: 16, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 161, 17):
          out:
          - {fieldId: 161, scopeId: 17, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 161, 2):
          out:
          - {fieldId: 161, scopeId: 2, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 161, 3):
          out:
          - {fieldId: 161, scopeId: 3, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 161, 4):
          out:
          - {fieldId: 161, scopeId: 4, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 161, 5):
          out:
          - {fieldId: 161, scopeId: 5, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 161, 6):
          out:
          - {fieldId: 161, scopeId: 6, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 161, 7):
          out:
          - {fieldId: 161, scopeId: 7, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 161, 8):
          out:
          - {fieldId: 161, scopeId: 8, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 161, 9):
          out:
          - {fieldId: 161, scopeId: 9, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 162, 0):
          out:
          - {fieldId: 162, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 162, 1):
          out:
          - {fieldId: 162, scopeId: 1, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 162, 10):
          out:
          - {fieldId: 162, scopeId: 10, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 162, 11):
          out:
          - {fieldId: 162, scopeId: 11, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 162, 12):
          out:
          - {fieldId: 162, scopeId: 12, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 162, 13):
          out:
          - {fieldId: 162, scopeId: 13, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 162, 14):
          out:
          - {fieldId: 162, scopeId: 14, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 162, 15):
          out:
          - {fieldId: 162, scopeId: 15, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 162, 16):
          out:
          - {fieldId: 162, scopeId: 16, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 162, 17):
          out:
          - {fieldId: 162, scopeId: 17, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 162, 2):
          out:
          - {fieldId: 162, scopeId: 2, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 162, 3):
          out:
          - {fieldId: 162, scopeId: 3, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 162, 4):
          out:
          - {fieldId: 162, scopeId: 4, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 162, 5):
          out:
          - {fieldId: 162, scopeId: 5, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 162, 6):
          out:
          - {fieldId: 162, scopeId: 6, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 162, 7):
          out:
          - {fieldId: 162, scopeId: 7, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 162, 8):
          out:
          - {fieldId: 162, scopeId: 8, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 162, 9):
          out:
          - {fieldId: 162, scopeId: 9, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 163, 0):
          out:
          - {fieldId: 163, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 163, 1):
          out:
          - {fieldId: 163, scopeId: 1, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 163, 10):
          out:
          - {fieldId: 163, scopeId: 10, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 163, 11):
          out:
          - {fieldId: 163, scopeId: 11, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 163, 12):
          out:
          - {fieldId: 163, scopeId: 12, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 163, 13):
          out:
          - {fieldId: 163, scopeId: 13, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 163, 14):
          out:
          - {fieldId: 163, scopeId: 14, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 163, 15):
          out:
          - {fieldId: 163, scopeId: 15, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 163, 16):
          out:
          - {fieldId: 163, scopeId: 16, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 163, 17):
          out:
          - {fieldId: 163, scopeId: 17, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 163, 2):
          out:
          - {fieldId: 163, scopeId: 2, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 163, 3):
          out:
          - {fieldId: 163, scopeId: 3, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 163, 4):
          out:
          - {fieldId: 163, scopeId: 4, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 163, 5):
          out:
          - {fieldId: 163, scopeId: 5, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 163, 6):
          out:
          - {fieldId: 163, scopeId: 6, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 163, 7):
          out:
          - {fieldId: 163, scopeId: 7, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 163, 8):
          out:
          - {fieldId: 163, scopeId: 8, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 163, 9):
          out:
          - {fieldId: 163, scopeId: 9, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 193, 0):
          out:
          - {fieldId: 193, valueType: 5, value: 4294967288}
        nvmlDeviceGetFieldValues(@3, 194, 0):
          out:
          - {fieldId: 194, valueType: 5, value: 4294967294}
        nvmlDeviceGetFieldValues(@3, 230, 0):
          out:
          - {fieldId: 230, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 269, 0):
          out:
          - {fieldId: 269, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 270, 0):
          out:
          - {fieldId: 270, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 271, 0):
          out:
          - {fieldId: 271, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 29, 0):
          out:
          - {fieldId: 29, nvmlReturn: 3}
        nvmlDeviceGetFieldValues(@3, 3, 0):
          out:
          - {fieldId: 3, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 30, 0):
          out:
          - {fieldId: 30, nvmlReturn: 3}
        nvmlDeviceGetFieldValues(@3, 31, 0):
          out:
          - {fieldId: 31, nvmlReturn: 3}
        nvmlDeviceGetFieldValues(@3, 4, 0):
          out:
          - {fieldId: 4, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 5, 0):
          out:
          - {fieldId: 5, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 6, 0):
          out:
          - {fieldId: 6, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 74, 0):
          out:
          - {fieldId: 74, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 75, 0):
          out:
          - {fieldId: 75, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 76, 0):
          out:
          - {fieldId: 76, valueType: 3}
        nvmlDeviceGetFieldValues(@3, 77, 0):
          out:
          - {fieldId: 77, nvmlReturn: 3}
        nvmlDeviceGetFieldValues(@3, 79, 0):
          out:
          - {fieldId: 79, nvmlReturn: 3}
        nvmlDeviceGetFieldValues(@3, 82, 0):
          out:
          - {fieldId: 82, valueType: 3, value: 53}
        nvmlDeviceGetFieldValues(@3, 90, 0):
          out:
          - {fieldId: 90, valueType: 3, value: 26562}
        nvmlDeviceGetFieldValues(@3, 91, 0):
          out:
          - {fieldId: 91, valueType: 3, value: 18}
        nvmlDeviceGetFieldValues(@3, 94, 0):
          out:
          - {fieldId: 94, valueType: 3, value: 9}
        nvmlDeviceGetFieldValues(@4, 138, 4294967295):
          out:
          - {fieldId: 138, scopeId: 4294967295, nvmlReturn: 3}
          per_second: 0.0
        nvmlDeviceGetFieldValues(@4, 139, 4294967295):
          out:
          - {fieldId: 139, scopeId: 4294967295, nvmlReturn: 3}
          per_second: 0.0
        nvmlDeviceGetFieldValues(@4, 193, 0):
          out:
          - {fieldId: 193, valueType: 5, value: 4294967288}
        nvmlDeviceGetFieldValues(@4, 194, 0):
          out:
          - {fieldId: 194, valueType: 5, value: 4294967294}
        nvmlDeviceGetFieldValues(@4, 230, 0):
          out:
          - {fieldId: 230, valueType: 3}
        nvmlDeviceGetFieldValues(@4, 269, 0):
          out:
          - {fieldId: 269, valueType: 3}
        nvmlDeviceGetFieldValues(@4, 270, 0):
          out:
          - {fieldId: 270, valueType: 3}
        nvmlDeviceGetFieldValues(@4, 271, 0):
          out:
          - {fieldId: 271, valueType: 3}
        nvmlDeviceGetFieldValues(@4, 29, 0):
          out:
          - {fieldId: 29, nvmlReturn: 3}
        nvmlDeviceGetFieldValues(@4, 3, 0):
          out:
          - {fieldId: 3, valueType: 3}
        nvmlDeviceGetFieldValues(@4, 30, 0):
          out:
          - {fieldId: 30, nvmlReturn: 3}
        nvmlDeviceGetFieldValues(@4, 31, 0):
          out:
          - {fieldId: 31, nvmlReturn: 3}
        nvmlDeviceGetFieldValues(@4, 4, 0):
          out:
          - {fieldId: 4, valueType: 3}
        nvmlDeviceGetFieldValues(@4, 5, 0):
          out:
          - {fieldId: 5, valueType: 3}
        nvmlDeviceGetFieldValues(@4, 6, 0):
          out:
          - {fieldId: 6, valueType: 3}
        nvmlDeviceGetFieldValues(@4, 74, 0):
          out:
          - {fieldId: 74, valueType: 3}
        nvmlDeviceGetFieldValues(@4, 75, 0):
          out:
          - {fieldId: 75, valueType: 3}
        nvmlDeviceGetFieldValues(@4, 76, 0):
          out:
          - {fieldId: 76, valueType: 3}
        nvmlDeviceGetFieldValues(@4, 77, 0):
          out:
          - {fieldId: 77, nvmlReturn: 3}
        nvmlDeviceGetFieldValues(@4, 79, 0):
          out:
          - {fieldId: 79, nvmlReturn: 3}
        nvmlDeviceGetFieldValues(@4, 82, 0):
          out:
          - {fieldId: 82, valueType: 3, value: 52}
        nvmlDeviceGetFieldValues(@4, 90, 0):
          out:
          - {fieldId: 90, nvmlReturn: 3}
        nvmlDeviceGetFieldValues(@4, 91, 0):
          out:
          - {fieldId: 91, nvmlReturn: 3}
        nvmlDeviceGetFieldValues(@4, 94, 0):
          out:
          - {fieldId: 94, valueType: 3, value: 9}
        nvmlDeviceGetGpuFabricInfoV(@2, version 3):
          out:
          - {version: 50331688, state: 3}
        nvmlDeviceGetGpuFabricInfoV(@3, version 3):
          out:
          - {version: 50331688, state: 3}
        nvmlDeviceGetGpuFabricInfoV(@4, version 3):
          out:
          - {version: 50331688, state: 3}
        nvmlDeviceGetGpuInstanceById(@4, 1):
          out: [5]
        nvmlDeviceGetGpuInstanceById(@4, 2):
          out: [6]
        nvmlDeviceGetGpuInstanceId(@5):
          out: [1]
        nvmlDeviceGetGpuInstanceId(@6):
          out: [2]
        nvmlDeviceGetGraphicsRunningProcesses_v3(@2, null):
          out: [0]
        nvmlDeviceGetGraphicsRunningProcesses_v3(@3, null):
          out: [0]
        nvmlDeviceGetGraphicsRunningProcesses_v3(@5, null):
          out: [0]
        nvmlDeviceGetGraphicsRunningProcesses_v3(@6, null):
          out: [0]
        nvmlDeviceGetHandleByIndex_v2(0):
          out: [2]
        nvmlDeviceGetHandleByIndex_v2(1):
          out: [3]
        nvmlDeviceGetHandleByIndex_v2(2):
          out: [4]
        nvmlDeviceGetMPSComputeRunningProcesses_v3(@2, null):
          out: [0]
        nvmlDeviceGetMPSComputeRunningProcesses_v3(@3, null):
          out: [0]
        nvmlDeviceGetMPSComputeRunningProcesses_v3(@5, null):
          out: [0]
        nvmlDeviceGetMPSComputeRunningProcesses_v3(@6, null):
          out: [0]
        nvmlDeviceGetMarginTemperature(@2, version 1):
          out:
          - {version: 16777224, marginTemperature: 40}
        nvmlDeviceGetMarginTemperature(@3, version 1):
          out:
          - {version: 16777224, marginTemperature: 28}
        nvmlDeviceGetMarginTemperature(@4, version 1):
          out:
          - {version: 16777224, marginTemperature: 32}
        nvmlDeviceGetMaxMigDeviceCount(@4):
          out: [7]
        nvmlDeviceGetMaxPcieLinkGeneration(@2):
          out: [5]
        nvmlDeviceGetMaxPcieLinkGeneration(@3):
          out: [5]
        nvmlDeviceGetMaxPcieLinkGeneration(@4):
          out: [5]
        nvmlDeviceGetMaxPcieLinkWidth(@2):
          out: [16]
        nvmlDeviceGetMaxPcieLinkWidth(@3):
          out: [16]
        nvmlDeviceGetMaxPcieLinkWidth(@4):
          out: [16]
        nvmlDeviceGetMemoryInfo_v2(@2, version 2):
          out:
          - {version: 33554472, total: 85520809984, reserved: 502267904, free: 83944800256, used: 1073741824}
        nvmlDeviceGetMemoryInfo_v2(@3, version 2):
          out:
          - {version: 33554472, total: 85520809984, reserved: 502267904, free: 83944800256, used: 1073741824}
        nvmlDeviceGetMemoryInfo_v2(@4, version 2):
          out:
          - {version: 33554472, total: 85520809984, reserved: 502267904, free: 83910197248, used: 1108344832}
        nvmlDeviceGetMemoryInfo_v2(@5, version 2):
          out:
          - {version: 33554472, total: 42412802048, free: 41313894400, used: 1098907648}
        nvmlDeviceGetMemoryInfo_v2(@6, version 2):
          out:
          - {version: 33554472, total: 10468982784, free: 10459545600, used: 9437184}
        nvmlDeviceGetMigDeviceHandleByIndex(@4, 0):
          out: [5]
        nvmlDeviceGetMigDeviceHandleByIndex(@4, 1):
          out: [6]
        nvmlDeviceGetMigDeviceHandleByIndex(@4, 2):
          code: 6
          out: [0]
        nvmlDeviceGetMigDeviceHandleByIndex(@4, 3):
          code: 6
          out: [0]
        nvmlDeviceGetMigDeviceHandleByIndex(@4, 4):
          code: 6
          out: [0]
        nvmlDeviceGetMigDeviceHandleByIndex(@4, 5):
          code: 6
          out: [0]
        nvmlDeviceGetMigDeviceHandleByIndex(@4, 6):
          code: 6
          out: [0]
        nvmlDeviceGetMigMode(@2):
          out: [0, 0]
        nvmlDeviceGetMigMode(@3):
          out: [0, 0]
        nvmlDeviceGetMigMode(@4):
          out: [1, 1]
        nvmlDeviceGetMinorNumber(@2):
          out: [0]
        nvmlDeviceGetMinorNumber(@3):
          out: [1]
        nvmlDeviceGetMinorNumber(@4):
          out: [2]
        nvmlDeviceGetName(@2):
          out: [NVIDIA H100 80GB HBM3]
        nvmlDeviceGetName(@3):
          out: [NVIDIA H100 80GB HBM3]
        nvmlDeviceGetName(@4):
          out: [NVIDIA H100 80GB HBM3]
        nvmlDeviceGetName(@5):
          out: [NVIDIA H100 80GB HBM3 MIG 3g.40gb]
        nvmlDeviceGetName(@6):
          out: [NVIDIA H100 80GB HBM3 MIG 1g.10gb]
        nvmlDeviceGetNvLinkState(@2, 0):
          out: [1]
        nvmlDeviceGetNvLinkState(@2, 1):
          out: [1]
        nvmlDeviceGetNvLinkState(@2, 10):
          out: [1]
        nvmlDeviceGetNvLinkState(@2, 11):
          out: [1]
        nvmlDeviceGetNvLinkState(@2, 12):
          out: [1]
        nvmlDeviceGetNvLinkState(@2, 13):
          out: [1]
        nvmlDeviceGetNvLinkState(@2, 14):
          out: [1]
        nvmlDeviceGetNvLinkState(@2, 15):
          out: [1]
        nvmlDeviceGetNvLinkState(@2, 16):
          out: [1]
        nvmlDeviceGetNvLinkState(@2, 17):
          out: [1]
        nvmlDeviceGetNvLinkState(@2, 2):
          out: [1]
        nvmlDeviceGetNvLinkState(@2, 3):
          out: [1]
        nvmlDeviceGetNvLinkState(@2, 4):
          out: [1]
        nvmlDeviceGetNvLinkState(@2, 5):
          out: [1]
        nvmlDeviceGetNvLinkState(@2, 6):
          out: [1]
        nvmlDeviceGetNvLinkState(@2, 7):
          out: [1]
        nvmlDeviceGetNvLinkState(@2, 8):
          out: [1]
        nvmlDeviceGetNvLinkState(@2, 9):
          out: [1]
        nvmlDeviceGetNvLinkState(@3, 0):
          out: [1]
        nvmlDeviceGetNvLinkState(@3, 1):
          out: [1]
        nvmlDeviceGetNvLinkState(@3, 10):
          out: [1]
        nvmlDeviceGetNvLinkState(@3, 11):
          out: [1]
        nvmlDeviceGetNvLinkState(@3, 12):
          out: [1]
        nvmlDeviceGetNvLinkState(@3, 13):
          out: [1]
        nvmlDeviceGetNvLinkState(@3, 14):
          out: [1]
        nvmlDeviceGetNvLinkState(@3, 15):
          out: [1]
        nvmlDeviceGetNvLinkState(@3, 16):
          out: [1]
        nvmlDeviceGetNvLinkState(@3, 17):
          out: [1]
        nvmlDeviceGetNvLinkState(@3, 2):
          out: [1]
        nvmlDeviceGetNvLinkState(@3, 3):
          out: [1]
        nvmlDeviceGetNvLinkState(@3, 4):
          out: [1]
        nvmlDeviceGetNvLinkState(@3, 5):
          out: [1]
        nvmlDeviceGetNvLinkState(@3, 6):
          out: [1]
        nvmlDeviceGetNvLinkState(@3, 7):
          out: [1]
        nvmlDeviceGetNvLinkState(@3, 8):
          out: [1]
        nvmlDeviceGetNvLinkState(@3, 9):
          out: [1]
        nvmlDeviceGetPciInfo_v3(@2):
          out:
          - {bus: 16, busId: '00000000:10:00.0'}
        nvmlDeviceGetPciInfo_v3(@3):
          out:
          - {bus: 17, busId: '00000000:11:00.0'}
        nvmlDeviceGetPciInfo_v3(@4):
          out:
          - {bus: 18, busId: '00000000:12:00.0'}
        nvmlDeviceGetPerformanceState(@2):
          out: [0]
        nvmlDeviceGetPerformanceState(@3):
          out: [0]
        nvmlDeviceGetPerformanceState(@4):
          out: [0]
        nvmlDeviceGetPowerUsage(@2):
          out: [238480]
        nvmlDeviceGetPowerUsage(@3):
          out: [575740]
        nvmlDeviceGetPowerUsage(@4):
          out: [463320]
        nvmlDeviceGetProcessUtilization(@2):
          out:
          - - {pid: 10002, timeStamp: 2058435, smUtil: 30}
          - 1
        nvmlDeviceGetProcessUtilization(@2, null):
          code: 7
          out: [72]
        nvmlDeviceGetProcessUtilization(@3):
          out:
          - - {pid: 10001, timeStamp: 2067348, smUtil: 90}
          - 1
        nvmlDeviceGetProcessUtilization(@3, null):
          code: 7
          out: [72]
        nvmlDeviceGetRemappedRows(@2):
          out: [0, 0, 0, 0]
        nvmlDeviceGetRemappedRows(@3):
          out: [0, 0, 0, 0]
        nvmlDeviceGetRemappedRows(@4):
          code: 3
          out: [0, 0, 0, 0]
        nvmlDeviceGetSamples(@2, 1):
          out:
          - 1
          - 13
          - - {timeStamp: 46851, sampleValue: 30}
            - {timeStamp: 213517, sampleValue: 30}
            - {timeStamp: 380183, sampleValue: 30}
            - {timeStamp: 546849, sampleValue: 30}
            - {timeStamp: 713515, sampleValue: 30}
            - {timeStamp: 880181, sampleValue: 30}
            - {timeStamp: 1046847, sampleValue: 30}
            - {timeStamp: 1213513, sampleValue: 30}
            - {timeStamp: 1380179, sampleValue: 30}
            - {timeStamp: 1546845, sampleValue: 30}
            - {timeStamp: 1713511, sampleValue: 30}
            - {timeStamp: 1880177, sampleValue: 30}
            - {timeStamp: 2046843, sampleValue: 30}
        nvmlDeviceGetSamples(@2, 1, null):
          out: [1, 100]
        nvmlDeviceGetSamples(@3, 1):
          out:
          - 1
          - 13
          - - {timeStamp: 57670, sampleValue: 90}
            - {timeStamp: 224336, sampleValue: 90}
            - {timeStamp: 391002, sampleValue: 90}
            - {timeStamp: 557668, sampleValue: 90}
            - {timeStamp: 724334, sampleValue: 90}
            - {timeStamp: 891000, sampleValue: 90}
            - {timeStamp: 1057666, sampleValue: 90}
            - {timeStamp: 1224332, sampleValue: 90}
            - {timeStamp: 1390998, sampleValue: 90}
            - {timeStamp: 1557664, sampleValue: 90}
            - {timeStamp: 1724330, sampleValue: 90}
            - {timeStamp: 1890996, sampleValue: 90}
            - {timeStamp: 2057662, sampleValue: 90}
        nvmlDeviceGetSamples(@3, 1, null):
          out: [1, 100]
        nvmlDeviceGetSamples(@4, 1, null):
          code: 3
          out: [0, 0]
        nvmlDeviceGetSramEccErrorStatus(@2, version 1):
          out:
          - {version: 16777320}
        nvmlDeviceGetSramEccErrorStatus(@3, version 1):
          out:
          - {version: 16777320}
        nvmlDeviceGetSramEccErrorStatus(@4, version 1):
          out:
          - {version: 16777320}
        nvmlDeviceGetTemperatureThreshold(@2, 0):
          code: 3
          out: [0]
        nvmlDeviceGetTemperatureThreshold(@2, 1):
          code: 3
          out: [0]
        nvmlDeviceGetTemperatureThreshold(@2, 2):
          code: 3
          out: [0]
        nvmlDeviceGetTemperatureThreshold(@2, 3):
          code: 3
          out: [0]
        nvmlDeviceGetTemperatureThreshold(@3, 0):
          code: 3
          out: [0]
        nvmlDeviceGetTemperatureThreshold(@3, 1):
          code: 3
          out: [0]
        nvmlDeviceGetTemperatureThreshold(@3, 2):
          code: 3
          out: [0]
        nvmlDeviceGetTemperatureThreshold(@3, 3):
          code: 3
          out: [0]
        nvmlDeviceGetTemperatureThreshold(@4, 0):
          code: 3
          out: [0]
        nvmlDeviceGetTemperatureThreshold(@4, 1):
          code: 3
          out: [0]
        nvmlDeviceGetTemperatureThreshold(@4, 2):
          code: 3
          out: [0]
        nvmlDeviceGetTemperatureThreshold(@4, 3):
          code: 3
          out: [0]
        nvmlDeviceGetTemperatureV(@2, version 1):
          out:
          - {version: 16777228, temperature: 46}
        nvmlDeviceGetTemperatureV(@3, version 1):
          out:
          - {version: 16777228, temperature: 57}
        nvmlDeviceGetTemperatureV(@4, version 1):
          out:
          - {version: 16777228, temperature: 54}
        nvmlDeviceGetTotalEnergyConsumption(@2):
          out: [2275752914]
        nvmlDeviceGetTotalEnergyConsumption(@3):
          out: [2276454559]
        nvmlDeviceGetTotalEnergyConsumption(@4):
          out: [2276233960]
        nvmlDeviceGetUUID(@2):
          out: [GPU-00000002-0000-4000-8000-000000000002]
        nvmlDeviceGetUUID(@3):
          out: [GPU-00000001-0000-4000-8000-000000000001]
        nvmlDeviceGetUUID(@4):
          out: [GPU-00000003-0000-4000-8000-000000000003]
        nvmlDeviceGetUUID(@5):
          out: [MIG-00000004-0000-4000-8000-000000000004]
        nvmlDeviceGetUUID(@6):
          out: [MIG-00000005-0000-4000-8000-000000000005]
        nvmlDeviceGetUtilizationRates(@2):
          out:
          - {gpu: 30}
        nvmlDeviceGetUtilizationRates(@3):
          out:
          - {gpu: 90}
        nvmlDeviceGetUtilizationRates(@4):
          code: 3
          out:
          - {}
        nvmlDeviceGetVirtualizationMode(@2):
          out: [1]
        nvmlDeviceGetVirtualizationMode(@3):
          out: [1]
        nvmlDeviceGetVirtualizationMode(@4):
          out: [1]
        nvmlDeviceRegisterEvents(@2, 8, @1): {}
        nvmlDeviceRegisterEvents(@3, 8, @1): {}
        nvmlDeviceRegisterEvents(@4, 8, @1): {}
        nvmlEventSetCreate():
          out: [1]
        nvmlGpmMetricsGet(@2, 1):
          out:
          - {metricId: 1, value: 30.0}
        nvmlGpmMetricsGet(@2, 10):
          out:
          - {metricId: 10, value: 9.0}
        nvmlGpmMetricsGet(@2, 11):
          out:
          - {metricId: 11}
        nvmlGpmMetricsGet(@2, 12):
          out:
          - {metricId: 12, value: 3.0}
        nvmlGpmMetricsGet(@2, 13):
          out:
          - {metricId: 13, value: 1.5}
        nvmlGpmMetricsGet(@2, 2):
          out:
          - {metricId: 2, value: 27.0}
        nvmlGpmMetricsGet(@2, 20):
          out:
          - {metricId: 20, value: 1.146484375}
        nvmlGpmMetricsGet(@2, 21):
          out:
          - {metricId: 21, value: 2.08408203125}
        nvmlGpmMetricsGet(@2, 3):
          out:
          - {metricId: 3, value: 12.0}
        nvmlGpmMetricsGet(@2, 5):
          out:
          - {metricId: 5, value: 18.0}
        nvmlGpmMetricsGet(@3, 1):
          out:
          - {metricId: 1, value: 90.0}
        nvmlGpmMetricsGet(@3, 10):
          out:
          - {metricId: 10, value: 27.0}
        nvmlGpmMetricsGet(@3, 11):
          out:
          - {metricId: 11}
        nvmlGpmMetricsGet(@3, 12):
          out:
          - {metricId: 12, value: 9.0}
        nvmlGpmMetricsGet(@3, 13):
          out:
          - {metricId: 13, value: 4.5}
        nvmlGpmMetricsGet(@3, 2):
          out:
          - {metricId: 2, value: 81.0}
        nvmlGpmMetricsGet(@3, 20):
          out:
          - {metricId: 20, value: 2.751953125}
        nvmlGpmMetricsGet(@3, 21):
          out:
          - {metricId: 21, value: 5.60966796875}
        nvmlGpmMetricsGet(@3, 3):
          out:
          - {metricId: 3, value: 36.0}
        nvmlGpmMetricsGet(@3, 5):
          out:
          - {metricId: 5, value: 54.0}
        nvmlGpmMetricsGet(@4, 1, 1):
          out:
          - {metricId: 1, value: 70.0}
        nvmlGpmMetricsGet(@4, 1, 10):
          out:
          - {metricId: 10, value: 21.0}
        nvmlGpmMetricsGet(@4, 1, 11):
          out:
          - {metricId: 11}
        nvmlGpmMetricsGet(@4, 1, 12):
          out:
          - {metricId: 12, value: 7.0}
        nvmlGpmMetricsGet(@4, 1, 13):
          out:
          - {metricId: 13, value: 3.5}
        nvmlGpmMetricsGet(@4, 1, 2):
          out:
          - {metricId: 2, value: 63.0}
        nvmlGpmMetricsGet(@4, 1, 3):
          out:
          - {metricId: 3, value: 28.0}
        nvmlGpmMetricsGet(@4, 1, 5):
          out:
          - {metricId: 5, value: 42.0}
        nvmlGpmMetricsGet(@4, 2, 1):
          out:
          - {metricId: 1}
        nvmlGpmMetricsGet(@4, 2, 10):
          out:
          - {metricId: 10}
        nvmlGpmMetricsGet(@4, 2, 11):
          out:
          - {metricId: 11}
        nvmlGpmMetricsGet(@4, 2, 12):
          out:
          - {metricId: 12}
        nvmlGpmMetricsGet(@4, 2, 13):
          out:
          - {metricId: 13}
        nvmlGpmMetricsGet(@4, 2, 2):
          out:
          - {metricId: 2}
        nvmlGpmMetricsGet(@4, 2, 3):
          out:
          - {metricId: 3}
        nvmlGpmMetricsGet(@4, 2, 5):
          out:
          - {metricId: 5}
        nvmlGpmMigSampleGet(@4, 1): {}
        nvmlGpmMigSampleGet(@4, 2): {}
        nvmlGpmQueryDeviceSupport(@2, version 0):
          out:
          - {version: 1, isSupportedDevice: 1}
        nvmlGpmQueryDeviceSupport(@3, version 0):
          out:
          - {version: 1, isSupportedDevice: 1}
        nvmlGpmQueryDeviceSupport(@4, version 0):
          out:
          - {version: 1, isSupportedDevice: 1}
        nvmlGpmSampleGet(@2): {}
        nvmlGpmSampleGet(@3): {}
        nvmlGpuInstanceGetInfo(@5):
          out:
          - {id: 1}
        nvmlGpuInstanceGetInfo(@6):
          out:
          - id: 2
            placement: {start: 4}
        nvmlInitWithFlags(0): {}
        nvmlSystemGetCudaDriverVersion():
          out: [13010]
        nvmlSystemGetDriverVersion():
          out: [590.48.01]
    pod_resources:
      pod_resources:
      - name: pod-3
        namespace: namespace-1
        containers:
        - name: container-1
          dynamic_resources:
          - claim_name: claim-1
            claim_resources:
            - {driver_name: gpu.nvidia.com, pool_name: node-1, device_name: gpu-0}
            claim_namespace: ''
      - name: pod-4
        namespace: namespace-1
        containers:
        - name: container-1
          dynamic_resources:
          - claim_name: claim-2
            claim_resources:
            - {driver_name: gpu.nvidia.com, pool_name: node-1, device_name: gpu-1}
            claim_namespace: ''
      - name: pod-5
        namespace: namespace-1
        containers:
        - name: container-1
          dynamic_resources:
          - claim_name: claim-2
            claim_resources:
            - {driver_name: gpu.nvidia.com, pool_name: node-1, device_name: gpu-1}
            claim_namespace: ''
      - name: pod-1
        namespace: namespace-1
        containers:
        - name: container-1
          dynamic_resources:
          - claim_name: claim-3
            claim_resources:
            - {driver_name: gpu.nvidia.com, pool_name: node-1, device_name: gpu-2-mig-3g40gb-9-0}
            claim_namespace: ''
      - name: pod-2
        namespace: namespace-1
        containers:
        - name: container-1
          dynamic_resources:
          - claim_name: claim-4
            claim_resources:
            - {driver_name: gpu.nvidia.com, pool_name: node-1, device_name: gpu-2-mig-1g10gb-19-4}
            claim_namespace: ''
      - name: pod-6
        namespace: namespace-2
        containers:
        - name: container-1
          dynamic_resources:
          - claim_name: claim-5
            claim_resources:
            - {driver_name: gpu.nvidia.com, pool_name: node-1, device_name: gpu-0}
            - {driver_name: gpu.nvidia.com, pool_name: node-1, device_name: gpu-1}
            claim_namespace: ''
    allocatable: {}
    proc:
      '10001': {comm: process, cgroup: '0::/../../kubepods-burstable-pod00000006_0000_4000_8000_000000000006.slice/cri-containerd-c000000000000000000000000000000000000000000000000000000000000007'}
      '10002': {comm: process, cgroup: '0::/../../kubepods-burstable-pod00000008_0000_4000_8000_000000000008.slice/cri-containerd-c000000000000000000000000000000000000000000000000000000000000009'}
      '10003': {comm: process, cgroup: '0::/../../kubepods-burstable-pod0000000a_0000_4000_8000_00000000000a.slice/cri-containerd-c00000000000000000000000000000000000000000000000000000000000000b'}
    log_links: {pod-1_namespace-1_other-c00000000000000000000000000000000000000000000000000000000000000c.log: /var/log/pods/namespace-1_pod-1_0000000d-0000-4000-8000-00000000000d/other/0.log, pod-2_namespace-1_other-c00000000000000000000000000000000000000000000000000000000000000e.log: /var/log/pods/namespace-1_pod-2_0000000f-0000-4000-8000-00000000000f/other/0.log,
      pod-3_namespace-1_other-c000000000000000000000000000000000000000000000000000000000000010.log: /var/log/pods/namespace-1_pod-3_00000011-0000-4000-8000-000000000011/other/0.log, pod-4_namespace-1_other-c000000000000000000000000000000000000000000000000000000000000012.log: /var/log/pods/namespace-1_pod-4_00000013-0000-4000-8000-000000000013/other/0.log,
      pod-5_namespace-1_other-c000000000000000000000000000000000000000000000000000000000000014.log: /var/log/pods/namespace-1_pod-5_00000015-0000-4000-8000-000000000015/other/0.log, pod-6_namespace-2_other-c000000000000000000000000000000000000000000000000000000000000016.log: /var/log/pods/namespace-2_pod-6_00000017-0000-4000-8000-000000000017/other/0.log,
      pod-3_namespace-1_container-1-c000000000000000000000000000000000000000000000000000000000000007.log: /var/log/pods/namespace-1_pod-3_00000006-0000-4000-8000-000000000006/container-1/0.log, pod-4_namespace-1_container-1-c000000000000000000000000000000000000000000000000000000000000009.log: /var/log/pods/namespace-1_pod-4_00000008-0000-4000-8000-000000000008/container-1/0.log,
      pod-1_namespace-1_container-1-c00000000000000000000000000000000000000000000000000000000000000b.log: /var/log/pods/namespace-1_pod-1_0000000a-0000-4000-8000-00000000000a/container-1/0.log}
    kernel_log: true
