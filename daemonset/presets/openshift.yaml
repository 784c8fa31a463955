# OpenShift 4.11 or later. Add this to gpu-operator.yaml. It has not run on OpenShift.
openshift:
  enabled: true
exporter:
  # No confined type of the stock policy may reach both the kubelet's socket and the log links.
  # The container is not privileged: it still has no capability, and a read-only root.
  seLinuxType: spc_t
