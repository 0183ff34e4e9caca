# The gateway, the sidecar and the static hook. Build it from the repository's root: make images
# Any Debian-based image with Python 3.11 or newer.
ARG BASE=python:3.11-slim

FROM ${BASE} AS dependencies
COPY requirements-images.lock /tmp/
RUN python3 -m venv /opt/agentguard/venv \
    && /opt/agentguard/venv/bin/pip install --quiet --no-cache-dir --require-hashes --no-deps --only-binary :all: \
        --requirement /tmp/requirements-images.lock \
    && /opt/agentguard/venv/bin/pip uninstall --quiet --yes pip setuptools

# Pods may have no way to the hub, so the image holds the hub's cache, and a name means what it does on a laptop.
FROM dependencies AS models
ARG MODELS=Xenova/all-MiniLM-L6-v2
ARG HF_ENDPOINT HF_HUB_DISABLE_XET HF_HUB_DOWNLOAD_TIMEOUT HF_HUB_ETAG_TIMEOUT
RUN [ -n "$HF_ENDPOINT" ] || unset HF_ENDPOINT; mkdir /models && for model in $MODELS; do \
        [ "$model" = none ] || HF_HUB_CACHE=/models /opt/agentguard/venv/bin/python -c \
            'import sys, huggingface_hub as hub; [hub.hf_hub_download(sys.argv[1], name) for name in sys.argv[2:]]' \
            "$model" tokenizer.json onnx/model.onnx || exit; \
    done && chmod -R a+rX /models

FROM ${BASE} AS hook
RUN apt-get update -qq && apt-get install -qq --yes --no-install-recommends gcc libc6-dev >/dev/null
COPY hook/agentguard-hook.c /hook/
RUN mkdir /out && cc -static -Os -s -Wall -Wextra -o /out/agentguard-hook /hook/agentguard-hook.c

FROM ${BASE} AS source
COPY src/agentguard /opt/agentguard/src/agentguard
# Pods cannot write bytecode, and would compile the source at every start.
RUN python3 -m compileall -q --invalidation-mode unchecked-hash /opt/agentguard/src \
    && chmod -R a+rX /opt/agentguard/src

FROM ${BASE}
# These two are the operator's as well, so the largest layer is built, pushed and pulled once.
RUN useradd --uid 10001 --user-group --home-dir /tmp --no-create-home --shell /usr/sbin/nologin agentguard
COPY --from=dependencies /opt/agentguard/venv /opt/agentguard/venv
RUN apt-get update -qq && apt-get install -qq --yes --no-install-recommends git >/dev/null \
    && apt-get clean && rm -rf /var/lib/apt/lists/*
COPY --from=models /models /opt/agentguard/models
ENV HF_HUB_CACHE=/opt/agentguard/models HF_HUB_OFFLINE=1 ORT_DISABLE_TELEMETRY=1
ENV PATH=/opt/agentguard/venv/bin:$PATH PYTHONPATH=/opt/agentguard/src PYTHONSAFEPATH=1 PYTHONUNBUFFERED=1
USER 10001:10001
CMD ["python", "-m", "agentguard.gateway.cluster"]
COPY --from=hook /out/ /opt/agentguard/bin/
COPY --from=source /opt/agentguard/src /opt/agentguard/src
