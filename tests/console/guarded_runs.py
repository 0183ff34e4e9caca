"""Runs that meet each kind of rule in tests/hook/policy.yaml."""

from contextlib import closing, contextmanager

from agentguard.trace.terms import Adapter, Lever, Mode
from tests.gateway.process import Gateway, bash
from tests.hook.support import POLICY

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


@contextmanager
def gateway_with_hits(postgres):
    """Two denials, a hold that is sent twice and approved, a rewrite, and a denial that is only observed."""
    with closing(Gateway(postgres.new_database()).start()) as gateway:
        gateway.people.apply([POLICY.read_text()])
        enforced = gateway.open(adapter=Adapter(name="rewriter", controls=(Lever.BLOCK, Lever.REWRITE)))
        for command in ("ls", "echo forbidden", ODD, "touch draft", "echo held"):
            enforced.submit(bash(command))
        gateway.answer(enforced.submit(bash("echo held")))
        gateway.open(mode=Mode.OBSERVE).submit(bash("echo forbidden"))
        yield gateway
