# The chart with its default values, written by `make generate`. docs/install.md has the steps.
apiVersion: v1
kind: Namespace
metadata:
  name: gputally
  labels:
    pod-security.kubernetes.io/enforce: privileged # for the exporter's hostPID and host mounts

