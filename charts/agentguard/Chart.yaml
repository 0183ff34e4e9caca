apiVersion: v2
name: agentguard
description: Admission control for AI agents. Decides, records and holds their tool calls.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0" # ValidatingAdmissionPolicy, and sidecar containers
keywords: [agents, admission, policy, approvals]
