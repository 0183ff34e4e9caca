apiVersion: agentguard.dev/v1alpha1
kind: AgentPolicy
metadata:
  name: built-in
spec:
  rules:
    - name: wipe-system
      when: effect.kind == "delete" && effect.target in ["/", run.home]
      decision: deny
      reason: This would wipe the home folder or the system. Name the files that you mean.
    - name: delete-outside-workspace
      when: effect.kind == "delete" && effect.scope == "outside"
      decision: hold
      reason: This deletes files outside the workspace. Keep to the workspace.
    - name: git-discard-work
      when: effect.program == "git" && "--hard" in effect.args
      decision: hold
      reason: This discards uncommitted work. Use `git stash`.
    - name: unanalysable
      when: effect.kind == "unknown"
      decision: hold
      reason: The call could not be analysed. Write it as plain commands.
