apiVersion: v2
name: gputally
description: "GPU monitoring for Kubernetes: who holds each GPU, who uses it, and who waits for it"
type: application
version: 0.1.0
appVersion: "0.1.0"
