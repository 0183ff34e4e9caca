"""Takes a run's secrets out of all that is written of it."""

import math
from collections.abc import Iterable

from pydantic import JsonValue

from agentguard.guard.sealing import UNKEYED
from agentguard.trace.events import Arguments, Event

_TELLING_LENGTH = 12  # a shorter secret may also be an ordinary word
_MOST_KNOWN = 128


class Redactor:
    """A model remembers what it is trained on, so a secret found in one event goes from all the others."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        found = {secret: mark for each in events for secret, mark in UNKEYED.seal_telling(each)[1].items()}
        telling = (each for each in found if len(each) >= _TELLING_LENGTH and "[REDACTED:" not in each)
        longest = sorted(telling, key=lambda secret: (-len(secret), secret))[:_MOST_KNOWN]
        self._known = {secret: found[secret] for secret in longest}

    def text(self, text: str) -> str:
        return self._without_known(UNKEYED.redact_text(text))

    def fields(self, fields: Arguments) -> Arguments:
        return self._over_fields(UNKEYED.redact_whole(fields))

    def _over_fields(self, fields: Arguments) -> Arguments:
        return {self._without_known(name): self._over(value) for name, value in fields.items()}

    def _over(self, value: JsonValue) -> JsonValue:
        match value:
            case dict():
                return self._over_fields(value)
            case list():
                return [self._over(item) for item in value]
            case str():
                return self._without_known(value)
            case int() | float() if not (math.isfinite(value) and abs(value) < 2**63):
                return str(value)  # one such number would keep `datasets` from reading the whole file
        return value

    def _without_known(self, text: str) -> str:
        for secret, mark in self._known.items():
            text = text.replace(secret, mark)
        return text.encode(errors="replace").decode()  # half an emoji has no UTF-8
