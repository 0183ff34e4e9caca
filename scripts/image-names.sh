# What each image is built from. Source it in the repository's root.

dockerfile() { if [[ $1 == test-agent ]]; then echo tests/cluster/agent/Dockerfile; else echo "$1/Dockerfile"; fi; }

# A tag that changes with an image's sources, so that an upgrade restarts what has changed and no more.
content_tag() {
    local sources
    case $1 in
        gateway | operator) sources=(src hook requirements-images.lock {gateway,operator}/Dockerfile) ;;
        postgres) sources=(postgres src/agentguard/laptop/programs.py) ;;
        test-agent) sources=(tests/cluster/agent) ;;
    esac
    find "${sources[@]}" -type f -not -path '*/__pycache__/*' -exec cksum {} + | sort | cksum | awk '{ print "dev-" $1 }'
}
