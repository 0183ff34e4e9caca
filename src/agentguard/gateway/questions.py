"""Makes a person's question fit to keep: checked, redacted, and bound to what they may read."""

from collections.abc import Iterable
from contextlib import suppress

from pydantic import ValidationError

from agentguard.errors import InvalidInputError, NotPermittedError
from agentguard.gateway.callers import Person
from agentguard.gateway.core import Core
from agentguard.investigation.record import MAX_QUESTION, Node, Question
from agentguard.ledger.investigations import Investigations
from agentguard.ledger.scope import Scope
from agentguard.text import one_line
from agentguard.trace.validation import invalid

MAX_QUESTION_BYTES = 60_000  # with its inputs
_LONGEST_NAME = 1000


async def admitted(
    core: Core, person: Person, namespace: str, question_json: str
) -> tuple[Question, list[str] | None]:
    """Also gives the AgentRuns that its tools may read, or None for all of the namespace's."""
    question = _read(question_json)
    fields = question.model_dump(mode="json")
    fields = core.sealer.redact_whole(fields)
    fields["text"] = str(fields["text"]).strip()[:MAX_QUESTION]  # a marker may be longer than its secret
    if question.follows:
        fields["follows"] = (await Investigations(core.ledger.database).find(question.follows, namespace)).id
    if question.run.startswith("run_"):
        scope = Scope(namespace, (await person.scope("get", question.run)).name)
        fields["run"] = (await core.ledger.runs.find(question.run, scope))["id"]
    return Question.model_validate(fields), await _readable(person, question.run)


def breakpoints_of(names: Iterable[str]) -> tuple[Node, ...]:
    wanted = set(names)
    for name in sorted(wanted - set(Node)):
        raise InvalidInputError(
            f"The graph has no node {one_line(name, 40)}", fix=f"Its nodes are {', '.join(Node)}."
        )
    return tuple(node for node in Node if node in wanted)


def _read(question_json: str) -> Question:
    if len(question_json.encode()) > MAX_QUESTION_BYTES:
        raise InvalidInputError(
            f"The question and its inputs are over {MAX_QUESTION_BYTES:,} bytes",
            fix="Add long texts with `agentguard kb add`, and ask about them.",
        )
    try:
        question = Question.model_validate_json(question_json)
    except ValidationError as error:
        raise invalid(error, place="question") from None
    if not question.text.strip() or "\0" in question.text:
        raise InvalidInputError("should be plain text, and not empty", place="question")
    for name in ("skill", "run", "repository", "revision", "follows"):
        value: str = getattr(question, name)
        if len(value) > _LONGEST_NAME or not value.isprintable():
            raise InvalidInputError(f"should be one line of at most {_LONGEST_NAME} characters", place=name)
    return question


async def _readable(person: Person, run: str) -> list[str] | None:
    """The question's text may name a run too, which only the worker finds out."""
    with suppress(NotPermittedError):
        await person.scope("get")
        return None
    return [(await person.scope("get", run)).name] if run else []
