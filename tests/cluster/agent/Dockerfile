# What the cluster tests run as an agent: a shell and git, and no Python.
ARG AGENT_BASE=debian:12-slim

FROM ${AGENT_BASE}
RUN apt-get update -qq && apt-get install -qq --yes --no-install-recommends git >/dev/null \
    && apt-get clean && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --user-group --create-home agent \
    && install --directory --owner agent --group agent /workspace \
    && ! command -v python3
USER 1000:1000
WORKDIR /workspace
CMD ["bash", "-c", "trap exit TERM; sleep infinity & wait"]
