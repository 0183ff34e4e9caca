"""The names that the chart, the operator and the pods agree on. A cluster has one install."""

GROUP, VERSION = "agentguard.dev", "v1alpha1"
RUN_LABEL = f"{GROUP}/run"
HALT_LABEL = f"{GROUP}/halt"  # on a pod, so that its sidecar knows of a halt with no gateway to ask
FOLLOWS_LABEL = f"{GROUP}/follows"  # on a successor: the AgentRun that it carries on
ORDER_LABEL = f"{GROUP}/applies-to"  # on the pod that applies a recovery to an ended run's volume

GATEWAY, OPERATOR, WORKER = "agentguard-gateway", "agentguard-operator", "agentguard-worker"
AGENT_PORT, PEOPLE_PORT, WEBHOOK_PORT, METRICS_PORT = 7443, 8443, 9443, 9090
CONSOLE_PORT = 8080
SNAPSHOT_PORT = 7444  # all that a sandbox's pod may reach

TLS_SECRET = "agentguard-tls"
TRUST_CONFIG_MAP = "agentguard-trust"
EMERGENCY_CONFIG_MAP = "agentguard-emergency"

TOKEN_AUDIENCE = "agentguard"
RUN_HEADER = "agentguard-run"


def gateway_host(guard_namespace: str) -> str:
    return f"{GATEWAY}.{guard_namespace}.svc"
