version: 1
about: The cluster behind `gputally demo`. Kueue runs the H100 pool, Volcano the others.

objects:
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ResourceFlavor
    metadata: {name: h100}
    spec:
      nodeLabels: &h100 {cloud.google.com/gke-nodepool: h100-training}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: research}
    spec:
      cohortName: training
      resourceGroups:
        - flavors: [{name: h100, resources: [{name: nvidia.com/gpu, nominalQuota: 8}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: product}
    spec:
      cohortName: training
      resourceGroups:
        - flavors:
            - name: h100
              resources: [{name: nvidia.com/gpu, nominalQuota: 8, borrowingLimit: 2}]
  - apiVersion: scheduling.volcano.sh/v1beta1
    kind: Queue
    metadata: {name: inference}
    spec:
      guarantee: {resource: {nvidia.com/gpu: 2}}
      capability: {nvidia.com/gpu: 4}
  - apiVersion: scheduling.volcano.sh/v1beta1
    kind: Queue
    metadata: {name: experiments}
    spec: {weight: 1}

jobs:
  - {namespace: research, name: pretrain, scheduler: kueue, queue: research, flavor: h100,
     requests: {nvidia.com/gpu: 4}}
  - {namespace: research, name: sweep, scheduler: kueue, queue: research, flavor: h100,
     requests: {nvidia.com/gpu: 2}}
  - {namespace: product, name: finetune, scheduler: kueue, queue: product, flavor: h100,
     requests: {nvidia.com/gpu: 3}}
  - {namespace: product, name: distil, scheduler: kueue, queue: product, admitted: false,
     unplaced_pods: 1, requests: {nvidia.com/gpu: 6}}
  - {namespace: serving, name: chat, scheduler: volcano, queue: inference}
  - {namespace: serving, name: transcode, scheduler: volcano, queue: inference}
  - {namespace: serving, name: rerank, scheduler: volcano, queue: inference, admitted: false,
     unplaced_pods: 2, node_selector: {cloud.google.com/gke-nodepool: l40s-inference}}
  - {namespace: research, name: evaluate, scheduler: volcano, queue: experiments,
     unplaced_pods: 1, requests: {nvidia.com/gpu: 3}, node_selector: *h100}
  - {namespace: product, name: giant, scheduler: kueue, queue: product, admitted: false,
     unplaced_pods: 2, requests: {nvidia.com/gpu: 8}}
  - {namespace: product, name: typo, scheduler: volcano, queue: infrence, admitted: false,
     unplaced_pods: 1}
  - {namespace: notebooks, name: next-gen, unplaced_pods: 1,
     node_selector: {cloud.google.com/gke-nodepool: b200}}
  - {namespace: serving, name: batch-embed, unplaced_pods: 1, requests: {nvidia.com/gpu: 2},
     node_selector: {cloud.google.com/gke-nodepool: l40s-inference}}
  - {namespace: research, name: ablation, scheduler: volcano, queue: experiments}

nodes:
  - name: h100-1
    labels: *h100
    cards: [{profile: h100, count: 8}]
    pods:
      - namespace: research
        name: pretrain-0
        job: pretrain
        containers: &rank
          - devices: [$gpu0, $gpu1, $gpu2, $gpu3]
            requests: {cpu: 40, memory: 400Gi}
            processes:
              - &training {card: 0, memory_mib: 71000, sm: 98, memory_bandwidth: 45,
                           wave_seconds: 90}
              - {<<: *training, card: 1}
              - {<<: *training, card: 2}
              - {<<: *training, card: 3}
      - namespace: research
        name: sweep-0
        job: sweep
        containers:
          - devices: [$gpu4, $gpu5]
            requests: {cpu: 16, memory: 128Gi}
            processes: [{card: 4, memory_mib: 2400}]
  - name: h100-2
    labels: *h100
    cards: [{profile: h100, count: 8}]
    pods:
      - {namespace: research, name: pretrain-1, job: pretrain, containers: *rank}
      - namespace: product
        name: finetune-0
        job: finetune
        containers:
          - devices: [$gpu4, $gpu5, $gpu6]
            requests: {cpu: 24, memory: 256Gi}
            processes:
              - {card: 4, memory_mib: 52000, sm: 80, memory_bandwidth: 30, wave_seconds: 40}
              - {card: 5, memory_mib: 52000, sm: 78, memory_bandwidth: 30, wave_seconds: 40}
    faults:
      - {kind: values, card: 2, values: {remap_failed: 1, remapped_uncorrectable: 9}}
      - {kind: xid, card: 2, xid: 64, start: 15}
  - name: l40s-1
    labels: {cloud.google.com/gke-nodepool: l40s-inference}
    cards: [{profile: l40s, count: 4}]
    pods:
      - namespace: serving
        name: chat-0
        job: chat
        containers:
          - {devices: [$gpu0], processes: [{card: 0, memory_mib: 40000, sm: 70, wave_seconds: 20}]}
      - namespace: serving
        name: chat-1
        job: chat
        containers:
          - {devices: [$gpu1], processes: [{card: 1, memory_mib: 40000, sm: 55, wave_seconds: 25}]}
      - namespace: serving
        name: transcode-0
        job: transcode
        containers:
          - devices: [$gpu2]
            requests: {cpu: 32, memory: 64Gi}
            processes: [{card: 2, command: ffmpeg, memory_mib: 680, sm: 4, encoder: 60}]
  - name: l40s-2
    labels: {cloud.google.com/gke-nodepool: l40s-inference}
    cordoned: true
    cards: [{profile: l40s, count: 2}]
  - name: a100-mig-1
    labels: {cloud.google.com/gke-nodepool: a100-mig}
    cards:
      - {profile: a100, mig: [3g.40gb, 2g.20gb, 1g.10gb, 1g.10gb]}
      - {profile: a100, mig: [3g.40gb, 3g.40gb]}
    pods:
      - namespace: research
        name: ablation-0
        job: ablation
        containers:
          - {devices: [$mig0_0], processes: [{card: 0, instance: 0, memory_mib: 30000, sm: 90}]}
      - namespace: research
        name: ablation-1
        job: ablation
        containers:
          - {devices: [$mig1_0], processes: [{card: 1, instance: 0, memory_mib: 30000, sm: 90}]}
  - name: t4-sliced-1
    labels: {cloud.google.com/gke-nodepool: t4-sliced}
    plugin: {replicas: 4}
    cards: [{profile: t4, count: 2}]
    pods:
      - namespace: notebooks
        name: notebook-1
        containers:
          - {devices: ["$gpu0::0"], processes: [{memory_mib: 3000, sm: 60, wave_seconds: 30}]}
      - namespace: notebooks
        name: notebook-2
        containers: [{devices: ["$gpu0::1"], processes: [{memory_mib: 5000}]}]
      - namespace: notebooks
        name: notebook-3
        containers: [{devices: ["$gpu1::0", "$gpu1::1"]}]
  - name: l40s-hami-1
    labels: {cloud.google.com/gke-nodepool: l40s-hami}
    annotations:
      hami.io/node-nvidia-register: >-
        [{"id": "$gpu0", "count": 10, "devmem": 46068, "devcore": 100, "type": "NVIDIA L40S",
          "mode": "hami-core", "health": true}]
    plugin: {ids: tokens, replicas: 10}
    cards: [{profile: l40s}]
    pods:
      - namespace: serving
        name: embed
        annotations: {hami.io/vgpu-devices-allocated: "$gpu0,NVIDIA,11517,25:;"}
        containers:
          - devices: [$gpu0-0]
            requests: {nvidia.com/gpumem: 11517, nvidia.com/gpucores: 25}
            processes: [{memory_mib: 9000, sm: 22, wave_seconds: 15}]
      - namespace: serving
        name: classify
        annotations: {hami.io/vgpu-devices-allocated: "$gpu0,NVIDIA,23034,0:;"}
        containers:
          - devices: [$gpu0-1]
            requests: {nvidia.com/gpumem: 23034}
            processes: [{memory_mib: 6000}]
