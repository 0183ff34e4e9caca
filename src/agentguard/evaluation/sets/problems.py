"""Everything that is wrong, told at once: nobody should mend a thousand labels one refusal at a time."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from agentguard.diagnosis.excerpts import redacted
from agentguard.errors import InvalidInputError, NotFoundError, UnavailableError

MOST_PROBLEMS = 10_000
_LINE = re.compile(r": line (\d+)")


class ProblemsError(InvalidInputError):
    def __init__(self, outcome: str, errors: list[InvalidInputError]) -> None:
        self.errors = errors
        count = "1 problem" if len(errors) == 1 else f"{len(errors):,} problems"
        super().__init__("\n  ".join([f"{outcome}. {count}:", *(redacted(str(e), 2000) for e in errors)]))

    @property
    def reported(self) -> list[dict[str, str]]:
        """For a script."""
        parts = ("place", "problem", "fix")
        return [{part: redacted(getattr(each, part), 2000) for part in parts} for each in self.errors]


class Problems:
    def __init__(self) -> None:
        self.errors: list[InvalidInputError] = []
        self.warnings: list[str] = []

    def add(self, problem: str, *, place: str, fix: str = "") -> None:
        if len(self.errors) == MOST_PROBLEMS:  # it is some other file, and may have millions
            self.refuse("Checking stopped early")
        self.errors.append(InvalidInputError(problem, place=place, fix=fix))

    def warn(self, warning: str, *, place: str) -> None:
        self.warnings.append(redacted(f"{place}: {warning}", 2000))

    @contextmanager
    def noting(self, place: str = "") -> Iterator[None]:
        """`place` goes before the error's own."""
        try:
            yield
        except (InvalidInputError, NotFoundError) as error:
            self.add(error.problem, place=": ".join(filter(None, [place, error.place])), fix=error.fix)
        except UnavailableError as error:  # every other run of the ledger would only repeat it
            raise UnavailableError(error.problem, place=place, fix=error.fix) from None

    def refuse(self, outcome: str) -> None:
        if self.errors:
            raise ProblemsError(outcome, sorted(self.errors, key=_line_of))


def _line_of(error: InvalidInputError) -> int:
    found = _LINE.search(error.place)
    return int(found[1]) if found else 0
