apiVersion: agentguard.dev/v1alpha1
kind: AgentPolicy
metadata:
  name: shop
spec:
  rules:
    - name: migrations
      when: effect.kind == "write" && within(effect.target, run.workspace + "/migrations")
      decision: hold
      reason: A person reviews each migration.
      examples:
        - {command: touch migrations/0002.sql, expect: hold}
    - name: receipts
      when: effect.kind == "write" && within(effect.target, run.workspace + "/receipts")
      decision: deny
      reason: Receipts are never edited.
