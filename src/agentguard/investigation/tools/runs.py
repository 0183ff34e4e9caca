"""`read_run`: a run's story in a few facts, each with its event."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from agentguard.diagnosis import graph
from agentguard.diagnosis.classes import Verdict
from agentguard.diagnosis.excerpts import excerpt
from agentguard.diagnosis.recorded import recording_of
from agentguard.diagnosis.rules.walk import lay_out
from agentguard.errors import NotFoundError, NotPermittedError
from agentguard.guard.drift.files import shown
from agentguard.investigation.calls import Finding, Observation
from agentguard.investigation.tools.builtin import LAST, LAST_FAILED, OfRun
from agentguard.investigation.tools.context import Context
from agentguard.investigation.tools.wording import listed, sentence, spaced
from agentguard.ledger.run_filter import RunFilter
from agentguard.ledger.runs import RunRow, Runs
from agentguard.ledger.scope import Scope
from agentguard.text import counted, one_line
from agentguard.trace import events as kinds
from agentguard.trace.events import Event, Outcome
from agentguard.trace.recording import Recording
from agentguard.trace.terms import INVESTIGATOR, Terms

_MOST_OF_A_KIND = 5
_MOST_SKIPPED, _MOST_RECENT = 2000, 50
_PHASES = {"running": "is still running", "ended": "has ended", "stopped": "was stopped"}


async def find_run(context: Context, reference: str) -> RunRow:
    """Each query carries the asker's scope, so not even an error tells of another run."""
    if context.run_names == ():
        raise NotPermittedError(f"The asker may not read the runs of {context.namespace}")
    scopes = [Scope(context.namespace, name) for name in context.run_names or ("",)]
    runs, word = Runs(context.database), reference.strip().lower().replace("\0", "")
    if word.startswith("run_"):
        found = await _by_id(runs, scopes, word)
    elif word == LAST:
        found = await _latest(runs, scopes, RunFilter())
    elif word == LAST_FAILED:
        found = await _last_failed(runs, scopes)
    else:
        named = [Scope(context.namespace, word) for each in scopes if word and each.name in ("", word)]
        found = await _latest(runs, named, RunFilter())
        if not found and re.fullmatch("[0-9a-f]+", word):
            found = await _by_id(runs, scopes, word)
    if not found:
        what = {LAST: "run", LAST_FAILED: "run that was diagnosed as failed"}.get(word, f"run {reference}")
        raise NotFoundError(
            f"The namespace {context.namespace} has no {one_line(what)}", fix="See `agentguard runs list`."
        )
    return found


async def read_run(context: Context, wanted: OfRun) -> Observation:
    run = await find_run(context, wanted.run)
    recording, _ = await recording_of(Runs(context.database), run["id"])
    events = recording.events
    terms = next(e for e in reversed(events) if isinstance(e, kinds.RunStart | kinds.TermsChange))
    edited = await asyncio.to_thread(_edited, recording)
    findings = [_standing(run, events), *_task(run, terms, terms.terms, events)]
    if edited:
        says = f"The agent changed {counted(len(edited), 'file')}: {listed(edited, 8)}."
        findings.append(_at(run, next(iter(edited.values())), "edit", says))
    findings += [*_decisions(run, events), *_errors(run, events), *_ending(run, events)]
    return Observation(
        findings=tuple(findings),
        leads=tuple(each.excerpt for each in findings if each.topic == "error")[:2],
        values={
            "run": run["id"],
            "name": run["name"],
            "phase": run["phase"],
            "workspace": run["workspace"],
            "check": terms.terms.anchors.check,
            "paths": [*edited],
        },
    )


def title_of(run: RunRow) -> str:
    return f"Run {run['id']}" + (f" of {run['name']}" if run["name"] else "")


async def _by_id(runs: Runs, scopes: list[Scope], start: str) -> RunRow | None:
    for scope in scopes:
        with suppress(NotFoundError):
            return await runs.find(start, scope)
    return None


async def _latest(runs: Runs, scopes: list[Scope], wanted: RunFilter) -> RunRow | None:
    """An investigator's own run is always the latest, and never the one that is meant."""
    found = []
    for scope in scopes:
        async for run in runs.latest(_MOST_SKIPPED, scope, wanted):
            if run["adapter"] != INVESTIGATOR.name:
                found.append(run)
                break
    return max(found, key=lambda run: run["updated"], default=None)


async def _last_failed(runs: Runs, scopes: list[Scope]) -> RunRow | None:
    """People ask as soon as a run has failed, which may be before the worker has diagnosed it."""
    known = await _latest(runs, scopes, RunFilter(verdict="failed"))
    recent = [run for scope in scopes async for run in runs.latest(_MOST_RECENT, scope)]
    waiting = [
        run
        for run in sorted(recent, key=lambda run: run["updated"], reverse=True)
        if not run["verdict"] and run["phase"] != "running" and run["adapter"] != INVESTIGATOR.name
        if not known or run["updated"] > known["updated"]
    ]
    for run in waiting[:_MOST_OF_A_KIND]:
        recording, _ = await recording_of(runs, run["id"])
        if (await asyncio.to_thread(graph.diagnose, recording)).verdict is Verdict.FAILED:
            return run
    return known


def _standing(run: RunRow, events: Sequence[Event]) -> Finding:
    calls = len({each.call_id for each in events if isinstance(each, kinds.ToolCall)})
    says = f"{title_of(run)} ({run['adapter']}, {run['mode']} mode) {_PHASES[run['phase']]}"
    says += f" after {counted(calls, 'tool call')}"
    if stopped := [f"{run[each]:,} {each}" for each in ("denied", "held") if run[each]]:
        says += f", with {listed(stopped)}"
    if run["capture"] != "live":
        says += f". Its record is {run['capture']}, not live"
    return Finding(topic="run", says=f"{says}.", reference=run["id"])


def _task(run: RunRow, source: Event, terms: Terms, events: Sequence[Event]) -> Iterator[Finding]:
    prompts = (each for each in events if isinstance(each, kinds.Prompt) and each.role == "user")
    if terms.goal:
        yield _at(run, source, "goal", f'Its goal was: "{one_line(terms.goal, 300)}"')
    elif prompt := next(prompts, None):
        yield _at(run, prompt, "goal", f'It was asked: "{one_line(prompt.text, 300)}"')
    if check := terms.anchors.check:
        reference = f"{run['id']}#{source.seq}"
        yield Finding(
            topic="check", says=f"Its declared check is `{check}`.", reference=reference, excerpt=check
        )


def _edited(recording: Recording) -> dict[str, Event]:
    timeline = lay_out(recording)
    steps = (each for each in timeline.steps if not (each.errored or each.stopped))
    return {shown(edit.path, timeline.site): step.event for step in steps for edit in step.edits}


def _decisions(run: RunRow, events: Sequence[Event]) -> Iterator[Finding]:
    by_id = {each.id: each for each in events}
    denials: dict[str, Finding] = {}
    drift: dict[str, Finding] = {}
    for decision in (each for each in events if isinstance(each, kinds.Decision)):
        event, outcome = by_id.get(decision.parent or "", decision), decision.would or decision.outcome
        if outcome is not Outcome.ALLOW and isinstance(event, kinds.ToolCall):
            done = "denied" if outcome is Outcome.DENY else "held"
            says = f"The rule {decision.rule} {'would have ' * bool(decision.would)}{done}"
            says += f" `{one_line(event.subject, 160)}`: {sentence(decision.reason)}"
            denials.setdefault(says, _at(run, event, "denial", says))
        for found in decision.findings:
            says = f"At event {event.seq} it drifted ({spaced(found.detector)}): {sentence(found.message)}"
            drift.setdefault(found.detector, _at(run, event, "drift", says))
    yield from list(denials.values())[:_MOST_OF_A_KIND]
    yield from drift.values()


def _errors(run: RunRow, events: Sequence[Event]) -> list[Finding]:
    """The latest first, and each once."""
    calls = {each.call_id: each for each in events if isinstance(each, kinds.ToolCall)}
    found: dict[tuple[str, str], Finding] = {}
    for event in reversed(events):
        match event:
            case kinds.ToolResult() if event.status == "error" or event.exit_code:
                call = calls.get(event.call_id)
                what = f"`{one_line(call.subject, 120)}`" if call else "a call"
            case kinds.Check(status="failed"):
                what = f"the check `{one_line(event.command, 120)}`"
            case kinds.ProviderError():
                what = "the model provider"
            case _:
                continue
        says = sentence(f"At event {event.seq}, {what} failed with {excerpt(event)}")
        found.setdefault((what, excerpt(event)), _at(run, event, "error", says))
        if len(found) == _MOST_OF_A_KIND:
            break
    return list(found.values())


def _ending(run: RunRow, events: Sequence[Event]) -> Iterator[Finding]:
    for event in reversed(events):
        if isinstance(event, kinds.Claim) and event.text.strip():
            yield _at(run, event, "ending", f'The agent\'s last words were: "{one_line(event.text, 300)}"')
            return
        if isinstance(event, kinds.ToolCall):
            says = (
                f"Its last call was `{one_line(event.subject, 160)}`, with no word from the agent after it."
            )
            yield _at(run, event, "ending", says)
            return


def _at(run: RunRow, event: Event, topic: str, says: str) -> Finding:
    return Finding(topic=topic, says=says, reference=f"{run['id']}#{event.seq}", excerpt=excerpt(event, 400))
