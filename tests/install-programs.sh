#!/usr/bin/env bash
# Unpacks the real programs that some tests run. Nothing is installed system-wide, and no service
# starts. What cannot be had is reported, and the tests that need it then say so too.
#
#   $CACHE/deb/usr/bin      prometheus, promtool, prometheus-alertmanager, amtool, containerd
#   $CACHE/chromium         Chromium's headless shell
#   $CACHE/helm/bin         helm
#   $CACHE/kubernetes/bin   Kubernetes, etcd, runc, openssl
#   $CACHE/discovering/bin  a Prometheus that can discover pods
#   $CACHE/grafana          Grafana's schema and data packages, and TypeScript
#
# With the argument `image` it unpacks only what `make test-image` needs:
#
#   $CACHE/buildah/bin      buildah
#   $CACHE/image-tools      debootstrap, and netavark, without which buildah starts no container
#
# With the argument `demo` it unpacks only a Prometheus, unless one is on the PATH, and prints what
# to add to the PATH.
set -euo pipefail

# The same directory as CACHE in support/tiers.py.
CACHE=${GPUTALLY_TEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gputally-tests}
mkdir -p "$CACHE"
CACHE=$(cd "$CACHE" && pwd)

cannot() { echo "not installing $1: $2" >&2; }
has() { command -v "$1" >/dev/null; }

# A stamp is written last and lists the packages, so a broken or outdated install is done again.
is_done() { [[ -f $CACHE/$1.done && $(<"$CACHE/$1.done") == "${*:2}" ]]; }
mark_done() { echo "${*:2}" >"$CACHE/$1.done"; }

download_debs() {
  local packages=("$@")
  # From Debian 13, promtool is a package of its own.
  if [[ $1 == prometheus && $(apt-cache show promtool 2>/dev/null) ]]; then
    packages+=(promtool)
  fi
  apt-get -qq download "${packages[@]}"
}

from_debian() { # name, packages...
  local name=$1 downloads=$CACHE/downloads deb
  is_done "$@" && return
  has apt-get && has dpkg || { cannot "$name" "this machine has no apt"; return; }
  echo "installing $name"
  rm -rf "$downloads"
  mkdir -p "$downloads"
  if ! (
    cd "$downloads"
    download_debs "${@:2}" 2>/dev/null || { apt-get -qq update && download_debs "${@:2}"; }
  ); then
    cannot "$name" "apt could not download ${*:2}"
    return
  fi
  for deb in "$downloads"/*.deb; do dpkg -x "$deb" "${TREE:-$CACHE/deb}"; done
  rm -rf "$downloads"
  mark_done "$@"
}

# With the libraries that this machine lacks, in a tree of its own.
chromium_from_debian() { # name, package
  is_done "$@" && return
  has apt-get || { cannot "$1" "this machine has no apt"; return; }
  apt-cache show "$2" >/dev/null 2>&1 || apt-get -qq update || true
  local needed
  needed=$(apt-get install --simulate --no-install-recommends "$2" | awk '/^Inst/ {print $2}') ||
    { cannot "$1" "apt has no $2"; return; }
  # shellcheck disable=SC2086 # package names have no spaces
  TREE=$CACHE/$1 from_debian "$1" "$2" chromium-common $needed
  [[ ! -f $CACHE/$1.done ]] || mark_done "$@"
}

from_conda_forge() { # name, packages...
  local name=$1
  is_done "$@" && return
  has micromamba || { cannot "$name" "micromamba is not on the PATH"; return; }
  echo "installing $name"
  rm -rf "${CACHE:?}/$name" "$CACHE/$name.done"
  if micromamba create --yes --quiet --prefix "$CACHE/$name" \
    --override-channels --channel conda-forge "${@:2}"; then
    mark_done "$@"
  else
    cannot "$name" "micromamba could not install ${*:2}"
  fi
}

from_npm() { # name, packages...
  local name=$1
  is_done "$@" && return
  has node && has npm || { cannot "$name" "Node.js and npm are not on the PATH"; return; }
  echo "installing $name"
  rm -rf "${CACHE:?}/$name" "$CACHE/$name.done"
  if npm install --prefix "$CACHE/$name" --save-exact --ignore-scripts --no-audit --no-fund \
    --loglevel error "${@:2}"; then
    mark_done "$@"
  else
    cannot "$name" "npm could not install ${*:2}"
  fi
}

# Two checkouts can share the cache.
if has flock; then
  exec 9>"$CACHE/lock"
  flock 9
fi

if [[ ${1:-} == image ]]; then
  from_conda_forge buildah buildah
  TREE=$CACHE/image-tools from_debian image-tools debootstrap netavark
  exit
fi

if [[ ${1:-} == demo ]]; then
  has prometheus && exit
  from_debian prometheus prometheus prometheus-alertmanager >&2
  [[ -x $CACHE/deb/usr/bin/prometheus ]] || from_conda_forge demo prometheus >&2
  echo ":$CACHE/deb/usr/bin:$CACHE/demo/bin"
  exit
fi

from_debian prometheus prometheus prometheus-alertmanager
chromium_from_debian chromium chromium-headless-shell
# The oldest Grafana that the dashboards are for, and the newest. @grafana/data needs a DOM.
from_npm grafana @grafana/{schema,data}@13.2.3 grafana-schema-10@npm:@grafana/schema@10.4.9 \
  typescript@5.9.3 jsdom@26.1.0

if [[ $(uname -sm) != "Linux x86_64" ]]; then
  cannot "Helm and the lab" "their conda-forge builds are used on x86-64 Linux only"
  exit
fi
from_conda_forge helm kubernetes-helm

if ((EUID != 0)); then
  cannot "the lab" "it needs root"
elif [[ ! -d /sys/fs/cgroup/memory ]]; then
  cannot "the lab" "it needs cgroup v1"
else
  # busybox is the pods' image, and the lab's `ip`.
  from_debian containerd containerd busybox-static
  from_conda_forge kubernetes kubernetes-{server,node,client}=1.34.3 etcd runc cni-plugins openssl
  # Debian builds Prometheus without Kubernetes discovery, which the shipped scrape jobs use.
  from_conda_forge discovering prometheus=2.34.0
fi
