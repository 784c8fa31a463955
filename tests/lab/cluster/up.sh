#!/usr/bin/env bash
# up.sh DIR CACHE [PATH...]: starts a one-node Kubernetes in namespaces of its own.
#
# DIR is an empty directory for its state, which the node sees as /run/lab. CACHE is what
# install-programs.sh filled. Each PATH stays visible on the node even if it is under /var/lib.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
lab=$(realpath "$1")
cache=$(realpath "$2")
shift 2

wait_for() {
  local deadline=$((SECONDS + 150))
  until "$@" >"$lab/log/wait.log" 2>&1; do
    if ((SECONDS > deadline)); then
      echo "timed out on: $*" >&2
      tail -n 5 "$lab"/log/*.log >&2
      exit 1
    fi
    sleep 0.3
  done
}

[[ -z $(ls -A "$lab") ]] || { echo "$lab is not empty" >&2; exit 1; }
chmod 700 "$lab"
touch "$lab/.lab"
mkdir "$lab"/{log,var-lib,var-log}
cp -r "$here"/{bin,etc} "$lab"
ln -s "$cache"/{kubernetes,deb,helm} "$lab"
busybox=$cache/deb/usr/bin/busybox
[[ -e $busybox ]] || busybox=$cache/deb/bin/busybox # before Debian 13
ln -s "$busybox" "$lab/bin/busybox"
PATH=$lab/bin:$lab/kubernetes/bin:$PATH

(cd "$lab/etc" && bash "$here/credentials.sh") 2>"$lab/log/credentials.log"
mkdir -p "$lab/image/bin"
cp "$busybox" "$lab/image/bin/sleep"
tar -C "$lab/image" -cf "$lab/image/layer.tar" bin
bash "$here/image.sh" "$lab/image" localhost/sleep:lab '{"Cmd": ["/bin/sleep", "inf"]}'

setsid bash "$here/isolate.sh" "$lab" "$cache" "$@" </dev/null >"$lab/log/init.log" 2>&1 &
wait_for test -e "$lab/init.ready"

etc=/run/lab/etc
svc start etcd etcd --data-dir /var/lib/etcd --logger zap --unsafe-no-fsync \
  --listen-peer-urls http://127.0.0.1:2380 \
  --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379
# Without the grace period, open watches hold up a shutdown for a minute.
svc start apiserver kube-apiserver --etcd-servers http://127.0.0.1:2379 \
  --secure-port 443 --allow-privileged --kubelet-preferred-address-types InternalIP \
  --advertise-address 10.99.0.1 --service-cluster-ip-range 10.96.0.0/24 \
  --authorization-mode Node,RBAC --enable-admission-plugins NodeRestriction \
  --token-auth-file $etc/tokens.csv --tls-cert-file $etc/tls.crt --tls-private-key-file $etc/tls.key \
  --service-account-issuer https://kubernetes.default.svc \
  --service-account-key-file $etc/sa.key --service-account-signing-key-file $etc/sa.key \
  --shutdown-watch-termination-grace-period 1s
svc start containerd containerd --config $etc/containerd.toml
wait_for node ctr --namespace k8s.io images import /run/lab/image/image.tar
wait_for kubectl get --raw /readyz

svc start controller-manager kube-controller-manager --kubeconfig $etc/controller-manager.conf \
  --leader-elect=false --secure-port 0 --use-service-account-credentials \
  --service-account-private-key-file $etc/sa.key --root-ca-file $etc/tls.crt \
  --flex-volume-plugin-dir /var/lib/flexvolume
svc start scheduler kube-scheduler --kubeconfig $etc/scheduler.conf \
  --leader-elect=false --secure-port 0
svc start kubelet kubelet --config $etc/kubelet.yaml --kubeconfig $etc/kubelet.conf \
  --hostname-override lab --node-ip 10.99.0.1 -v 2
wait_for kubectl wait --for condition=Ready node/lab --timeout 5s
wait_for kubectl get serviceaccount/default
