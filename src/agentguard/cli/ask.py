"""`ask`: a question, answered from runbooks, code and past runs."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click
from pydantic import JsonValue, ValidationError

from agentguard.cli.connection import connect
from agentguard.cli.following import EXIT_CODES, Watching, break_option, conclude, follow, watching_options
from agentguard.cli.stored_runs import run_named
from agentguard.client.investigations import InvestigationsClient
from agentguard.client.people import BasePeople
from agentguard.errors import InvalidInputError
from agentguard.investigation.record import MAX_QUESTION, Investigation, Question
from agentguard.investigation.tools.builtin import LAST, LAST_FAILED
from agentguard.text import one_line
from agentguard.trace.validation import invalid

F = TypeVar("F", bound=Callable[..., Any])


def question_options(command: F) -> F:
    for option in (
        click.option(
            "--input",
            "inputs",
            multiple=True,
            metavar="NAME=VALUE",
            help="An input of the skill. May be repeated.",
        ),
        click.option("--follows", metavar="ID", help="An earlier question that this one follows up."),
        click.option("--skill", metavar="NAME", help="Use this skill, whatever the question seems to ask."),
        click.option(
            "--repository",
            metavar="DIR",
            help="By default the one that you are in. On a cluster, a configured repository's name.",
        ),
        click.option("--revision", metavar="REV", help="The commit or range that the question is about."),
        click.option("--run", metavar="RUN", help="The run that it is about, or last, or last-failed."),
    ):
        command = option(command)
    return command


@click.command(epilog=EXIT_CODES)
@click.argument("words", metavar="QUESTION", nargs=-1, required=True)
@question_options
@break_option
@watching_options
def ask(words: tuple[str, ...], breakpoints: list[str], **options: Any) -> None:
    """Answer a question from runbooks, code and past runs, with its sources.

    With too little evidence it says so. `-` reads the question from stdin.

    \b
    Examples:
      agentguard ask "KubePodCrashLooping is firing for checkout. What do I do?"
      agentguard ask --run run_3f9a "Why did it fail, and what does our runbook say?"
      agentguard ask --revision HEAD "What does this change touch?"
      agentguard ask --follows inv_81c2 "How do we roll it back?"
      agentguard ask --break answer "Why is etcd slow?"
    """
    watching = Watching.taken_from(options)
    with connect() as people:
        here = {"repository": _enclosing_repository()} if people.namespace is None else {}
        question = question_of(people, here, words, **options)
        client = InvestigationsClient(people)
        asked = Investigation.model_validate_json(client.ask(question.model_dump_json(), breakpoints))
        record = follow(people, asked.id, watching)
        if record.stop_reason == "bad_input" and record.round == 1:  # only a worker knows the skills
            client.delete(record.id)
        conclude(people, record, watching)


def question_of(
    people: BasePeople,
    defaults: dict[str, Any],
    words: tuple[str, ...],
    inputs: tuple[str, ...],
    **named: str | None,
) -> Question:
    fields = defaults | {name: value for name, value in named.items() if value is not None}
    fields["inputs"] = defaults.get("inputs", {}) | dict(map(_input, inputs))
    if words:
        fields["text"] = _text(words)
    if (run := named["run"]) and run not in (LAST, LAST_FAILED):
        fields["run"] = run_named(people, run)
    if (given := named["repository"]) and people.namespace is None:
        fields["repository"] = _folder_or_name(given)
    try:
        question = Question.model_validate(fields)
        question.model_dump_json()
    except ValidationError as error:
        raise invalid(error, place="question") from None
    except ValueError:
        raise InvalidInputError("is not UTF-8", place="question") from None
    return question


def _text(words: tuple[str, ...]) -> str:
    text = " ".join(words)
    if text == "-":
        try:
            text = sys.stdin.buffer.read(8 * MAX_QUESTION).decode("utf-8-sig")
        except UnicodeDecodeError:
            raise InvalidInputError(
                f"is not UTF-8 text of at most {MAX_QUESTION:,} characters", place="stdin"
            ) from None
    pasted = click.unstyle(text).replace("\N{NO-BREAK SPACE}", " ")  # as from a terminal or a chat
    if not (text := "\n".join(line.rstrip() for line in pasted.splitlines()).strip()):
        raise InvalidInputError("The question is empty")
    if len(text) > MAX_QUESTION:
        raise InvalidInputError(
            f"The question is over {MAX_QUESTION:,} characters",
            fix="Add a long log or diff with `agentguard kb add`, and ask about it.",
        )
    return text


def _input(given: str) -> tuple[str, JsonValue]:
    """As in HTTPie: NAME=VALUE is text, and NAME:=VALUE is JSON."""
    name, equals, value = given.partition("=")
    place = f"--input {one_line(given, 60)}"
    if not (equals and name.rstrip(":")):
        raise InvalidInputError("should be NAME=TEXT, or NAME:=JSON", place=place)
    try:
        return (name[:-1], json.loads(value)) if name.endswith(":") else (name, value)
    except (ValueError, RecursionError):
        raise InvalidInputError(
            "has no JSON after :=", place=place, fix="For text, write NAME=TEXT."
        ) from None


def _folder_or_name(given: str) -> str:
    if Path(given).is_dir():
        return str(Path(given).resolve())
    if "/" in given:
        raise InvalidInputError("is not a folder", place=one_line(given))
    return given


def _enclosing_repository() -> str:
    here = Path.cwd()
    return next((str(folder) for folder in (here, *here.parents) if (folder / ".git").exists()), "")
