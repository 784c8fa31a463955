#!/usr/bin/env bash
# Writes keys, tokens and a kubeconfig for each Kubernetes component into the working directory.
set -euo pipefail

export OPENSSL_CONF=/dev/null
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30 -subj /CN=lab \
  -addext subjectAltName=IP:127.0.0.1,IP:10.96.0.1 -addext basicConstraints=critical,CA:TRUE \
  -addext keyUsage=critical,digitalSignature,keyCertSign -keyout tls.key -out tls.crt
openssl genrsa -out sa.key 2048

while read -r name user group; do
  token=$(openssl rand -hex 16)
  echo "$token,$user,$name,$group" >>tokens.csv
  sed "s/TOKEN/$token/" kubeconfig.template >"$name.conf"
done <<END
admin admin system:masters
kubelet system:node:lab system:nodes
scheduler system:kube-scheduler lab
controller-manager system:kube-controller-manager lab
END
