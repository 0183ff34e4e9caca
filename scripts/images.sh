#!/usr/bin/env bash
# `images.sh build` and `images.sh push`, under the names that the chart asks for. See docs/guides/install.md.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/image-recipes.sh

registry=${REGISTRY:-localhost} images=${IMAGES:-gateway operator postgres}

reference() {
    local tag
    case $1 in
        postgres) tag=$(sed -n 's/^  imageTag: "\([^"]*\)".*/\1/p' charts/agentguard/values.yaml) ;;
        test-agent) tag=test ;;
        *) tag=${TAG:-$(sed -n 's/^appVersion: //p' charts/agentguard/Chart.yaml)} ;;
    esac
    echo "${registry%/}/agentguard-$1:$tag"
}

[[ $registry != *://* ]] || die "REGISTRY is $registry. Leave out ${registry%%://*}://."
choose_engine docker podman buildah
case ${1:-} in
    build) for name in $images; do build_image "$name" "$(reference "$name")"; done ;;
    push)
        [[ -n ${REGISTRY:-} ]] || die "name the registry: make images push REGISTRY=registry.example.com/team"
        for name in $images; do "$ENGINE" push "$(reference "$name")"; done
        echo "Pushed. Install with:"
        echo "  helm upgrade --install agentguard charts/agentguard --namespace agentguard-system" \
            "--create-namespace --wait --set image.registry=$registry${TAG:+ --set-string image.tag=$TAG}"
        ;;
    *) die "say build or push" ;;
esac
