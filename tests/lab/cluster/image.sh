#!/usr/bin/env bash
# image.sh DIR NAME CONFIG: makes DIR/image.tar from DIR/layer.tar. CONFIG is JSON, as in an image.
set -euo pipefail

cd "$1"
read -r digest _ < <(sha256sum layer.tar)
cat >config.json <<END
{"os": "linux", "architecture": "amd64", "config": $3,
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$digest"]}}
END
cat >manifest.json <<END
[{"Config": "config.json", "RepoTags": ["$2"], "Layers": ["layer.tar"]}]
END
tar --remove-files -cf image.tar config.json manifest.json layer.tar
