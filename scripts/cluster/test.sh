#!/usr/bin/env bash
# Runs the cluster tests on the install that AGENTGUARD_TEST_KUBECONFIG leads to, or else on clusters of its own.
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/cluster/common.sh

unset PYTHONDONTWRITEBYTECODE # or each of the plugin's hundreds of starts would compile it again
PYTEST=(.venv/bin/pytest -m cluster -o "testpaths=tests/cluster tests/sandbox")
CLUSTERS=3

on_the_given_cluster() {
    local program
    [[ -f $AGENTGUARD_TEST_KUBECONFIG ]] || die "AGENTGUARD_TEST_KUBECONFIG is $AGENTGUARD_TEST_KUBECONFIG, which is not a file."
    AGENTGUARD_TEST_KUBECONFIG=$(realpath "$AGENTGUARD_TEST_KUBECONFIG")
    for program in prometheus promtool; do
        command -v $program >/dev/null || die "the alerts' tests need $program. Put a release of Prometheus on the PATH."
    done
    PATH=$PWD/.venv/bin:$(.venv/bin/python scripts/cluster/tools.py clients monitoring):$PATH
    helm status agentguard --namespace agentguard-system --kubeconfig "$AGENTGUARD_TEST_KUBECONFIG" >/dev/null ||
        die "the tests need the release agentguard in the namespace agentguard-system. See CONTRIBUTING.md."
    exec "${PYTEST[@]}" "$@"
}

# Tests stop the guard's parts and change its release, and then mostly wait. So each xdist worker has a cluster.
on_clusters_of_its_own() {
    local home job jobs= workers=()
    folder=$(mktemp --directory /tmp/agentguard-cluster-XXXX)
    mapfile -t homes < <(seq --format "$folder/%g" $CLUSTERS)
    trap 'wait; bring_down' EXIT # the logs of a failed install stay
    { .venv/bin/python -m tests.cluster.oidc.shared_console && scripts/cluster/cluster.sh fetch >/dev/null; } &
    scripts/cluster/build.sh >"$folder/images"
    wait $!
    for home in "${homes[@]}"; do
        CLUSTER_HOME=$home scripts/cluster/dev.sh install <"$folder/images" &
        jobs+=" $!"
        workers+=(--tx "popen//python=env CLUSTER_HOME=$home scripts/cluster/dev.sh exec python")
    done
    for job in $jobs; do wait "$job"; done
    trap 'bring_down && rm -rf --one-file-system "$folder"' EXIT
    "${PYTEST[@]}" "${workers[@]}" --dist loadgroup --no-loadscope-reorder "$@"
}

bring_down() {
    local home
    for home in "${homes[@]}"; do CLUSTER_HOME=$home scripts/cluster/dev.sh down; done
}

if [[ -n ${AGENTGUARD_TEST_KUBECONFIG:-} ]]; then on_the_given_cluster "$@"; else on_clusters_of_its_own "$@"; fi
