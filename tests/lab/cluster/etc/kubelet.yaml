apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
# For `kubectl exec`. Only the lab's own network reaches it.
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
cgroupDriver: cgroupfs
protectKernelDefaults: true # fail rather than write a sysctl
oomScoreAdj: 0 # a negative one needs CAP_SYS_RESOURCE
makeIPTablesUtilChains: false
failSwapOn: false
resolvConf: ""
volumePluginDir: /var/lib/flexvolume
nodeStatusUpdateFrequency: 2s # how soon new devices can be scheduled
evictionHard: {memory.available: 50Mi} # no disk thresholds: the disk is the machine's
imageGCHighThresholdPercent: 100 # a collected image could not be pulled again
