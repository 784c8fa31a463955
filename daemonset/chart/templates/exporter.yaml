{{- if include "gputally.hasExporter" $ }}
{{- $part := list $ "exporter" }}
{{- $own := .Values.exporter }}
{{- $privileged := or $own.kernelLog (not (empty $own.driverDirectory)) }}
{{- /* Not /sys itself: the cgroups that are mounted under it would stay writable. */}}
{{- $sysDirectories := empty $own.hostSys | ternary list (list "bus" "class" "devices") }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "gputally.metadata" $part | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "gputally.selector" $part | nindent 6 }}
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  template:
    metadata:
      {{- include "gputally.podMetadata" $part | nindent 6 }}
    spec:
      {{- include "gputally.pod" $part | nindent 6 }}
      automountServiceAccountToken: {{ $own.apiAccess }}
      hostPID: {{ $own.hostPID }}
      {{- with $own.runtimeClassName }}
      runtimeClassName: {{ quote . }}
      {{- end }}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              {{- range required "exporter.gpuNodes needs at least one label expression" $own.gpuNodes }}
              - matchExpressions: {{ prepend (default list $own.nodeRequirements) . | toJson }}
              {{- end }}
      securityContext:
        {{- /* Only UID 0 may open the kubelet's socket. It needs no capability for that. */}}
        runAsUser: 0
        runAsGroup: 0
        seccompProfile: {type: RuntimeDefault}
        {{- with $own.seLinuxType }}
        seLinuxOptions: {type: {{ quote . }}}
        {{- end }}
      containers:
        - {{ include "gputally.container" $part | indent 10 | trim }}
          securityContext:
            readOnlyRootFilesystem: true
            privileged: {{ $privileged }}
            allowPrivilegeEscalation: {{ or $privileged $own.migMonitoring }}
            capabilities:
              drop: [ALL]
              {{- if $own.migMonitoring }}
              add: [SYS_ADMIN]
              {{- end }}
          env:
            - name: GPUTALLY_NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            - {name: GPUTALLY_KERNEL_LOG, value: {{ $own.kernelLog | ternary "/dev/kmsg" "off" | quote }}}
            {{- if $own.hostSys }}
            - {name: GPUTALLY_SYS_ROOT, value: /host/sys}
            {{- end }}
            {{- with $own.compat }}
            - {name: GPUTALLY_COMPAT, value: {{ join "," . | quote }}}
            {{- end }}
            {{- with $own.releaseFile }}
            - {name: GPUTALLY_RELEASE_FILE, value: {{ printf "/host/release/%s" (base .) | quote }}}
            {{- end }}
            {{- if $own.driverDirectory }}
            - {name: GPUTALLY_DRIVER_DIR, value: /usr/local/nvidia}
            {{- else }}
            {{- /* The NVIDIA runtime then shows it every card, and the scheduler gives it none. */}}
            - {name: NVIDIA_VISIBLE_DEVICES, value: {{ $own.visibleDevices | default "all" | quote }}}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: utility}
            {{- if $own.migMonitoring }}
            - {name: NVIDIA_MIG_MONITOR_DEVICES, value: all}
            {{- end }}
            {{- end }}
            {{- include "gputally.env" $part | nindent 12 }}
          volumeMounts:
            - {name: pod-resources, mountPath: /var/lib/kubelet/pod-resources, readOnly: true}
            - {name: log-links, mountPath: /var/log/containers, readOnly: true}
            {{- range $sysDirectories }}
            - {name: sys-{{ . }}, mountPath: /host/sys/{{ . }}, readOnly: true}
            {{- end }}
            {{- if $own.driverDirectory }}
            - {name: driver, mountPath: /usr/local/nvidia, readOnly: true}
            {{- end }}
            {{- if $own.releaseFile }}
            - {name: release, mountPath: /host/release, readOnly: true}
            {{- end }}
            {{- include "gputally.mounts" $part | nindent 12 }}
      volumes:
        {{- /* The directory, because a restarted kubelet makes a new socket. */}}
        - name: pod-resources
          hostPath: {type: Directory, path: {{ printf "%s/pod-resources" $own.kubeletDirectory | quote }}}
        - name: log-links
          hostPath: {type: Directory, path: {{ quote $own.containerLogDirectory }}}
        {{- range $sysDirectories }}
        - name: sys-{{ . }}
          hostPath: {type: Directory, path: /sys/{{ . }}}
        {{- end }}
        {{- with $own.driverDirectory }}
        - name: driver
          hostPath: {type: Directory, path: {{ quote . }}}
        {{- end }}
        {{- with $own.releaseFile }}
        - name: release
          hostPath: {type: DirectoryOrCreate, path: {{ dir . | quote }}}
        {{- end }}
        {{- include "gputally.volumes" $part | nindent 8 }}
{{- end }}
