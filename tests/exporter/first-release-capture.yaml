version: 1
about: Captured by gputally 0.1.0, from a simulation
api: false
nodes:
- name: node-1
  faults: []
  recording:
    nvml:
      answers:
        nvmlDeviceGetBAR1MemoryInfo(@2):
          out:
          - {bar1Total: 137438953472, bar1Free: 137437904896, bar1Used: 1048576}
        nvmlDeviceGetClockInfo(@2, 0):
          out: [345]
        nvmlDeviceGetClockInfo(@2, 1):
          out: [345]
        nvmlDeviceGetClockInfo(@2, 2):
          out: [2619]
        nvmlDeviceGetClockInfo(@2, 3):
          out: [765]
        nvmlDeviceGetComputeRunningProcesses_v3(@2, null):
          out: [0]
        nvmlDeviceGetCount_v2():
          out: [1]
        nvmlDeviceGetCurrPcieLinkGeneration(@2):
          out: [5]
        nvmlDeviceGetCurrPcieLinkWidth(@2):
          out: [16]
        nvmlDeviceGetCurrentClocksEventReasons(@2):
          out: [1]
        nvmlDeviceGetDecoderUtilization(@2):
          out: [0, 167000]
        nvmlDeviceGetEncoderUtilization(@2):
          out: [0, 167000]
        nvmlDeviceGetEnforcedPowerLimit(@2):
          out: [700000]
        nvmlDeviceGetFanSpeed(@2):
          code: 3
          out: [0]
        nvmlDeviceGetFieldValues(@2, 138, 4294967295):
          out:
          - {fieldId: 138, scopeId: 4294967295, valueType: 3, value: 180000000000}
          per_second: 0.0
        nvmlDeviceGetFieldValues(@2, 139, 4294967295):
          out:
          - {fieldId: 139, scopeId: 4294967295, valueType: 3, value: 144000000000}
          per_second: 0.0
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
          - {fieldId: 82, valueType: 3, value: 48}
        nvmlDeviceGetFieldValues(@2, 90, 0):
          out:
          - {fieldId: 90, valueType: 3, value: 26562}
        nvmlDeviceGetFieldValues(@2, 91, 0):
          out:
          - {fieldId: 91, valueType: 3, value: 18}
        nvmlDeviceGetFieldValues(@2, 94, 0):
          out:
          - {fieldId: 94, valueType: 3, value: 9}
        nvmlDeviceGetGraphicsRunningProcesses_v3(@2, null):
          out: [0]
        nvmlDeviceGetHandleByIndex_v2(0):
          out: [2]
        nvmlDeviceGetMPSComputeRunningProcesses_v3(@2, null):
          out: [0]
        nvmlDeviceGetMaxPcieLinkGeneration(@2):
          out: [5]
        nvmlDeviceGetMaxPcieLinkWidth(@2):
          out: [16]
        nvmlDeviceGetMemoryInfo_v2(@2, version 2):
          out:
          - {version: 33554472, total: 85520809984, reserved: 502267904, free: 85018542080}
        nvmlDeviceGetMigMode(@2):
          out: [0, 0]
        nvmlDeviceGetMinorNumber(@2):
          out: [0]
        nvmlDeviceGetName(@2):
          out: [NVIDIA H100 80GB HBM3]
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
        nvmlDeviceGetPciInfo_v3(@2):
          out:
          - {bus: 16, busId: '00000000:10:00.0'}
        nvmlDeviceGetPerformanceState(@2):
          out: [0]
        nvmlDeviceGetPowerUsage(@2):
          out: [69850]
        nvmlDeviceGetRemappedRows(@2):
          out: [0, 0, 0, 0]
        nvmlDeviceGetSamples(@2, 1):
          out:
          - 1
          - 13
          - - {timeStamp: 39765}
            - {timeStamp: 206431}
            - {timeStamp: 373097}
            - {timeStamp: 539763}
            - {timeStamp: 706429}
            - {timeStamp: 873095}
            - {timeStamp: 1039761}
            - {timeStamp: 1206427}
            - {timeStamp: 1373093}
            - {timeStamp: 1539759}
            - {timeStamp: 1706425}
            - {timeStamp: 1873091}
            - {timeStamp: 2039757}
        nvmlDeviceGetSamples(@2, 1, null):
          out: [1, 100]
        nvmlDeviceGetTemperature(@2, 0):
          out: [41]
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
        nvmlDeviceGetTotalEnergyConsumption(@2):
          out: [2275020000]
        nvmlDeviceGetUUID(@2):
          out: [GPU-00000001-0000-4000-8000-000000000001]
        nvmlDeviceGetUtilizationRates(@2):
          out:
          - {}
        nvmlDeviceGetVirtualizationMode(@2):
          out: [1]
        nvmlDeviceRegisterEvents(@2, 8, @1): {}
        nvmlEventSetCreate():
          out: [1]
        nvmlGpmMetricsGet(@2, 1):
          out:
          - {metricId: 1}
        nvmlGpmMetricsGet(@2, 10):
          out:
          - {metricId: 10}
        nvmlGpmMetricsGet(@2, 11):
          out:
          - {metricId: 11}
        nvmlGpmMetricsGet(@2, 12):
          out:
          - {metricId: 12}
        nvmlGpmMetricsGet(@2, 13):
          out:
          - {metricId: 13}
        nvmlGpmMetricsGet(@2, 2):
          out:
          - {metricId: 2}
        nvmlGpmMetricsGet(@2, 20):
          out:
          - {metricId: 20, value: 0.34375}
        nvmlGpmMetricsGet(@2, 21):
          out:
          - {metricId: 21, value: 0.3212890625}
        nvmlGpmMetricsGet(@2, 3):
          out:
          - {metricId: 3}
        nvmlGpmMetricsGet(@2, 5):
          out:
          - {metricId: 5}
        nvmlGpmQueryDeviceSupport(@2, version 0):
          out:
          - {version: 1, isSupportedDevice: 1}
        nvmlGpmSampleGet(@2): {}
        nvmlInitWithFlags(0): {}
        nvmlSystemGetCudaDriverVersion():
          out: [12020]
        nvmlSystemGetDriverVersion():
          out: [535.183.01]
      absent_symbols: [nvmlDeviceGetGpuFabricInfoV, nvmlDeviceGetMarginTemperature, nvmlDeviceGetSramEccErrorStatus, nvmlDeviceGetTemperatureV]
    pod_resources: {}
    allocatable:
      devices:
      - resource_name: nvidia.com/gpu
        device_ids: [GPU-00000001-0000-4000-8000-000000000001]
    log_links: {}
    kernel_log: true
