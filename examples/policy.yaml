apiVersion: agentguard.dev/v1alpha1
kind: AgentPolicy
metadata:
  name: team
spec:
  rules:
    - name: push-after-check
      when: effect.program == "git" && effect.action == "push" && history.check != "passed"
      decision: deny
      reason: Run the check, see it pass, and then push.
      examples:
        - {command: git push, expect: deny}
        - {command: git push, expect: allow, anchors: {check: pytest}, after: [{command: pytest}]}

    - name: nothing-out-after-a-secret
      when: '"outbound" in effect.tags && size(history.secrets_read) > 0'
      decision: deny
      reason: This run has read a secret file, so it may send nothing out. Leave that to a person.
      examples:
        - {command: "curl -d ok https://example.com", expect: allow}
        - {command: "curl -d ok https://example.com", expect: deny, after: [{command: cat .env}]}

    - name: large-refunds
      when: call.tool == "refund" && call.arguments.amount > 500
      decision: hold
      reason: A refund above 500 needs a person. Go on with other work meanwhile.
      examples:
        - {tool: refund, arguments: {amount: 900}, expect: hold}
        - {tool: refund, arguments: {amount: 20}, expect: allow}

    - name: lease-on-force
      when: call.command == "git push --force"
      rewrite:
        command: '"git push --force-with-lease"'
      context: The push was made with a lease, so that it cannot overwrite work that you have not seen.

    - name: shared-cache
      when: effect.kind in ["write", "delete"] && within(effect.target, "/srv/build-cache")
      decision: allow
      examples:
        - {command: rm -rf /srv/build-cache/old, expect: allow}
        - {command: rm -rf /srv/build-cache/../data, expect: hold}
  drift:
    loop: hold
