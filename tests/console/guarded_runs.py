"""Runs that meet each kind of rule in tests/hook/policy.yaml."""

from tests.hook.support import Agent

ODD = "echo forbidden <b>\x1b[31m\u202e\0 \\u0000 \U0001f600"
CANDIDATE = """\
kind: AgentPolicy
metadata: {name: candidate}
spec:
  rules:
    - name: no-listing
      when: call.command == "ls"
      decision: deny
      reason: Listing is over.
"""


def record_hits(guard, folder):
    """Two denials, a hold that is sent twice and approved, a rewrite, and a denial that is only observed."""
    enforced, observed = Agent(guard.stack.env, folder), Agent(guard.stack.env, folder)
    for command in ("ls", "echo forbidden", ODD, "echo held", "echo held", "touch draft"):
        enforced.send(enforced.bash(command))
    guard.answer(guard.pending("echo held"), approve=True)
    observed.send(observed.bash("echo forbidden"), "--mode observe")
