"""Runs that exist only in memory, for `check` and for a policy's examples."""

from collections.abc import Mapping

from agentguard.guard.decide import decide
from agentguard.guard.policy import Policy
from agentguard.guard.state import RunState
from agentguard.shell.effects import Site
from agentguard.trace.events import Arguments, Decision, RunStart, ToolCall
from agentguard.trace.terms import Adapter, Capture, Lever, Mode, Signal, Terms

_ALL_SEEING = Adapter(name="offline", observes=tuple(Signal), controls=tuple(Lever))


def imagined_run(site: Site, terms: Terms | None = None, labels: Mapping[str, str] | None = None) -> RunState:
    start = RunStart(
        id="start",
        capture=Capture.SYNTHETIC,
        terms=(terms or Terms()).settled(folder=site.workspace, mode=Mode.ENFORCE),
        adapter=_ALL_SEEING,
        labels=dict(labels or {}),
        home=site.home,
        guard_home=site.guard_home,
    )
    return RunState.opened("offline", start)


def judge_alone(policy: Policy, tool: str, arguments: Arguments, site: Site) -> Decision:
    """The decision on a call that is the first of its run."""
    call = ToolCall(id="call", tool=tool, arguments=arguments, cwd=site.cwd)
    return decide(policy, imagined_run(site), call, ask=False).decision
