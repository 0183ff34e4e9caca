"""What a judge outside a run knows of it: hidden tests, a benchmark's grader, or a person."""

import io
import os
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from agentguard.errors import InvalidInputError
from agentguard.evaluation.sets import Provenance
from agentguard.evaluation.sets.problems import Problems
from agentguard.trace.recording import Recording
from agentguard.trace.validation import invalid
from agentguard.wire import parse_object

MAX_OUTCOMES_BYTES = 64 * 2**20
_FORM = 'Write an object a line: {"run": "FILE or ID", "succeeded": true}.'
_RUN_ID = re.compile(r"run_[0-9a-f]{20}")

_Key = tuple[str, str]  # a run's id or a file's real path, and the run's name in that file


def _word(value: object) -> object:
    return value.strip().lower() or None if isinstance(value, str) else value


class Judged(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True)

    run: str = Field(min_length=1, validation_alias=AliasChoices("run", "file"))
    succeeded: Annotated[bool | None, BeforeValidator(_word)] = Field(
        default=None, validation_alias=AliasChoices("succeeded", "resolved")
    )
    task: Annotated[str, AfterValidator(lambda text: " ".join(text.split()))] | None = None
    """The same for tries at one task, however their prompts are worded."""
    provenance: Annotated[Provenance | None, BeforeValidator(_word)] = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.model_fields_set == {"run"}:
            raise ValueError("says nothing of the run. Add `succeeded`, `task` or `provenance`")
        return self


class Outcomes:
    def __init__(self) -> None:
        self._rows: dict[_Key, tuple[str, Judged]] = {}
        self._used: set[_Key] = set()

    @classmethod
    def read(cls, path: Path) -> "Outcomes":
        with path.open("rb") as file:
            data = file.read(MAX_OUTCOMES_BYTES + 1)
        if len(data) > MAX_OUTCOMES_BYTES:
            raise InvalidInputError(
                f"is over {MAX_OUTCOMES_BYTES >> 20} MiB", place=str(path), fix="Split it."
            )
        if b"\0" in data:
            raise InvalidInputError("is not UTF-8 text", place=str(path), fix="Save it as UTF-8.")
        outcomes, problems = cls(), Problems()
        for number, line in enumerate(io.TextIOWrapper(io.BytesIO(data), "utf-8", "replace"), 1):
            if text := line.removeprefix("\ufeff").strip():
                with problems.noting():
                    outcomes._add(text, f"{path}: line {number}", path.parent)
        if not (outcomes._rows or problems.errors):
            raise InvalidInputError("holds no outcome", place=str(path), fix=_FORM)
        problems.refuse("Nothing was written")
        return outcomes

    def of(self, recording: Recording) -> Judged | None:
        if not self._rows:
            return None
        source = recording.source if recording.format == "ledger" else os.path.realpath(recording.source)
        keys = [key for key in ((source, recording.name), (source, "")) if key in self._rows]
        self._used.update(keys)
        return self._rows[keys[0]][1] if keys else None

    def unused(self) -> list[str]:
        """The places of the lines whose run was never asked about."""
        return [place for key, (place, _) in self._rows.items() if key not in self._used]

    def _add(self, text: str, place: str, folder: Path) -> None:
        fields = {name.strip().lower(): value for name, value in parse_object(text, place, fix=_FORM).items()}
        if (close := get_close_matches("succeeded", fields, 1, 0.6)) and not fields.keys() & {
            "succeeded",
            "resolved",
        }:
            raise InvalidInputError(f"has the field `{close[0]}`", place=place, fix="Did you mean succeeded?")
        try:
            judged = Judged.model_validate(fields)
        except ValidationError as error:
            raise invalid(error, place=place) from None
        first, known = self._rows.setdefault(_key(judged.run, folder, place), (place, judged))
        if known.model_dump(exclude={"run"}) != judged.model_dump(exclude={"run"}):
            raise InvalidInputError(f"contradicts {first}", place=place, fix="Remove one of them.")


def _key(run: str, folder: Path, place: str) -> _Key:
    file, _, name = run.rpartition("#")
    for path, part in ((run, ""), (file, name)):
        for found in filter(os.path.isfile, (folder / path, folder / path.replace("\\", "/"))):
            return os.path.realpath(found), part
    if _RUN_ID.fullmatch(run.lower()):
        return run.lower(), ""
    raise InvalidInputError(
        f"{run[:200]} is neither a file nor a run's whole id",
        place=place,
        fix="A file's path starts from the folder of the outcomes file.",
    )
