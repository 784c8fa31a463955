#!/usr/bin/env bash
# down.sh DIR: ends the lab in DIR, and deletes all of it but the logs.
set -euo pipefail

lab=$(realpath "$1")
[[ -e $lab/.lab ]] || exit 0

# With pid 1 go all the lab's processes, and with them its mounts and its network.
if pid=$("$lab/bin/init-pid" 2>/dev/null); then
  kill -KILL "$pid"
  for _ in {1..600}; do
    "$lab/bin/init-pid" &>/dev/null || break
    sleep 0.1
  done
fi

if [[ -f $lab/cgroups ]]; then
  while read -r cgroup _; do
    for _ in {1..100}; do
      [[ -d $cgroup ]] || continue 2
      find "$cgroup" -depth -type d -exec rmdir {} + 2>/dev/null || sleep 0.1
    done
    echo "$cgroup is still in use" >&2
    exit 1
  done <"$lab/cgroups"
fi

find "$lab" -mindepth 1 -maxdepth 1 ! -name log -exec rm -rf --one-file-system {} +
