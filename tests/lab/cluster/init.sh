#!/usr/bin/env bash
# init.sh DIR [PATH...]: pid 1 of the lab. Lays out the node's mounts and network, then waits.
set -euo pipefail

[[ $$ == 1 ]] || { echo "only isolate.sh runs this" >&2; exit 1; }
lab=$1
shift

# This is still the machine's /proc, so these are the outer pid and its start time.
read -r -a stat </proc/self/stat
echo "${stat[0]} ${stat[21]}" >"$lab/init.pid"
mount -t proc proc /proc
echo lab >/proc/sys/kernel/hostname

mount -t tmpfs -o mode=755 tmpfs /run
mkdir /run/{lab,pids,tmp,sysctl,dev}
mount --bind "$lab" /run/lab
for path in "$@"; do
  if [[ $path == /var/lib/* ]]; then
    mkdir -p "/run/lab/var-lib/${path#/var/lib/}"
    mount --bind -o ro "$path" "/run/lab/var-lib/${path#/var/lib/}"
  fi
done
mount --rbind /run/lab/var-lib /var/lib
mount --bind /run/lab/var-log /var/log
mount -o remount,bind,ro / # in this namespace only

umount -R /sys
mount -t sysfs -o ro sysfs /sys
mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
while read -r _ type mountpoint options; do
  mkdir "$mountpoint"
  mount -t "$type" -o "$options" cgroup "$mountpoint"
done </run/lab/cgroups

# Only net/ belongs to the namespace. The kubelet is shown the machine-wide values that it wants.
mount --bind /proc/sys /proc/sys
mount --bind /proc/sys/net /proc/sys/net
mount -o remount,bind,ro /proc/sys
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  echo "${setting#*=}" >"/run/sysctl/${setting//\//.}"
  mount --bind "/run/sysctl/${setting//\//.}" "/proc/sys/${setting%=*}"
done

# No disk, console or kernel log of the machine.
mount -t tmpfs -o mode=755 tmpfs /run/dev
cp -a /dev/{null,zero,full,random,urandom,tty} /run/dev
mkdir /run/dev/shm
mount --move /run/dev /dev
mount -t tmpfs tmpfs /dev/shm
ln -s /proc/self/fd /dev/fd
ln -s null /dev/kmsg
mount --make-rshared / # new peer groups: nothing propagates to the machine

# The node's address is on a bridge with no ports, so nothing leads out of the lab.
ip() { /run/lab/bin/busybox ip "$@"; }
ip link set lo up
ip link add node0 type bridge
ip addr add 10.99.0.1/24 dev node0
ip addr add 10.96.0.1/32 dev node0 # the API server's Service, since no kube-proxy runs
ip link set node0 up

touch /run/lab/init.ready
while :; do # reaps orphans
  sleep infinity &
  wait || true
done
