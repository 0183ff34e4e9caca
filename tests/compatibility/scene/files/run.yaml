apiVersion: agentguard.dev/v1alpha1
kind: AgentRun
metadata:
  name: nightly
spec:
  goal: Tidy the price list.
  anchors: {workspace: /srv/nightly, check: sh check.sh}
