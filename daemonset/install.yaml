# The chart with its default values, written by `make generate`. See docs/guides/install.md.
apiVersion: v1
kind: Namespace
metadata:
  name: gputally
  labels:
    pod-security.kubernetes.io/enforce: privileged # for the exporter's hostPID and host mounts
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: gputally-exporter
  namespace: "gputally"
  labels:
    app.kubernetes.io/name: gputally
    app.kubernetes.io/instance: "gputally"
    app.kubernetes.io/component: exporter
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: gputally-aggregator
  namespace: "gputally"
  labels:
    app.kubernetes.io/name: gputally
    app.kubernetes.io/instance: "gputally"
    app.kubernetes.io/component: aggregator
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: gputally-config
  namespace: "gputally"
  labels:
    app.kubernetes.io/name: gputally
    app.kubernetes.io/instance: "gputally"
    app.kubernetes.io/component: config
    app.kubernetes.io/version: "0.1.0"
data:
  gputally.yaml: |
    discovery:
      selector: kubernetes.io/service-name=gputally-exporter
    version: 1
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gputally-exporter
  labels:
    app.kubernetes.io/name: gputally
    app.kubernetes.io/instance: "gputally"
    app.kubernetes.io/component: exporter
    app.kubernetes.io/version: "0.1.0"
rules:
  - {apiGroups: [""], resources: [nodes, pods], verbs: [list, watch]}
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims, resourceslices], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: gputally-aggregator
  labels:
    app.kubernetes.io/name: gputally
    app.kubernetes.io/instance: "gputally"
    app.kubernetes.io/component: aggregator
    app.kubernetes.io/version: "0.1.0"
rules:
  - {apiGroups: [""], resources: [nodes, pods], verbs: [list, watch]}
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims, resourceslices], verbs: [list, watch]}
  - apiGroups: [""]
    resources: [events, namespaces, persistentvolumeclaims, persistentvolumes, resourcequotas]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: [list, watch]
  - {apiGroups: [batch], resources: [cronjobs, jobs], verbs: [list, watch]}
  - {apiGroups: [batch.volcano.sh], resources: [jobs], verbs: [list, watch]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
  - {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [list, watch]}
  - {apiGroups: [kubeflow.org], resources: [mpijobs, pytorchjobs, tfjobs], verbs: [list, watch]}
  - apiGroups: [kueue.x-k8s.io]
    resources: [admissionchecks, clusterqueues, cohorts, localqueues, resourceflavors, topologies, workloads]
    verbs: [list, watch]
  - {apiGroups: [leaderworkerset.x-k8s.io], resources: [leaderworkersets], verbs: [list, watch]}
  - {apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [list, watch]}
  - {apiGroups: [ray.io], resources: [rayclusters, rayjobs, rayservices], verbs: [list, watch]}
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, devicetaintrules, resourceclaimtemplates]
    verbs: [list, watch]
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list, watch]}
  - {apiGroups: [scheduling.koordinator.sh], resources: [devices], verbs: [list, watch]}
  - apiGroups: [scheduling.volcano.sh, scheduling.run.ai]
    resources: [podgroups, queues]
    verbs: [list, watch]
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list, watch]}
  - {apiGroups: [trainer.kubeflow.org], resources: [trainjobs], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: gputally-exporter
  labels:
    app.kubernetes.io/name: gputally
    app.kubernetes.io/instance: "gputally"
    app.kubernetes.io/component: exporter
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: gputally-exporter
subjects:
  - kind: ServiceAccount
    name: gputally-exporter
    namespace: "gputally"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: gputally-aggregator
  labels:
    app.kubernetes.io/name: gputally
    app.kubernetes.io/instance: "gputally"
    app.kubernetes.io/component: aggregator
    app.kubernetes.io/version: "0.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: gputally-aggregator
subjects:
  - kind: ServiceAccount
    name: gputally-aggregator
    namespace: "gputally"
---
apiVersion: v1
kind: Service
metadata:
  name: gputally-exporter
  namespace: "gputally"
  labels:
    app.kubernetes.io/name: gputally
    app.kubernetes.io/instance: "gputally"
    app.kubernetes.io/component: exporter
    app.kubernetes.io/version: "0.1.0"
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: gputally
    app.kubernetes.io/instance: "gputally"
    app.kubernetes.io/component: exporter
  ports:
    - {name: metrics, port: 9420, targetPort: metrics}
---
apiVersion: v1
kind: Service
metadata:
  name: gputally-aggregator
  namespace: "gputally"
  labels:
    app.kubernetes.io/name: gputally
    app.kubernetes.io/instance: "gputally"
    app.kubernetes.io/component: aggregator
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: gputally
    app.kubernetes.io/instance: "gputally"
    app.kubernetes.io/component: aggregator
  ports:
    - {name: metrics, port: 9421, targetPort: metrics}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: gputally-exporter
  namespace: "gputally"
  labels:
    app.kubernetes.io/name: gputally
    app.kubernetes.io/instance: "gputally"
    app.kubernetes.io/component: exporter
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: gputally
      app.kubernetes.io/instance: "gputally"
      app.kubernetes.io/component: exporter
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  template:
    metadata:
      labels:
        app.kubernetes.io/component: exporter
        app.kubernetes.io/instance: gputally
        app.kubernetes.io/name: gputally
        app.kubernetes.io/version: 0.1.0
    spec:
      serviceAccountName: gputally-exporter
      enableServiceLinks: false
      tolerations:
      - operator: Exists
      automountServiceAccountToken: true
      hostPID: true
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{"key":"nvidia.com/gpu.present","operator":"In","values":["true"]}]
              - matchExpressions: [{"key":"nvidia.com/gpu.count","operator":"Exists"}]
              - matchExpressions: [{"key":"feature.node.kubernetes.io/pci-10de.present","operator":"In","values":["true"]}]
              - matchExpressions: [{"key":"feature.node.kubernetes.io/pci-0302_10de.present","operator":"In","values":["true"]}]
              - matchExpressions: [{"key":"kubernetes.azure.com/accelerator","operator":"In","values":["nvidia"]}]
              - matchExpressions: [{"key":"k8s.amazonaws.com/accelerator","operator":"Exists"}]
      securityContext:
        runAsUser: 0
        runAsGroup: 0
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: exporter
          image: "localhost/gputally:0.1.0"
          imagePullPolicy: IfNotPresent
          args: ["exporter"]
          ports:
            - {name: metrics, containerPort: 9420}
          startupProbe:
            httpGet: {path: /healthz, port: metrics, scheme: HTTP}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: metrics, scheme: HTTP}
            periodSeconds: 30
            timeoutSeconds: 10
            failureThreshold: 4
          readinessProbe:
            httpGet: {path: /readyz, port: metrics, scheme: HTTP}
            periodSeconds: 5
            timeoutSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 10m
              memory: 128Mi
          securityContext:
            readOnlyRootFilesystem: true
            privileged: false
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          env:
            - name: GPUTALLY_NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            - {name: GPUTALLY_KERNEL_LOG, value: "off"}
            - {name: GPUTALLY_SYS_ROOT, value: /host/sys}
            - {name: NVIDIA_VISIBLE_DEVICES, value: "all"}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: utility}
            - {name: GPUTALLY_LISTEN, value: ":9420"}
            - {name: GPUTALLY_INTERVAL, value: "10"}
            - {name: GPUTALLY_CONFIG, value: /etc/gputally/config/gputally.yaml}
          volumeMounts:
            - {name: pod-resources, mountPath: /var/lib/kubelet/pod-resources, readOnly: true}
            - {name: log-links, mountPath: /var/log/containers, readOnly: true}
            - {name: sys-bus, mountPath: /host/sys/bus, readOnly: true}
            - {name: sys-class, mountPath: /host/sys/class, readOnly: true}
            - {name: sys-devices, mountPath: /host/sys/devices, readOnly: true}
            - {name: config, mountPath: /etc/gputally/config, readOnly: true}
      volumes:
        - name: pod-resources
          hostPath: {type: Directory, path: "/var/lib/kubelet/pod-resources"}
        - name: log-links
          hostPath: {type: Directory, path: "/var/log/containers"}
        - name: sys-bus
          hostPath: {type: Directory, path: /sys/bus}
        - name: sys-class
          hostPath: {type: Directory, path: /sys/class}
        - name: sys-devices
          hostPath: {type: Directory, path: /sys/devices}
        - name: config
          configMap: {name: gputally-config}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gputally-aggregator
  namespace: "gputally"
  labels:
    app.kubernetes.io/name: gputally
    app.kubernetes.io/instance: "gputally"
    app.kubernetes.io/component: aggregator
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: gputally
      app.kubernetes.io/instance: "gputally"
      app.kubernetes.io/component: aggregator
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels:
        app.kubernetes.io/component: aggregator
        app.kubernetes.io/instance: gputally
        app.kubernetes.io/name: gputally
        app.kubernetes.io/version: 0.1.0
    spec:
      serviceAccountName: gputally-aggregator
      enableServiceLinks: false
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: gputally
              app.kubernetes.io/instance: "gputally"
              app.kubernetes.io/component: aggregator
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: aggregator
          image: "localhost/gputally:0.1.0"
          imagePullPolicy: IfNotPresent
          args: ["aggregator"]
          ports:
            - {name: metrics, containerPort: 9421}
          startupProbe:
            httpGet: {path: /healthz, port: metrics, scheme: HTTP}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: metrics, scheme: HTTP}
            periodSeconds: 30
            timeoutSeconds: 10
            failureThreshold: 4
          readinessProbe:
            httpGet: {path: /readyz, port: metrics, scheme: HTTP}
            periodSeconds: 5
            timeoutSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 100m
              memory: 256Mi
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          env:
            - {name: GPUTALLY_LISTEN, value: ":9421"}
            - {name: GPUTALLY_INTERVAL, value: "15"}
            - {name: GPUTALLY_CONFIG, value: /etc/gputally/config/gputally.yaml}
          volumeMounts:
            - {name: config, mountPath: /etc/gputally/config, readOnly: true}
      volumes:
        - name: config
          configMap: {name: gputally-config}
