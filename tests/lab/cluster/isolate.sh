#!/usr/bin/env bash
# isolate.sh DIR [PATH...]: runs init.sh in new cgroups and namespaces.
#
# Each cgroup is a child of the caller's, so the caller's limits still hold. It becomes the root of
# the cgroup namespace, so the kubelet sees no other.
set -euo pipefail

lab=$1
name=gputally-lab-$(md5sum <<<"$lab" | cut -c1-8)

while read -r _ mountpoint type options _; do
  [[ $type == cgroup* && $mountpoint == /sys/fs/cgroup/* ]] || continue
  own=$(awk -F: -v type="$type" -v options=",$options," \
    'type == "cgroup2" ? $2 == "" : $2 != "" && index(options, "," $2 ",") {print $3}' \
    /proc/self/cgroup)
  cgroup=$mountpoint${own%/}/$name
  echo "$cgroup $type $mountpoint $options" >>"$lab/cgroups"
  mkdir "$cgroup"
  if [[ $type == cgroup && -f $cgroup/cpuset.cpus ]]; then
    cat "$cgroup/../cpuset.cpus" >"$cgroup/cpuset.cpus"
    cat "$cgroup/../cpuset.mems" >"$cgroup/cpuset.mems"
    echo 1 >"$cgroup/cgroup.clone_children"
  fi
  # By default the whole lab would get no more of a busy machine than one process beside it.
  [[ ! -f $cgroup/cpu.shares ]] || echo 8192 >"$cgroup/cpu.shares"
  echo $$ >"$cgroup/cgroup.procs"
done </proc/mounts

exec env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin \
  unshare --mount --net --pid --uts --ipc --cgroup --fork --propagation private \
  bash "$(dirname "$0")/init.sh" "$@"
