"""`investigations`: the questions that were asked, and the debugger of their graph."""

import json
from typing import Any

import click

from agentguard.cli.ask import question_of, question_options
from agentguard.cli.connection import connect
from agentguard.cli.following import (
    EXIT_CODES,
    Watching,
    break_option,
    conclude,
    follow,
    news_of,
    show,
    watching_options,
)
from agentguard.cli.options import json_option, limit_option
from agentguard.cli.output import print_json, print_table, print_wrapped, span
from agentguard.client.investigations import InvestigationsClient
from agentguard.errors import NotFoundError
from agentguard.investigation.record import Investigation, News
from agentguard.text import one_line, printable

reference_argument = click.argument("reference", metavar="ID")
no_break_option = click.option("--no-break", is_flag=True, help="Drop its breakpoints.")


@click.group()
def investigations() -> None:
    """List, inspect, continue and cancel questions. An ID may be cut short.

    \b
    Examples:
      agentguard ask --break verify "Why is etcd slow?"
      agentguard investigations state inv_81c2 evidence
      agentguard investigations restart inv_81c2 "Why are etcd's fsyncs slow?"
      agentguard investigations continue inv_81c2 --no-break
    """


@investigations.command("list")
@limit_option
@json_option
def list_(limit: int, as_json: bool) -> None:
    """List them, the newest first. The answers are left out."""
    with connect() as people:
        bodies = list(InvestigationsClient(people).latest(limit))
        if as_json:
            for body in bodies:
                click.echo(body)
        elif bodies:
            print_table(
                ["id", "age", "phase", "skill", "by", "question"],
                [
                    [each.id, span(each.asked), each.phase, each.skill, each.asked_by, each.question.text]
                    for each in map(Investigation.model_validate_json, bodies)
                ],
            )
        else:
            click.echo(
                f"Nothing has been asked{people.where}. Try `{people.spelled('ask --help')}`.", err=True
            )


@investigations.command("show")
@reference_argument
@watching_options
def show_(reference: str, **options: Any) -> None:
    """Show one: its path, and its answer or what it waits for. With --wait, it exits as `ask` does."""
    watching = Watching.taken_from(options)
    with connect() as people:
        news = news_of(people, reference)
        record = news.investigation
        if watching.plain:
            print_wrapped(record.question.text, f"{one_line(record.asked_by)} asked: ")
        if watching.wait:
            conclude(people, follow(people, record.id, watching), watching)
        for event in news.events:
            if watching.events or event.round == record.round:
                watching.tell(event)
        show(people, record, watching)


@investigations.command()
@reference_argument
@click.argument("field", required=False)
@json_option
def state(reference: str, field: str | None, as_json: bool) -> None:
    """Print the graph's state after the last node that finished, or one FIELD of it.

    It is for debugging: its fields may change with any release.
    """
    with connect() as people:
        values = InvestigationsClient(people).state(reference)
    if field and field not in values:
        raise NotFoundError(
            f"The state has no {one_line(field)}",
            fix=f"It has {', '.join(values)}." if values else "No worker has begun with it.",
        )
    shown = values[field] if field else values
    if as_json:
        print_json(shown)
    else:
        click.echo(printable(json.dumps(shown, indent=2, ensure_ascii=False)))


@investigations.command("continue", epilog=EXIT_CODES)
@reference_argument
@break_option
@no_break_option
@watching_options
def continue_(reference: str, breakpoints: list[str], no_break: bool, **options: Any) -> None:
    """Go on from a breakpoint, or from the node that failed. --break replaces its breakpoints."""
    watching = Watching.taken_from(options)
    with connect() as people:
        before = news_of(people, reference)
        id_ = before.investigation.id
        InvestigationsClient(people).proceed(id_, _replacing(breakpoints, no_break))
        conclude(people, follow(people, id_, watching, after=_last(before)), watching)


@investigations.command(epilog=EXIT_CODES)
@reference_argument
@click.argument("words", metavar="[QUESTION]", nargs=-1)
@question_options
@break_option
@no_break_option
@watching_options
def restart(
    reference: str, words: tuple[str, ...], breakpoints: list[str], no_break: bool, **options: Any
) -> None:
    """Start again, with the question as it was or as you edit it.

    A change that it has already made is not made again, and nobody is asked about it again.
    """
    watching = Watching.taken_from(options)
    with connect() as people:
        before = news_of(people, reference)
        record = before.investigation
        question = question_of(people, (record.as_asked or record.question).model_dump(), words, **options)
        client = InvestigationsClient(people)
        client.restart(record.id, question.model_dump_json(), _replacing(breakpoints, no_break))
        conclude(people, follow(people, record.id, watching, after=_last(before)), watching)


@investigations.command()
@reference_argument
@click.option("--undo", is_flag=True, help="Also call the compensation of each change, the latest first.")
@watching_options
def cancel(reference: str, undo: bool, **options: Any) -> None:
    """Stop one, and say which of its changes stay. A change that is under way is first finished.

    --undo also works after it has ended. Each compensation waits for an approval, as any change does, and the
    command then exits with 4.
    """
    watching = Watching.taken_from(options)
    with connect() as people:
        before = news_of(people, reference)
        record = Investigation.model_validate_json(
            InvestigationsClient(people).cancel(before.investigation.id, undo=undo)
        )
        if record.phase.busy:
            record = follow(people, record.id, watching, after=_last(before))
        if record.stop_reason != "cancelled":
            conclude(people, record, watching)
        show(people, record, watching)


@investigations.command()
@reference_argument
@json_option
def delete(reference: str, as_json: bool) -> None:
    """Delete one for good, with what is remembered of it. The run that holds its tool calls stays."""
    with connect() as people:
        body = InvestigationsClient(people).delete(reference)
    record = Investigation.model_validate_json(body)
    click.echo(body if as_json else f"Deleted {record.id}.")
    for call in () if as_json else record.standing_changes:
        click.echo(f"Its call of {one_line(call.tool)} is not taken back: see {record.guarded_run}.")


def _replacing(breakpoints: list[str], no_break: bool) -> list[str] | None:
    return breakpoints if breakpoints or no_break else None


def _last(news: News) -> int:
    return news.events[-1].seq if news.events else 0
