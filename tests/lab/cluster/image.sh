#!/usr/bin/env bash
# image.sh BUSYBOX DIR: writes DIR/image.tar, the one image, which only sleeps.
set -euo pipefail

mkdir -p "$2/rootfs/bin"
cp "$1" "$2/rootfs/bin/sleep"
cd "$2"
tar -C rootfs -cf layer.tar .
read -r digest _ < <(sha256sum layer.tar)
cat >config.json <<END
{"os": "linux", "architecture": "amd64", "config": {"Cmd": ["/bin/sleep", "inf"]},
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$digest"]}}
END
cat >manifest.json <<END
[{"Config": "config.json", "RepoTags": ["localhost/sleep:lab"], "Layers": ["layer.tar"]}]
END
tar -cf image.tar config.json manifest.json layer.tar
