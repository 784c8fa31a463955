apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: l40s}
spec: {nodeLabels: {nvidia.com/gpu.product: NVIDIA-L40S}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: training}
spec:
  cohortName: everyone
  resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors:
        - name: l40s
          resources: [{name: nvidia.com/gpu, nominalQuota: 4, borrowingLimit: 2}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: spare}
spec:
  cohortName: everyone
  resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors: [{name: l40s, resources: [{name: nvidia.com/gpu, nominalQuota: 3}]}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {namespace: research, name: team}
spec: {clusterQueue: training}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata:
  namespace: research
  name: admitted
  ownerReferences: [{apiVersion: v1, kind: Pod, name: train, uid: $TRAIN_UID, controller: true}]
spec:
  queueName: team
  podSets:
    - name: main
      count: 1
      template: {spec: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: 3}}}]}}
status:
  admission:
    clusterQueue: training
    podSetAssignments: [{name: main, count: 1, flavors: {nvidia.com/gpu: l40s}}]
  conditions:
    - &holds {type: QuotaReserved, status: "True", reason: QuotaReserved, message: "",
              lastTransitionTime: "2025-01-01T00:00:00Z"}
    - {<<: *holds, type: Admitted, reason: Admitted}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata: {namespace: research, name: pending}
spec:
  queueName: team
  podSets:
    - name: main
      count: 2
      template: {spec: {containers: [{name: main, resources: {limits: {nvidia.com/gpu: 2}}}]}}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: inference}
spec:
  guarantee: {resource: {nvidia.com/gpu: 1}}
  capability: {nvidia.com/gpu: 5}
status: {state: Open}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: interactive}
spec: {weight: 1}
status: {state: Open}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {namespace: serving, name: models}
spec: {queue: inference, minMember: 2}
status: {phase: Running}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {namespace: serving, name: rerank}
spec: {queue: inference, minMember: 4, minResources: {nvidia.com/gpu: 4}}
status: {phase: Pending}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {namespace: serving, name: translate}
spec: {queue: inference, minMember: 5, minResources: {nvidia.com/gpu: 5}}
status: {phase: Pending}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {namespace: notebooks, name: class}
spec: {queue: interactive, minMember: 3}
status: {phase: Running}
