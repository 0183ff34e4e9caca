#!/usr/bin/env bash
# Builds the images, loads them into the kind cluster `agentguard`, and installs or upgrades the chart there.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/image-recipes.sh

for program in kind helm kubectl; do
    command -v $program >/dev/null || die "$program is not installed. See docs/guides/install.md."
done
choose_engine docker podman
export KIND_EXPERIMENTAL_PROVIDER=$ENGINE
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if grep -qx agentguard <<<"$(kind get clusters)"; then
    kind export kubeconfig --name agentguard
else
    kind create cluster --name agentguard --wait 5m
fi

tag=$(content_tag gateway) postgres_tag=$(content_tag postgres)
for image in "gateway:$tag" "operator:$tag" "postgres:$postgres_tag" test-agent:test; do
    build_image "${image%:*}" "localhost/agentguard-$image"
    # By archive, since `kind load docker-image` cannot read podman's images.
    "$ENGINE" save --output "$scratch/image.tar" "localhost/agentguard-$image"
    kind load image-archive "$scratch/image.tar" --name agentguard
    rm "$scratch/image.tar"
done

helm upgrade --install agentguard charts/agentguard --kube-context kind-agentguard \
    --namespace agentguard-system --create-namespace --reset-then-reuse-values --wait --timeout 10m \
    --set "image.pullPolicy=Never,image.tag=$tag,postgres.imageTag=$postgres_tag"
