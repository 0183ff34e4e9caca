#!/usr/bin/env bash
# Runs the cluster tests on the install that AGENTGUARD_TEST_KUBECONFIG leads to, or else on a cluster of its own.
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/cluster/common.sh

if [[ -z ${AGENTGUARD_TEST_KUBECONFIG:-} ]]; then
    .venv/bin/python -m tests.cluster.oidc.shared_console # while a registry can still be reached
    exec scripts/cluster/dev.sh run pytest -m cluster "$@"
fi

[[ -f $AGENTGUARD_TEST_KUBECONFIG ]] || die "AGENTGUARD_TEST_KUBECONFIG is $AGENTGUARD_TEST_KUBECONFIG, which is not a file."
AGENTGUARD_TEST_KUBECONFIG=$(realpath "$AGENTGUARD_TEST_KUBECONFIG")
for program in prometheus promtool; do
    command -v $program >/dev/null || die "the alerts' tests need $program. Put a release of Prometheus on the PATH."
done
PATH=$PWD/.venv/bin:$(.venv/bin/python scripts/cluster/tools.py clients monitoring):$PATH
helm status agentguard --namespace agentguard-system --kubeconfig "$AGENTGUARD_TEST_KUBECONFIG" >/dev/null ||
    die "the tests need the release agentguard in the namespace agentguard-system. See CONTRIBUTING.md."
exec pytest -m cluster "$@"
