"""What a person looks for among runs, as SQL."""

import json
import re
from dataclasses import dataclass
from typing import Any, Final, LiteralString

from agentguard.errors import InvalidInputError
from agentguard.ledger.sessions import SUMMARY

LONGEST_SEARCH = 200

# A diagnosis says nothing of a run that has gone on. Its body is not parsed: jsonb refuses some escapes.
DIAGNOSED: Final = f"""LEFT JOIN (
    SELECT run_id, verdict, substring(body FROM '"failure_class": (?:null|"(\\w+)")') AS failure_class
    FROM diagnoses
) AS diagnosed ON run_id = runs.id AND {SUMMARY} ->> 'phase' <> 'running'"""

_HAVING: dict[str, LiteralString] = {
    "denied": f"{SUMMARY} -> 'denied' <> '0'",
    "held": f"{SUMMARY} -> 'held' <> '0'",
    "drift": f"{SUMMARY} -> 'drift' <> '{{}}'",
}
# The summary's texts are left as JSON spells them, which is how the patterns are spelled too.
_SEARCHED: Final = r"""lower(concat_ws(' ', id, name, pod, failure_class, array_to_string(ARRAY(
    SELECT found[1]
    FROM regexp_matches(summary, '"(?:adapter|goal|workspace)": "((?:[^"\\]|\\.)*)"', 'g') AS found
), ' ')) COLLATE "C")"""
_HAS_EACH_WORD: Final = f"""(SELECT count(DISTINCT word)
    FROM unnest(%(words)s::integer[], %(patterns)s::text[]) AS sought (word, pattern)
    WHERE {_SEARCHED} LIKE pattern) = %(word_count)s"""


@dataclass(frozen=True, slots=True)
class RunFilter:
    """An empty field means any."""

    text: str = ""
    phase: str = ""
    capture: str = ""
    verdict: str = ""
    having: str = ""

    def __post_init__(self) -> None:
        _check_length(self.text)
        if self.having and self.having not in _HAVING:
            raise InvalidInputError(f"should be one of {', '.join(_HAVING)}", place="having")

    @property
    def condition(self) -> LiteralString:
        """On `runs`, joined with `DIAGNOSED`."""
        conditions: list[tuple[str, LiteralString]] = [
            (self.phase, f"{SUMMARY} ->> 'phase' = %(phase)s"),
            (self.capture, f"{SUMMARY} ->> 'capture' = %(capture)s"),
            (self.verdict, "verdict = %(verdict)s"),
            (self.having, _HAVING.get(self.having, "")),
            (self.text.strip(), _HAS_EACH_WORD),
        ]
        return " AND ".join(condition for given, condition in conditions if given) or "true"

    @property
    def parameters(self) -> dict[str, Any]:
        words = self.text.split()
        sought = [(place, pattern) for place, word in enumerate(words) for pattern in patterns_for(word)]
        exact = {"phase": self.phase, "capture": self.capture, "verdict": self.verdict}
        return {name: json.dumps(value)[1:-1] for name, value in exact.items()} | {
            "words": [place for place, _ in sought],
            "patterns": [pattern for _, pattern in sought],
            "word_count": len(words),
        }


def patterns_for(text: str) -> list[str]:
    """For LIKE, on JSON in lower-case ASCII. Other letters are escapes there, so each usual case is tried."""
    _check_length(text)
    spellings = {json.dumps(each)[1:-1].lower() for each in (text, text.lower(), text.upper(), text.title())}
    return ["%" + re.sub(r"[%_\\]", r"\\\g<0>", each) + "%" for each in spellings]


def _check_length(text: str) -> None:
    if len(text) > LONGEST_SEARCH:
        raise InvalidInputError(f"is over {LONGEST_SEARCH} characters", place="text", fix="Search for less.")


ANY_RUN = RunFilter()
