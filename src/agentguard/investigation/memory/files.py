"""What people import: a JSON object a line, written by hand or by `memory list --json`."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from functools import lru_cache
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from agentguard.errors import InvalidInputError
from agentguard.investigation.memory.record import (
    MOST_PRINTS,
    OWN_WORDS,
    SCHEMA,
    Kind,
    Memory,
    Origin,
    kept,
    memory_id,
)
from agentguard.text import one_line
from agentguard.trace.validation import invalid
from agentguard.wire import parse_object

MAX_IMPORT_BYTES = 8 * 2**20
MAX_IMPORTED_AT_ONCE = 10_000
LONGEST_TEXT = 8000
FORM = 'Write an object a line: {"source_id": "wiki-12", "kind": "semantic", "text": "..."}.'
_INVESTIGATION = re.compile(r"inv_[0-9a-f]{20}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def _word(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _source_id(name: str) -> str:
    if not name.isprintable() or kept(name) != name:  # redacted, two ids could become one
        raise ValueError("holds a secret, or a character that cannot be shown. Use another")
    return name


def _text(text: str) -> str:
    if len(redacted := kept(text.replace("\r\n", "\n")).strip()) not in range(1, LONGEST_TEXT + 1):
        raise ValueError(f"should have 1 to {LONGEST_TEXT:,} characters, once its secrets are replaced")
    return redacted


def _iso(value: object) -> object:
    """A bare number could be a year, a day or seconds."""
    if not (isinstance(value, str) and _DATE.match(value.strip())):
        raise ValueError("should be written as 2026-03-31 or 2026-03-31T14:00:00Z")
    return value.strip()


def _past(moment: datetime) -> datetime:
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    if not datetime(1970, 1, 1, tzinfo=UTC) <= moment <= datetime.now(UTC) + timedelta(days=1):
        raise ValueError("should be between 1970 and today")
    return moment


class Given(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True)

    version: Literal["agentguard.memory.v1"] = Field(default=SCHEMA, alias="schema")
    source_id: Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_source_id)]
    kind: Annotated[Kind, BeforeValidator(_word)] = Kind.SEMANTIC
    text: Annotated[str, Field(min_length=1, max_length=LONGEST_TEXT), AfterValidator(_text)]
    task: Annotated[str, BeforeValidator(_word), Field(max_length=63), AfterValidator(kept)] = ""
    importance: float = Field(default=0.5, ge=0, le=1)
    created: Annotated[datetime, BeforeValidator(_iso), AfterValidator(_past)] | None = None
    origin: Annotated[Origin, BeforeValidator(_word)] = "person"
    fingerprints: tuple[Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")], ...] = Field(
        (), max_length=MOST_PRINTS
    )

    @model_validator(mode="after")
    def _may_be_imported(self) -> Self:
        if self.kind is Kind.WORKING and not self.is_own_answer:
            raise ValueError("is `working`, which only an investigation writes. Give it another kind")
        return self

    @property
    def is_own_answer(self) -> bool:
        """Any one sign will do, since a file's fields are easily dropped or changed on the way."""
        marked = OWN_WORDS.casefold() in " ".join(self.text.casefold().split())
        return self.origin == "investigation" or marked or bool(_INVESTIGATION.search(self.source_id))

    def changes(self, before: Memory) -> bool:
        if not before.imported_by:
            return False
        return self.as_memory(by=before.imported_by, now=before.created, before=before) != before

    def as_memory(self, *, by: str, now: datetime, before: Memory | None) -> Memory:
        """No check here verified another ledger's recovery, so that rests on the word of its importer."""
        own = self.is_own_answer or bool(before and not before.is_evidence)
        fingerprints = sorted({*self.fingerprints, *(before.fingerprints if before else ())})
        return Memory(
            id=memory_id(self.source_id),
            source_id=self.source_id,
            kind=self.kind,
            origin="investigation" if own else "person",
            text=self.text,
            task=self.task,
            importance=self.importance,
            created=self.created or now,
            imported_by=by,
            fingerprints=tuple(fingerprints[:MOST_PRINTS]),
        )


def lines_of(data: bytes, name: str) -> Iterator[tuple[str, str]]:
    """Each comes after its place, for errors."""
    if len(data) > MAX_IMPORT_BYTES:
        raise too_large(name)
    for number, line in enumerate(data.splitlines(), 1):
        place = f"{name}: line {number}"
        try:
            text = line.decode("utf-8-sig").strip()
        except UnicodeDecodeError:
            raise InvalidInputError("is not UTF-8", place=place, fix="Save the file as UTF-8.") from None
        if text:
            yield place, text


def read_memories(lines: Iterable[tuple[str, str]]) -> list[Given]:
    """Redacted. A line that repeats another counts once."""
    found: dict[str, tuple[str, Given]] = {}
    for place, line in lines:
        given = _given(line, place)
        first, known = found.setdefault(given.source_id, (place, given))
        if known != given:
            raise InvalidInputError(
                f"has the source id of {first}, and says something else", place=place, fix="Keep one."
            )
        if len(found) > MAX_IMPORTED_AT_ONCE:
            raise too_large(place)
    return [given for _, given in found.values()]


def too_large(place: str) -> InvalidInputError:
    return InvalidInputError(
        f"is past what one import takes, {MAX_IMPORTED_AT_ONCE:,} memories in {MAX_IMPORT_BYTES >> 20} MiB",
        place=place,
        fix="Split the file by lines.",
    )


def _given(line: str, place: str) -> Given:
    written = parse_object(line, place, fix=FORM)
    fields: dict[str, Any] = {
        _field(name, place): value for name, value in written.items() if value not in (None, "")
    }
    if "id" in fields:
        fields.setdefault("source_id", fields["id"])
    try:
        return Given.model_validate(fields)
    except ValidationError as error:
        raise invalid(error, place=place) from None


def _field(name: str, place: str) -> str:
    """Other tools' fields are passed over. One that is nearly ours would be a silent loss."""
    plain = re.sub(r"[\s-]+", "_", name.strip().lower())
    if plain not in Memory.model_fields and (meant := _nearest(plain[:100])):
        raise InvalidInputError(
            f"has the field `{one_line(name, 100)}`", place=place, fix=f"Name it `{meant}`, or remove it."
        )
    return plain


@lru_cache(maxsize=256)
def _nearest(name: str) -> str:
    return "".join(get_close_matches(name, Given.model_fields, 1, 0.8))
