"""`cases`: past failures, which later diagnoses find once a person has confirmed them."""

import sys
from collections.abc import Iterable, Iterator

import click
from pydantic import TypeAdapter, ValidationError

from agentguard.adapters.reading.opening import load_within
from agentguard.adapters.reading.parsing import parse
from agentguard.cli.case_views import print_case, print_hits
from agentguard.cli.connection import connect
from agentguard.cli.options import always_json_option, hits_option, json_option, limit_option, yes_option
from agentguard.cli.output import print_json, print_table, span
from agentguard.client.people import BasePeople
from agentguard.diagnosis.cases.asking import search_ledger
from agentguard.diagnosis.cases.case import LONGEST_TEXT, Case, Family, State, Text
from agentguard.diagnosis.cases.files import EXPORTED, MAX_IMPORT_BYTES, read_cases
from agentguard.diagnosis.cases.similar import MOST_HITS, Query
from agentguard.diagnosis.cases.starter import switched_on
from agentguard.diagnosis.classes import FailureClass
from agentguard.diagnosis.excerpts import redacted
from agentguard.errors import ConflictError, InvalidInputError
from agentguard.trace.chain import canonical
from agentguard.trace.validation import invalid
from agentguard.v1.people_pb2 import Correction

_LARGEST_FILE = 4 * MAX_IMPORT_BYTES  # with room for UTF-16 and indents
_MOST_VALUES = MAX_IMPORT_BYTES // 4  # a case has far fewer for its size
_IN_USE = (State.CANDIDATE, *EXPORTED)
_case_argument = click.argument("reference", metavar="CASE")


@click.group()
def cases() -> None:
    """Keep what a failure taught. A failed or abstained run becomes a candidate, and once a person has
    confirmed it, diagnoses of its like show it, with what mended it.

    CASE is a case's id, or the id of a run or the name of an AgentRun that has just one case. The start of
    an id is enough. To work on an incident that is under way, see `case`.
    """


@cases.command("list")
@click.option(
    "--state",
    "states",
    type=click.Choice([each.value for each in State], case_sensitive=False),
    multiple=True,
    help="Only those in this state. May be repeated.  [default: all but starter and retired]",
)
@limit_option
@json_option
def list_(states: tuple[str, ...], limit: int, as_json: bool) -> None:
    """List cases, the newest first."""
    with connect() as people:
        found = _parsed(people.cases(states or _IN_USE, limit))
    if as_json:
        for case in found:
            print_json(case.model_dump(mode="json"))
    elif found:
        place = ["namespace"] if people.namespace == "" else []
        print_table(
            [*place, "id", "state", "class", "run", "age", "summary"],
            ([*(case.namespace for _ in place), *_row(case)] for case in found),
        )
    else:
        click.echo(f"There is no such case{people.where}. A run that ends badly becomes one.", err=True)


@cases.command()
@_case_argument
@json_option
def show(reference: str, as_json: bool) -> None:
    """Show a case: what happened, who vouches for it, and what mended it."""
    with connect() as people:
        case = _find(people, reference)
    if as_json:
        print_json(case.model_dump(mode="json"))
    else:
        print_case(case)


@cases.command()
@_case_argument
@click.option("--note", help="What mended it. Later diagnoses show this.")
@click.option(
    "--class",
    "failure_class",
    type=click.Choice([each.value for each in FailureClass], case_sensitive=False),
    metavar="CLASS",
    help="The right class, such as tool_execution_failure, if the diagnosis had it wrong or abstained.",
)
@click.option("--root", metavar="EVENT", help="The right root: 'event 8', '#8' or an event's id.")
@click.option("--family", metavar="NAME", help="A label by which a search can leave it out.")
@yes_option
@json_option
def confirm(
    reference: str,
    note: str | None,
    failure_class: str | None,
    root: str | None,
    family: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Vouch for a case, or correct it, so that later diagnoses find it. Your name and the time are kept."""
    given = {"failure_class": failure_class, "root": root, "resolution": note, "family": family}
    correction = Correction(**{name: text and click.format_filename(text) for name, text in given.items()})
    _check(TypeAdapter(Text), correction.resolution, "--note")
    _check(TypeAdapter(Family), correction.family, "--family")
    with connect() as people:
        case = _find(people, reference)
        if not (yes or as_json) and sys.stdin.isatty() and sys.stdout.isatty():
            print_case(case)
            changes = {"class": failure_class, "root": root, "family": family}
            told = "".join(f", with {name} {value!r}" for name, value in changes.items() if value)
            click.confirm(f"\nConfirm it{told}?", abort=True)
        case = Case.model_validate_json(people.confirm_case(case.id, case.revision, correction))
    if as_json:
        print_json(case.model_dump(mode="json"))
    else:
        print_case(case, evidence=False)


@cases.command()
@_case_argument
@click.option("--undo", is_flag=True, help="Bring it back, as it was.")
@json_option
def retire(reference: str, undo: bool, as_json: bool) -> None:
    """Take a case out of every search. It is kept. CASE may be starter_all, for the whole starter set."""
    with connect() as people:
        changed = _parsed(people.retire_cases(_spelled(reference), undo=undo))
    if as_json:
        for case in changed:
            print_json(case.model_dump(mode="json"))
    elif changed:
        what = changed[0].id if len(changed) == 1 else f"{len(changed)} cases"
        click.echo(f"{'Brought back' if undo else 'Retired'} {what}.")
    else:
        click.echo(f"It was {'not' if undo else 'already'} retired.")


@cases.command()
@click.argument("words", metavar="[TEXT]...", nargs=-1)
@click.option("--like", metavar="CASE", help="In place of TEXT: find the failures that are like this one.")
@click.option(
    "--without-family",
    "families",
    metavar="NAME",
    multiple=True,
    help="Leave out its cases. May be repeated.",
)
@hits_option(default=5, most=MOST_HITS)
@json_option
def search(
    words: tuple[str, ...], like: str | None, families: tuple[str, ...], limit: int, as_json: bool
) -> None:
    """Search the confirmed cases and the starter set, by an error's text or your own words.

    Each hit has its rank and score at every stage. Exits 1 if nothing is similar.
    """
    text = redacted(click.format_filename(" ".join(words)), LONGEST_TEXT)
    if bool(text) == bool(like):
        raise click.UsageError("Give either TEXT or --like.")
    try:
        query = Query(text=text, without_families=families, starter=switched_on(), limit=limit)
    except ValidationError as error:
        raise invalid(error) from None
    with connect() as people:
        if like:
            case = _find(people, like)
            query = query.model_copy(
                update={"traits": case.traits, "itself": case.run and case.run.fingerprint}
            )
        found = search_ledger(people, query)
    for lack in found.lacking:
        click.echo(f"note: {lack}", err=True)
    if not found.cases:
        click.echo(f"No case{people.where} is similar.", err=True)
        raise click.exceptions.Exit(1)
    if as_json:
        for hit in found.cases:
            print_json(hit.model_dump(mode="json"))
    else:
        print_hits(found.cases)


@cases.command()
@click.argument("references", metavar="[CASE]...", nargs=-1)
@always_json_option
def export(references: tuple[str, ...]) -> None:
    """Print confirmed cases as agentguard.case.v1, one a line. With no CASE, all of them.

    The case of a run that is frozen as test data is never exported.
    """
    with connect() as people:
        exportable = _parsed(people.cases(EXPORTED, without_frozen=True))
        found = [_find(people, each) for each in references] or exportable
    ids = {case.id for case in exportable}
    for case in found:
        if case.state not in EXPORTED:
            raise ConflictError(f"{case.id} is {case.standing}, and only confirmed cases are exported")
        if case.id not in ids:
            raise ConflictError(f"{case.id} is of a run that is frozen as test data, and is never exported")
    for case in found:
        print_json(case.model_dump(mode="json"))
    if not found:
        click.echo(f"No case{people.where} is confirmed.", err=True)


@cases.command("import")
@click.argument("paths", metavar="FILE | -...", nargs=-1, required=True)
@json_option
def import_(paths: tuple[str, ...], as_json: bool) -> None:
    """Take in exported cases, all or none. One that is already here stays as it is.

    They are searched at once, and shown as imported by you, beside what the file says of who confirmed them.
    """
    bodies = [case.model_dump_json() for case in cases_in(paths)]
    if sum(len(body.encode()) + 4 for body in bodies) > MAX_IMPORT_BYTES:
        raise _too_large()
    with connect() as people:
        answer = people.import_cases(bodies)
    if as_json:
        print_json({"created": answer.created, "unchanged": answer.unchanged})
    else:
        click.echo(f"{answer.created:,} imported, {answer.unchanged:,} already here.")


def cases_in(paths: Iterable[str]) -> list[Case]:
    return read_cases(_bodies_in(paths))


def _bodies_in(paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    for path in paths:
        data, name = load_within(path, _LARGEST_FILE, _too_large()), click.format_filename(path)
        if sum(map(data.count, b"{[,")) > _MOST_VALUES:
            raise _too_large()
        parsed = parse(data, name)
        if parsed.error or parsed.warnings or not parsed.records:
            problem = (
                parsed.warnings[0].partition(", and w")[0]
                if parsed.warnings
                else "does not begin with a JSON object"
            )
            raise parsed.error or InvalidInputError(
                problem, place=name, fix="Write it again with `agentguard cases export`."
            )
        for line, value in parsed.records:
            for each in value if isinstance(value, list) else [value]:
                yield f"{name}: line {line + 1}", canonical(each)


def _check(kind: TypeAdapter[str], value: str, flag: str) -> None:
    """As the gateway will, but before the person is asked, and under the name that they typed."""
    try:
        kind.validate_python(value)
    except ValidationError as error:
        raise invalid(error, place=flag) from None


def _too_large() -> InvalidInputError:
    return InvalidInputError(
        f"One import takes {MAX_IMPORT_BYTES >> 20} MiB of cases", fix="Split the file by lines."
    )


def _find(people: BasePeople, reference: str) -> Case:
    return Case.model_validate_json(people.case(_spelled(reference)))


def _spelled(reference: str) -> str:
    return click.format_filename(reference).strip().lower().removeprefix("agentrun/")


def _parsed(bodies: Iterable[str]) -> list[Case]:
    return [Case.model_validate_json(body) for body in bodies]


def _row(case: Case) -> list[str]:
    run = (case.run.name or case.run.id) if case.run else "-"
    age = span(case.created) if case.created else "-"
    return [case.id, case.state, case.failure_class or "(abstained)", run, age, case.summary]
