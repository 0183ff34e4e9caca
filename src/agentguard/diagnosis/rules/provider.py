"""The model provider failed, and that ended the run."""

from agentguard.diagnosis.classes import FailureClass
from agentguard.diagnosis.rules.ending import End
from agentguard.diagnosis.rules.engine import Rule, RuleSet
from agentguard.diagnosis.rules.results import Evidence, Fault, Judgement, failed, passed, unknown
from agentguard.diagnosis.rules.timeline import Timeline
from agentguard.diagnosis.rules.wording import named, quoted
from agentguard.text import counted
from agentguard.trace.events import ProviderError

_WHAT = {
    "context_overflow": "refused a request that was too long for the model",
    "rate_limit": "turned the request away at a rate limit or a quota",
    "credentials": "did not accept the account or its key",
    "timeout": "timed out",
    "server_error": "failed on its own side",
    "connection": "could not be reached, or dropped the connection",
    "refused_request": "refused the request",
}


def _answered(timeline: Timeline) -> Judgement:
    ending = timeline.ending
    if not ending.outages:
        return _no_outage(timeline)
    first, last = ending.outages[0], ending.outages[-1]
    telling = next((each for each in ending.outages if each.cause in _WHAT), first)
    cause = telling.cause
    what = f"The model provider {_WHAT.get(cause, 'failed')}"
    words = f": {quoted(telling.line)}" if telling.line else ""
    step = timeline.steps[-1] if timeline.steps else None
    after = f"after {counted(len(timeline.steps), 'tool call')}" if step else "before its first tool call"
    return failed(
        f"{what}{words}. The model never answered again, and the run ended {after}.",
        Fault(first.event, cause),
        Evidence(step.event, f"The agent's last call was {named(step)}.") if step else None,
        Evidence(first.event, f"{what}: {quoted(first.line)}." if first.line else f"{what}."),
        Evidence(last.event, f"Nothing follows {quoted(last.line)}.") if last is not first else None,
    )


def _no_outage(timeline: Timeline) -> Judgement:
    errors = [each for each in timeline.recording.events if isinstance(each, ProviderError)]
    if errors:
        return passed(
            f"The model answered again after {counted(len(errors), 'error')} of its provider.",
            Evidence(errors[-1], "The provider's last error, which the run got past."),
        )
    if timeline.ending.kind in (End.CUT, End.CLOSED, End.ERROR):
        return unknown("No error of the provider is recorded, and nothing says why the model fell silent.")
    return passed("No error of the model provider ends the run.")


RULES = RuleSet("provider", 2, (Rule("answered", FailureClass.PROVIDER_TRANSPORT, _answered),))
