version: 1
about: Two tenants in each other's way. Every name and label of the second has "zebra" in it.
objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: ours, labels: {team: vision}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: zebra, labels: {team: zebra-team}}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: h100}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: shared}
    spec:
      namespaceSelector: {}
      queueingStrategy: StrictFIFO
      resourceGroups:
        - flavors: [{name: h100, resources: [{name: nvidia.com/gpu, nominalQuota: 5}]}]
  - apiVersion: scheduling.volcano.sh/v1beta1
    kind: Queue
    metadata: {name: inference, labels: {owner: zebra-team}}
    status: {state: Open}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Workload
    metadata: {namespace: zebra, name: zebra-head}
    spec:
      queueName: shared
      priority: 100
      podSets:
        - name: main
          count: 2
          template: {spec: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: 1}}}]}}
jobs:
  - {namespace: ours, name: train, scheduler: kueue, queue: shared, flavor: h100}
  - {namespace: ours, name: behind, scheduler: kueue, queue: shared, admitted: false,
     unplaced_pods: 1}
  - {namespace: ours, name: big, unplaced_pods: 1, requests: {nvidia.com/gpu: 6}}
  - {namespace: zebra, name: zebra-train, scheduler: kueue, queue: shared, flavor: h100,
     requests: {nvidia.com/gpu: 3}}
  - {namespace: zebra, name: zebra-chat, scheduler: volcano, queue: inference}
  - {namespace: zebra, name: zebra-small, unplaced_pods: 1}
  - {namespace: zebra, name: big, unplaced_pods: 1, requests: {nvidia.com/gpu: 6}}
nodes:
  - name: gpu-1
    labels: &pool {pool: main}
    cards: [{profile: h100, count: 6}]
    pods:
      - namespace: ours
        name: train-0
        job: train
        containers: [{devices: [$gpu0], processes: [{card: 0, sm: 90}]}]
      - {namespace: ours, name: notebook, containers: [{devices: [$gpu1]}]}
      - namespace: zebra
        name: zebra-train-0
        job: zebra-train
        labels: {team: zebra-research}
        containers:
          - name: zebra-main
            devices: [$gpu2, $gpu3, $gpu4]
            processes: [{card: 2, sm: 80, command: zebra-py}]
      - namespace: zebra
        name: zebra-chat-0
        job: zebra-chat
        containers: [{devices: [$gpu5], processes: [{card: 5, sm: 40}]}]
    faults:
      - {kind: values, card: 5, values: {remap_pending: 1}}
      - {kind: xid, card: 2, xid: 13, start: 10}
  - name: gpu-2
    labels: *pool
    cordoned: true
    cards: [{profile: h100, count: 5}]
    pods:
      - namespace: zebra
        name: zebra-notebook
        containers: [{devices: [$gpu0, $gpu1, $gpu2, $gpu3, $gpu4]}]
