version: 1
about: Something for every panel to show, with steady loads so that values can be worked out.

objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: research, labels: {team: vision}}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ResourceFlavor
    metadata: {name: h100}
    spec: {nodeLabels: &training {pool: training}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: research}
    spec:
      namespaceSelector: {}
      cohortName: all
      resourceGroups:
        - flavors:
            - name: h100
              resources: [{name: nvidia.com/gpu, nominalQuota: 4, borrowingLimit: 2}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: product}
    spec:
      namespaceSelector: {}
      cohortName: all
      resourceGroups:
        - flavors: [{name: h100, resources: [{name: nvidia.com/gpu, nominalQuota: 3}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Workload
    metadata: {name: once-preempted, namespace: product}
    spec: {queueName: product, active: false, podSets: []}
    status: {schedulingStats: {evictions: [{reason: Preempted, count: 1}]}}
  - apiVersion: scheduling.volcano.sh/v1beta1
    kind: Queue
    metadata: {name: inference}
    spec: {capability: {cpu: 64, memory: 256Gi}}
  - {apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: bad}, spec: {weight: []}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: held, namespace: lab}
    spec:
      schedulingGates: [{name: example.com/review}]
      nodeSelector: {pool: oddities}
      containers: [{name: main, resources: {limits: {nvidia.com/gpu: 1}}}]
    status: {phase: Pending}

jobs:
  - &research {namespace: research, name: train, scheduler: kueue, queue: research, flavor: h100,
               requests: {nvidia.com/gpu: 2}}
  - {<<: *research, name: stuck}
  - {<<: *research, name: sweep, requests: {nvidia.com/gpu: 1}}
  - {<<: *research, name: next, admitted: false, unplaced_pods: 1, requests: {nvidia.com/gpu: 3}}
  - {namespace: product, name: tune, scheduler: kueue, queue: product, flavor: h100}
  - {namespace: serving, name: chat, scheduler: volcano, queue: inference}
  - {namespace: serving, name: typo, scheduler: volcano, queue: infrence, admitted: false,
     unplaced_pods: 1}

nodes:
  - name: h100-1
    labels: *training
    cards: [{profile: h100, count: 8, values: {fabric_health: 1}}]
    rdma:
      - {device: mlx5_0, counters: {local_ack_timeout_err: 1, packet_seq_err: 1, rp_cnp_handled: 1}}
      - {device: mlx5_1, cabled: false, counters: {link_downed: 1}}
    pods:
      - namespace: research
        name: train-0
        job: train
        containers: [{devices: [$gpu0], processes: [{card: 0, sm: 90}]}]
      - namespace: research
        name: train-1
        job: train
        containers: [{devices: [$gpu1], processes: [{card: 1, sm: 60}]}]
      - namespace: research
        name: stuck-0
        job: stuck
        containers:
          - {devices: [$gpu2, $gpu3], processes: [{card: 2, sm: 100}, {card: 3, sm: 100}]}
      - namespace: research
        name: sweep-0
        job: sweep
        containers: [{devices: [$gpu4], processes: [{card: 4}]}]
      - namespace: product
        name: tune-0
        job: tune
        containers: [{devices: [$gpu5], processes: [{card: 5, sm: 50}]}]
    faults:
      - {kind: values, card: 0, values: {sm_clock_mhz: 1980}}
      - {kind: values, card: 1, values: {sm_clock_mhz: 1400, clock_event_reasons: 4}}
      - {kind: values, card: 5, values: {remap_failed: 1}}
      - {kind: withheld, card: 6}
      # The test moves the clock here once the cards have been seen at full power.
      - &spinning
        kind: values
        card: 2
        start: 10
        values: {power_watts: 110, tensor: 0, nvlink_transmit_kib_per_second: 0,
                 nvlink_receive_kib_per_second: 0}
      - {<<: *spinning, card: 3}

  - name: h100-2 # no exporter is started for it
    labels: {<<: *training, topology.kubernetes.io/rack: r2}
    cordoned: true
    cards: [{profile: h100, count: 2}]
    pods: [{namespace: product, name: unseen, containers: [{devices: [$gpu0]}]}]

  - name: mig-1
    labels: {pool: shared}
    cards: [{profile: h100, mig: [3g.40gb, 2g.20gb]}]
    pods:
      - namespace: serving
        name: chat-0
        job: chat
        containers:
          - {devices: [$mig0_0], processes: [{card: 0, instance: 0, memory_mib: 20000, sm: 70}]}

  - name: hami-1
    labels: {pool: shared}
    annotations:
      hami.io/node-nvidia-register: >-
        [{"id": "$gpu0", "count": 10, "devmem": 23040, "devcore": 100, "type": "NVIDIA-Tesla T4",
          "mode": "hami-core", "health": true}]
    plugin: {ids: tokens, replicas: 10}
    cards: [{profile: t4}]
    pods:
      - namespace: serving
        name: embed
        annotations: {hami.io/vgpu-devices-allocated: "$gpu0,NVIDIA,4000,50:;"}
        containers:
          - devices: [$gpu0-0]
            requests: {nvidia.com/gpumem: 4000, nvidia.com/gpucores: 50}
            processes: [{pid: 4100, memory_mib: 3600, sm: 40}]
      - {namespace: serving, name: squatter, containers: [{processes: [{memory_mib: 100}]}]}
    faults:
      - kind: kernel_log
        start: 10
        text: "NVRM: Xid (PCI:0000:10:00): 31, pid=4100, name=python, Ch 00000008, MMU Fault"

  - name: oddities-1
    labels: {pool: oddities}
    cards:
      - {profile: geforce, values: {process_utilization: null}}
      - {profile: a100}
    pods:
      - namespace: lab
        name: render
        containers: [{devices: [$gpu0], processes: [{card: 0, sm: 30}]}]
      - {namespace: lab, name: misfit, containers: [{devices: [no-such-form]}]}
    processes: [{card: 0, sm: 10}]
    faults:
      - kind: kernel_log
        start: 10
        text: |
          nvidia-nvswitch0: SXid (PCI:0000:c1:00.0): 12028, Non-fatal, Link 32 egress error
          NVRM: GPU 0000:78:00.0: RmInitAdapter failed! (0x25:0x65:1457)
          NVRM: Xid (PCI:0000:77:00): 79, pid='<unknown>', GPU has fallen off the bus.

  - name: hypervisor
    labels: {pool: oddities}
    cards:
      - profile: l40s
        values: {virtualization: 3, utilization: 40, memory_used_mib: 12288}
        vgpus:
          - {type: NVIDIA L40S-12Q, vm: design-1, memory_mib: 12288, used_mib: 9216, sm: 40,
             licensed_until: "2099-01-01T00:00:00"}
      - {profile: l40s, values: {virtualization: 2}, licensed_until: "2099-01-02T00:00:00"}
    faults: [{kind: kubelet_down}]
