#!/usr/bin/env bash
# The working tree on the test cluster. Each CLUSTER_HOME is a cluster of its own; they share a cache.
#
#   dev.sh up              start the cluster, unless it is up
#   dev.sh deploy [ARG..]  up, build what has changed, and helm upgrade --install --wait with the ARGs
#   dev.sh exec CMD..      run CMD in the cluster's network, with kubectl, helm and .venv/bin on its PATH
#   dev.sh run CMD..       deploy on a cluster of its own, exec CMD, and bring the cluster down
#   dev.sh down            stop the cluster and delete its state
set -euo pipefail
shopt -s inherit_errexit
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
source "$ROOT/scripts/cluster/common.sh"

cluster() { "$ROOT/scripts/cluster/cluster.sh" "$@"; }
inside() { PATH=$ROOT/.venv/bin:$PATH cluster exec "$@"; }
up() { cluster running || cluster up; }

# Sends containerd only the layers that it lacks: after a change to the source, a few megabytes.
load() { # image digest
    local manifest=$CACHE/layout/blobs/sha256/${2#sha256:} index=$CLUSTER_HOME/state
    [[ -z $(inside ctr images list --quiet "name==\"$1\"") ]] || return 0
    say "loading $1"
    printf '{"schemaVersion": 2, "manifests": [{"mediaType": "application/vnd.oci.image.manifest.v1+json",
        "digest": "%s", "size": %s, "annotations": {"io.containerd.image.name": "%s"}}]}' \
        "$2" "$(stat --format %s "$manifest")" "$1" >"$index/index.json"
    comm -23 <({ echo "$2"; grep -oP '"digest":"\Ksha256:\w+' "$manifest"; } | sort -u) \
        <(inside ctr content list --quiet | sort) | sed 's|sha256:|blobs/sha256/|' |
        tar -c -C "$index" index.json -C "$CACHE/layout" oci-layout --files-from - | cluster load -
}

deploy() {
    local built
    built=$("$ROOT/scripts/cluster/build.sh")
    install "$@" <<<"$built"
}

install() { # reads what build.sh printed
    local built image digest
    built=$(cat)
    up
    while read -r image digest; do load "$image" "$digest"; done <<<"$built"
    tag_of() { sed -n "s|^localhost/agentguard-$1:\([^ ]*\) .*|\1|p" <<<"$built"; }
    inside ctr images tag --force "localhost/agentguard-test-agent:"{"$(tag_of test-agent)",test} >/dev/null
    inside helm upgrade --install agentguard "$ROOT/charts/agentguard" --hide-notes \
        --namespace agentguard-system --create-namespace --reset-values --force-conflicts --wait --timeout 5m \
        --set sandbox.acceptOpenNetwork=true \
        --set "image.pullPolicy=Never,image.tag=$(tag_of gateway),postgres.imageTag=$(tag_of postgres)" "$@" ||
        { report; return 1; }
}

report() {
    inside kubectl --namespace agentguard-system get pods || true
    inside kubectl --namespace agentguard-system get events --field-selector type=Warning || true
    inside kubectl --namespace agentguard-system logs --selector app.kubernetes.io/name=agentguard \
        --prefix --tail 20 --ignore-errors || true
} >&2

run() {
    CLUSTER_HOME=$(mktemp --directory /tmp/agentguard-cluster-XXXX)
    trap 'cluster down' EXIT # the logs of a failed install stay
    deploy
    trap 'cluster down && rm -rf --one-file-system "$CLUSTER_HOME"' EXIT
    inside "$@"
}

case ${1:-} in
    up | deploy | install | run) "$@" ;;
    exec) inside "${@:2}" ;;
    down) cluster down ;;
    *) sed -n '2,8s/^# \?//p' "$0" >&2; exit 2 ;;
esac
