#!/usr/bin/env bash
# Starts the tier for real cards, with the pack's Python if there is a pack, or else with .venv.
set -euo pipefail
cd "$(dirname "$0")/../.."

# Some container platforms mount the driver here, and leave it off the search paths.
if [[ -d /usr/local/nvidia ]]; then
  export PATH=$PATH:/usr/local/nvidia/bin
  export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}/usr/local/nvidia/lib64
fi

listing="nvidia-smi is not installed"
if command -v nvidia-smi >/dev/null; then
  listing=$(timeout 120 nvidia-smi -L 2>&1) || true
fi
if ! grep -q '^GPU [0-9]' <<<"$listing"; then
  if compgen -G '/dev/nvidia[0-9]*' >/dev/null; then
    echo "INCONCLUSIVE: this host has an NVIDIA device, but nvidia-smi lists none: $listing"
    exit 2
  fi
  echo "SKIPPED: no NVIDIA GPU was found, so nothing was tested: $listing"
  exit 0
fi

pack=.gpu-pack/$(uname -m).tar.gz
if [[ -f $pack && -z ${GPU_TEST_PYTHON:-} ]]; then
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  tar -xzf "$pack" -C "$work"
  python=$work/python/bin/python
  if [[ $(<requirements.txt) != "$(<"$work/python/requirements.txt")" ]]; then
    echo "The pack was made for another requirements.txt. If an import fails: make gpu-pack" >&2
  fi
else
  python=${GPU_TEST_PYTHON:-.venv/bin/python}
  if [[ -z ${GPU_TEST_PYTHON:-} ]] && ! make setup; then
    echo "INCONCLUSIVE: there is no $pack, and make setup failed. See docs/guides/real-gpus.md."
    exit 2
  fi
fi

unset PYTHONHOME
PYTHONPATH=$PWD/exporter:$PWD PYTHONNOUSERSITE=1 PYTHONUNBUFFERED=1 "$python" -m tests.gpu "$@"
