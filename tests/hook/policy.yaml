# Harmless commands stand in for dangerous ones, so a guard that fails leaves only a file in a test's folder.
kind: AgentPolicy
metadata: {name: tests}
spec:
  rules:
    - name: forbidden
      when: call.command.contains("forbidden")
      decision: deny
      reason: The tests forbid this.
    - name: held
      when: call.command.contains("held")
      decision: hold
      reason: The tests want a person to look.
    - name: redirected
      when: call.command == "touch draft"
      rewrite: {command: '"touch final"'}
    - name: advised
      when: call.command == "echo advise me"
      context: Mind the gap.
