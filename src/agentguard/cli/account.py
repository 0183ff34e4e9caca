"""Diagnoses, for a person: the account of one run, and the summary of many."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import click

from agentguard.cli.case_views import print_hits
from agentguard.cli.output import columns, print_wrapped
from agentguard.diagnosis.classes import Verdict
from agentguard.diagnosis.result import Consultation, Diagnosis
from agentguard.diagnosis.rules.results import Status
from agentguard.diagnosis.signature import masked
from agentguard.text import counted, one_line, printable
from agentguard.trace.terms import Capture

_COLOURS = {Verdict.FAILED: "red", Verdict.HEALTHY: "green", Verdict.ABSTAINED: "yellow"}
_CAPTURES = {
    Capture.LIVE: "Recorded live",
    Capture.RECONSTRUCTED: "Reconstructed after the fact",
    Capture.SYNTHETIC: "Synthetic, not a real run",
}
_OUTCOMES = {
    "found": "found the fault above",
    "found_nothing": "found nothing more",
    "unsure": "could not tell",
    "rejected": "gave an answer that was rejected",
    "failed": "gave no answer",
}
_ALTERNATIVES = {
    "Also found": (Status.FAILED,),
    "Neither shown nor ruled out": (Status.UNKNOWN,),
    "Ruled out": (Status.PASSED, Status.NOT_APPLICABLE),
}
_RUNS_A_GROUP = 5
_ABSTENTION_GROUPS = 10


def print_account(diagnosis: Diagnosis) -> None:
    click.secho(_title(diagnosis), bold=True)
    click.echo(
        f"{_CAPTURES[diagnosis.capture]} ({diagnosis.format}), {counted(diagnosis.tool_calls, 'tool call')}."
    )
    click.echo(f"\n{_styled(diagnosis.verdict)} {diagnosis.failure_class or ''}".rstrip())
    print_wrapped(diagnosis.summary, "  ")
    if diagnosis.evidence:
        _heading("What happened")
        _print_evidence(diagnosis)
    _list("What to try", diagnosis.recoveries)
    if runbook := diagnosis.runbook:
        _heading("Runbook")
        print_wrapped(": ".join(filter(None, [runbook.title, runbook.heading])), "  ")
        click.echo(f"  {printable(f'{runbook.source}/{runbook.path}')}:{runbook.first_line}")
    _list("What is missing", diagnosis.missing)
    if diagnosis.similar.cases:
        _heading("Similar cases")
        print_hits(diagnosis.similar.cases)
    if diagnosis.verdict is not Verdict.HEALTHY:
        for title, statuses in _ALTERNATIVES.items():
            others = (each for each in diagnosis.ruled_out if each.status in statuses)
            _list(title, [f"{each.failure_class}: {each.why}" for each in others])
    facts = {
        "Drift": ", ".join(diagnosis.drift),
        "Signature": diagnosis.signature,
        "Model": diagnosis.model and _consulted(diagnosis.model),
        "Skipped": ", ".join(f"{count} {word}" for word, count in diagnosis.skipped.items()),
    }
    if any(facts.values()):
        click.echo()
    for name, fact in facts.items():
        if fact:
            print_wrapped(fact, f"{name:11}")


def _print_evidence(diagnosis: Diagnosis) -> None:
    labels = [each.label for each in diagnosis.evidence]
    width = max(map(len, labels))
    for label, each in zip(labels, diagnosis.evidence, strict=True):
        is_root = diagnosis.root and diagnosis.root.event_id == each.event_id
        print_wrapped(each.says, f"  {label:{width}} {'ROOT' if is_root else '':4} ")
        margin = " " * (width + 8)
        click.secho(f"{margin}| {one_line(each.excerpt, max(columns() - len(margin) - 2, 40))}", dim=True)
    if any(each.source_index is not None for each in diagnosis.evidence):
        click.secho("  #N is the message, step or line in the file, counted from 0.", dim=True)


def print_summary(diagnoses: Sequence[Diagnosis]) -> None:
    verdicts = Counter(each.verdict for each in diagnoses)
    captures = Counter(each.capture for each in diagnoses)
    tally = ", ".join(f"{verdicts[verdict]} {verdict}" for verdict in Verdict)
    how = ", ".join(f"{count} {capture}" for capture, count in captures.items())
    click.secho(f"{counted(len(diagnoses), 'run')} ({how}): {tally}", bold=True)
    for group in _groups(diagnoses, Verdict.FAILED):
        click.echo(f"\n{_styled(Verdict.FAILED)} {counted(len(group), 'run')}: {group[0].signature}")
        _print_group(group)
    abstentions = _groups(diagnoses, Verdict.ABSTAINED)
    for group in abstentions[:_ABSTENTION_GROUPS]:
        click.echo(f"\n{_styled(Verdict.ABSTAINED)} {counted(len(group), 'run')}")
        _print_group(group)
    if rest := sum(map(len, abstentions[_ABSTENTION_GROUPS:])):
        click.echo(f"\n{_styled(Verdict.ABSTAINED)} {counted(rest, 'more run')}, for other reasons")
    click.echo()
    if drift := Counter(name for each in diagnoses for name in each.drift):
        print_wrapped(
            ", ".join(f"{name} in {counted(count, 'run')}" for name, count in drift.most_common()), "Drift: "
        )
    if asked := [each.model for each in diagnoses if each.model]:
        outcomes = Counter(each.outcome for each in asked)
        said = ", ".join(
            f"{_OUTCOMES[outcome].removesuffix(' above')} in {n}" for outcome, n in outcomes.items()
        )
        print_wrapped(f"{asked[0].name} {said}. {_cost(asked)}", "Model: ")
    click.echo("Name one run for its whole account, or add --json for a line on each.")


def _groups(diagnoses: Sequence[Diagnosis], verdict: Verdict) -> list[list[Diagnosis]]:
    groups = defaultdict(list)
    for each in diagnoses:
        if each.verdict is verdict:
            groups[each.signature or masked("".join(each.missing[:1]).partition("`")[0])].append(each)
    return sorted(groups.values(), key=len, reverse=True)


def _print_group(group: Sequence[Diagnosis]) -> None:
    for each in group[:_RUNS_A_GROUP]:
        click.echo(f"  {_title(each)}" + (f" at {each.root.label}" if each.root else ""))
    if len(group) > _RUNS_A_GROUP:
        click.echo(f"  and {len(group) - _RUNS_A_GROUP} more")
    print_wrapped(group[0].summary, "  The first: " if len(group) > 1 else "  ")
    for advice in group[0].recoveries[:1]:
        print_wrapped(advice, "  Try: ")
    for hit in group[0].similar.cases[:1]:
        print_wrapped(f"{hit.case.id}, {hit.case.standing}. {hit.case.resolution}", "  Like: ")


def _title(diagnosis: Diagnosis) -> str:
    return one_line(diagnosis.source + (f" ({diagnosis.name})" if diagnosis.name else ""), 1000)


def _consulted(model: Consultation) -> str:
    return f"{model.name} {_OUTCOMES[model.outcome]}. {_cost([model])}"


def _cost(asked: Sequence[Consultation]) -> str:
    return (
        f"{counted(sum(each.requests for each in asked), 'request')}, "
        f"{counted(sum(each.input_tokens + each.output_tokens for each in asked), 'token')}, "
        f"{sum(each.seconds for each in asked):.1f} s."
    )


def _styled(verdict: Verdict) -> str:
    return click.style(verdict.upper(), fg=_COLOURS[verdict], bold=True)


def _heading(title: str) -> None:
    click.secho(f"\n{title}", bold=True)


def _list(title: str, items: Sequence[str]) -> None:
    if items:
        _heading(title)
    for item in items:
        print_wrapped(item, "  - ")
