#!/usr/bin/env bash
# Packs a Python and the pinned dependencies into .gpu-pack/, for a GPU host with no network.
# The pack has its own Python because GPU hosts often have one that is older than 3.11, or none.
set -euo pipefail
cd "$(dirname "$0")/../.."

# The working tree travels with the pack, and the two together must stay under 64 MiB.
LIMIT_MIB=56
VERSION=3.12
ARCH=${ARCH:-$(uname -m)}

fail() { echo "gpu-pack: $*" >&2; exit 1; }

case $ARCH in
  x86_64) platform=linux-64 ;;
  aarch64) platform=linux-aarch64 ;;
  *) fail "ARCH must be x86_64 or aarch64, not $ARCH" ;;
esac
command -v micromamba >/dev/null || fail "micromamba is needed, to get a Python from conda-forge"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python=$work/python
library=$python/lib/python$VERSION

CONDA_OVERRIDE_GLIBC=2.28 micromamba create --quiet --yes --no-rc --prefix "$python" \
  --platform "$platform" --override-channels --channel conda-forge --no-pyc "python=$VERSION"
rm -rf "$python"/{conda-meta,include,man,share,sbin,compiler_compat,*-conda*} \
  "$python"/lib/{*.a,libpython*,libicu*,icu,libsqlite*,libtcl*,libtk*,tcl*,tk*,itcl*,tdbc*} \
  "$library"/{config-*,ensurepip,idlelib,lib2to3,pydoc_data,test,tkinter,site-packages}
find "$python/bin" -mindepth 1 ! -name "python$VERSION" -delete
ln -s "python$VERSION" "$python/bin/python"
if [[ $ARCH == "$(uname -m)" ]] && command -v strip >/dev/null; then
  strip --strip-debug "$python/bin/python$VERSION" "$library"/lib-dynload/*.so
fi

# pip matches a platform tag exactly, so every tag up to glibc 2.28 is named.
tags=(--platform "manylinux2014_$ARCH")
for minor in $(seq 17 28); do tags+=(--platform "manylinux_2_${minor}_$ARCH"); done
"${PYTHON:-python3}" -m pip install --quiet --disable-pip-version-check --no-compile --no-deps \
  --root-user-action ignore --only-binary :all: --python-version "$VERSION" "${tags[@]}" \
  --target "$library/site-packages" --requirement requirements.txt
rm -rf "$library/site-packages/bin"
cp requirements.txt "$python/"

tar --create --gzip --owner 0 --group 0 --file "$work/pack.tar.gz" --directory "$work" python
mib=$(( ($(stat --format %s "$work/pack.tar.gz") + 2**20 - 1) / 2**20 ))
(( mib <= LIMIT_MIB )) || fail "the pack has $mib MiB, over the limit of $LIMIT_MIB"
rm -rf .gpu-pack
mkdir .gpu-pack
mv "$work/pack.tar.gz" ".gpu-pack/$ARCH.tar.gz"
echo "Wrote .gpu-pack/$ARCH.tar.gz ($mib MiB). Copy it with the checkout, and run make test-gpu."
