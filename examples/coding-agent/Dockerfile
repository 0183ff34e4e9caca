# Claude Code, Codex and Gemini CLI, ready to run under an AgentRun. See docs/guides/hooks.md.
#
#   docker build --tag registry.example.com/team/coding-agent:1 examples/coding-agent
ARG BASE=node:22-bookworm-slim

FROM ${BASE}
# Add what your project's check needs.
RUN apt-get update -qq \
    && apt-get install -qq --yes --no-install-recommends ca-certificates git procps ripgrep >/dev/null \
    && apt-get clean && rm -rf /var/lib/apt/lists/*
ARG CLIENTS="@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0"
RUN npm install --global --no-audit --no-fund ${CLIENTS} && npm cache clean --force

# From `agentguard hooks managed CLIENT --pod`. The pod is given the hook itself, and Claude Code's settings.
# Gemini CLI passes over a file of this kind that is not root's, or that others may write.
COPY codex-requirements.toml /etc/codex/requirements.toml
COPY gemini-settings.json /etc/gemini-cli/settings.json
RUN chmod -R u=rwX,go=rX /etc/codex /etc/gemini-cli

# In a folder that it does not trust, Gemini CLI runs no hooks at all.
ENV GEMINI_CLI_TRUST_WORKSPACE=true DISABLE_AUTOUPDATER=1
USER 1000:1000
