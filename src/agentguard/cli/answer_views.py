"""An investigation in a terminal. Every text of a document, a tool or a model goes through `printable`."""

import json
import re
import textwrap
from collections.abc import Callable, Sequence

import click

from agentguard.cli.output import columns, print_wrapped
from agentguard.investigation.answer import Answer, Statement
from agentguard.investigation.calls import ToolCall
from agentguard.investigation.record import Investigation, NodeEvent, Phase
from agentguard.text import one_line, printable

Spelled = Callable[[str], str]
_LONGEST_STATEMENT = 8000
_CODE = re.compile(r"`[^`]+`")
_GLUE = "\N{NO-BREAK SPACE}"


def print_event(event: NodeEvent) -> None:
    if event.happened == "started":
        return
    took = f" ({event.seconds:.1f} s)" if event.seconds >= 1 else ""
    colour = {"failed": "red", "paused": "yellow", "waiting": "yellow"}.get(event.happened)
    says = one_line(event.says, max(columns() - 11 - len(took), 40))
    click.secho(f"{event.node:>9}  {says}{took}", fg=colour, dim=not colour, err=True)


def print_investigation(record: Investigation, spelled: Spelled) -> None:
    if record.answer and record.phase in (Phase.ANSWERED, Phase.DECLINED):
        _print_answer(record.answer)
    else:
        _print_standstill(record, spelled)
    _print_changes(record, spelled)
    _print_list("Degraded", record.degraded, colour="yellow")
    click.secho(f"\n{_footer(record)}", dim=True)


def _print_answer(answer: Answer) -> None:
    for section in answer.sections:
        _heading(section.title)
        cited: tuple[int, ...] = ()
        for statement in section.statements:
            _print_statement(statement, marked=not statement.depth or statement.citations != cited)
            cited = statement.citations
    _print_list("Not known" if answer.sections else "No answer: too little evidence", answer.gaps)
    if answer.citations:
        _heading("Sources")
    for citation in answer.citations:
        kind = {"document": "", "tool": citation.id, "memory": "memory"}[citation.kind]
        origin = click.style(f"  ({one_line(kind)})", dim=True) if kind else ""
        click.echo(f"  [{citation.number}] {one_line(citation.reference, 500)}{origin}")


def _print_statement(statement: Statement, *, marked: bool) -> None:
    """A point of a list is not marked again with the sources of the line above."""
    marks = "".join(f"[{number}]" for number in statement.citations) if marked else ""
    indent = "  " * (1 + statement.depth)
    if not statement.code:
        _print_point(statement.text, indent, marks)
        return
    # Nothing shares a line with a command, and none is wrapped, so that it can be copied.
    for line in printable(textwrap.dedent(statement.text).strip("\n")).split("\n"):
        click.secho(f"{indent}    {line}".rstrip(), fg="cyan")
    if marks:
        click.secho(f"{indent}  {marks}", dim=True)


def _print_point(text: str, indent: str = "  ", marks: str = "") -> None:
    """No line breaks inside `code`, or before the marks."""
    glued = _CODE.sub(lambda code: code[0].replace(" ", _GLUE), one_line(text, _LONGEST_STATEMENT))
    wrapped = textwrap.fill(
        _GLUE.join(filter(None, [glued, marks])),
        columns(),
        initial_indent=f"{indent}- ",
        subsequent_indent=f"{indent}  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    click.echo(_CODE.sub(lambda code: click.style(code[0], fg="cyan"), wrapped.replace(_GLUE, " ")))


def _print_standstill(record: Investigation, spelled: Spelled) -> None:
    click.echo()
    print_wrapped(record.detail or f"It is {record.phase}.", "")
    id_, commands = record.id, {}
    if record.phase is Phase.PAUSED:
        commands = {
            "Look": f"investigations state {id_}",
            "Go on": f"investigations continue {id_}",
            "Edit": f"investigations restart {id_} QUESTION",
            "Stop": f"investigations cancel {id_}",
        }
    elif record.phase is Phase.AWAITING_APPROVAL and (call := record.waiting_call):
        click.echo(f"  {_spelled_call(call)}")
        commands = {
            "Allow": f"approve {call.request_id}",
            "Refuse": f"deny {call.request_id}",
            "Then": f"investigations show {id_} --wait",
        }
    elif record.phase.busy:
        commands = {"Follow": f"investigations show {id_} --wait"}
    elif record.stop_reason == "error":
        commands = {"Try again": f"investigations continue {id_}"}
    if commands:
        click.echo()
    for purpose, command in commands.items():
        click.echo(f"  {purpose + ':':<{max(map(len, commands)) + 2}}{spelled(command)}")


def _print_changes(record: Investigation, spelled: Spelled) -> None:
    calls = (*record.earlier_changes, *record.tool_calls)
    _print_list("Taken back", [_spelled_call(call) for call in calls if call.outcome == "compensated"])
    standing = [" ".join([_spelled_call(call), call.problem]).strip() for call in record.standing_changes]
    _print_list("Changes that stay" if record.phase is Phase.CANCELLED else "Changes made", standing)
    failed = [call for call in record.compensations if call.outcome not in ("done", "waiting")]
    _print_list("Could not be undone", [f"{_spelled_call(call)} {call.problem}" for call in failed])
    if record.undoable and record.phase.ended:
        command = spelled(f"investigations cancel {record.id} --undo")
        click.echo(f"  To take back {one_line(', '.join(record.undoable))}: {command}")


def _print_list(title: str, lines: Sequence[str], *, colour: str | None = None) -> None:
    if lines:
        _heading(title, colour)
    for line in lines:
        _print_point(line)


def _heading(title: str, colour: str | None = None) -> None:
    click.secho(f"\n{one_line(title)}", bold=True, fg=colour)


def _spelled_call(call: ToolCall) -> str:
    return one_line(f"{call.tool} {json.dumps(call.arguments, ensure_ascii=False)}", 1000)


def _footer(record: Investigation) -> str:
    parts = [record.id, record.skill]
    if record.answer and record.evidence_quality:
        parts.append(f"evidence {record.evidence_quality.score:.2f}")
    if record.answer and record.answer.sections:
        parts.append("written by a model" if record.answer.written_by == "model" else "quoted, with no model")
    return one_line(" · ".join(filter(None, parts)))
