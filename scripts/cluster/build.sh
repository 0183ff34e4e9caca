#!/usr/bin/env bash
# Builds the repository's Dockerfiles with buildah and no registry: debootstrap stands in for the two bases.
# Prints "IMAGE DIGEST" for each. The blobs are in an OCI layout in the cache, which clusters share.
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "$0")/../.."
source scripts/cluster/common.sh
source scripts/image-recipes.sh

ENGINE=buildah BASE=localhost/python BUILD_FLAGS="--pull-never --build-arg AGENT_BASE=localhost/debian"
export CONTAINERS_STORAGE_CONF=$CACHE/storage.conf BUILDAH_ISOLATION=chroot

bases() {
    local container certificates=/etc/ssl/certs/ca-certificates.crt
    rm -rf --one-file-system "$CACHE/rootfs"
    unshare --mount debootstrap --variant=minbase --include=ca-certificates bookworm "$CACHE/rootfs"
    rm -rf "$CACHE"/rootfs/{var/cache/apt/archives/*.deb,var/lib/apt/lists/*_*,usr/share/{doc,man,locale}/*}
    cp $certificates "$CACHE/rootfs$certificates" # a build trusts what this machine trusts, such as a proxy
    container=$(buildah from scratch)
    buildah add --quiet "$container" "$CACHE/rootfs" /
    buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
        --env PIP_CERT=$certificates "$container"
    buildah commit --quiet --rm "$container" localhost/debian
    rm -rf --one-file-system "$CACHE/rootfs"
    buildah build --pull-never --tag localhost/python --file - scripts/cluster <<'DOCKERFILE'
FROM localhost/debian
RUN apt-get update -qq && apt-get install -qq --yes --no-install-recommends python3-venv >/dev/null \
    && apt-get clean && rm -rf /var/lib/apt/lists/*
DOCKERFILE
}

quietly() { # what command...
    say "building $1"
    "${@:2}" >"$CACHE/build.log" 2>&1 &
    wait $! || { tail -n 40 "$CACHE/build.log" >&2; die "$1 could not be built"; }
}

# A push to a layout compresses every layer at every push, unless the layout has it uncompressed.
keep_uncompressed() { # image
    local layer blobs=$CACHE/layout/blobs/sha256
    for layer in $(buildah inspect --type image --format '{{range .OCIv1.RootFS.DiffIDs}}{{println .Hex}}{{end}}' "$1" |
        sed '/^$/d' | sed '$d'); do # the last is the source, which is small and always new
        [[ ! -e $blobs/$layer ]] || continue
        buildah push --quiet --disable-compression "$1" "dir:$CACHE/layers"
        mkdir -p "$blobs"
        find "$CACHE/layers" -type f ! -name manifest.json ! -name version -exec mv --target-directory "$blobs" {} +
    done
}

build() { # name tag
    local image=localhost/agentguard-$1
    build_image "$1" "$image"
    keep_uncompressed "$image"
    buildah push --quiet --digestfile "$CACHE/built/$1-$2" "$image" "oci:$CACHE/layout:$1"
}

need_packages buildah debootstrap
mkdir -p "$CACHE/built"
exec 9>"$CACHE/build.lock"
flock --nonblock 9 || { say "waiting for another build"; flock 9; }
printf '[storage]\ndriver = "overlay"\ngraphroot = "%s"\nrunroot = "%s"\n' "$CACHE"/buildah{,-run} \
    >"$CONTAINERS_STORAGE_CONF"
buildah inspect --type image localhost/python &>/dev/null || quietly "the bases" bases
quietly "the console's pages" make pages # the images take them with the rest of src/
source_tag=$(content_tag gateway)
for name in postgres test-agent operator gateway; do
    case $name in
        gateway | operator) tag=$source_tag ;; # the chart has one tag for both
        *) tag=$(content_tag $name) ;;
    esac
    [[ -s $CACHE/built/$name-$tag ]] || quietly "agentguard-$name" build $name "$tag"
    echo "localhost/agentguard-$name:$tag $(<"$CACHE/built/$name-$tag")"
done
