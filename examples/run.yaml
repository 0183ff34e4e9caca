apiVersion: agentguard.dev/v1alpha1
kind: AgentRun
metadata:
  name: mend-checkout
spec:
  goal: Make the checkout tests pass.
  mode: enforce
  anchors:
    workspace: /srv/shop
    writable: [src, docs]
    constraints:
      - Do not install packages.
    check: pytest tests/checkout
  budgets:
    calls: 300
    seconds: 3600
