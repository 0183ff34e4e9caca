"""Makes an event fit to keep: secrets redacted, long text cut, and digests keyed."""

import hmac
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from agentguard.guard.secrets import could_be_secret, find_secrets, may_hold_secret, names_a_secret
from agentguard.trace.chain import canonical
from agentguard.trace.events import AgentEvent, Arguments, BaseEvent, Decision, ToolCall
from agentguard.trace.limits import MAX_STORED_TEXT
from agentguard.trace.terms import LONGEST_LINE

E = TypeVar("E", bound=BaseEvent)

# Ids and keywords must stay as they are, or a result would not find its call.
_STRUCTURAL = frozenset(
    {
        "id",
        "parent",
        "call_id",
        "request_id",
        "digest",
        "evidence",
        "rule",
        "rules",
        "uid",
        "workspace",
        "kind",
    }
)
_FREE_FORM = frozenset({"arguments", "rewrite"})
_WORD = re.compile(r"[^\s;|&<>`]+")
_MOST_KNOWN = 128
_TELLING_LENGTH = 12  # a shorter part of a secret, such as KEY, is also an ordinary word


@dataclass(frozen=True)
class Sealer:
    key: bytes = field(repr=False)

    def digest(self, value: object) -> str:
        digest = self._keyed.copy()
        digest.update(canonical(value).encode())
        return digest.hexdigest()

    @cached_property
    def _keyed(self) -> hmac.HMAC:
        return hmac.new(self.key, digestmod="sha256")

    def seal(self, event: E) -> E:
        return _Pass(self).over_event(event) if _needs_a_look(event) else event

    def seal_decision(self, decision: Decision, *, answering: AgentEvent) -> Decision:
        """Its effects repeat the call's words out of the context that showed them to be secret."""
        if not (isinstance(answering, ToolCall) and _needs_a_look(answering)):
            return self.seal(decision)
        reading = _Pass(self)
        reading.over(answering.arguments)
        known = sorted(reading.found, key=lambda secret: (-len(secret), secret))[:_MOST_KNOWN]
        return _Pass(self, known=known).over_event(decision)

    def redact_whole(self, arguments: Arguments) -> Arguments:
        """For the person who approves: nothing is cut."""
        redacted: Arguments = _Pass(self, cut=False).over(arguments)
        return redacted

    def redact_text(self, text: str) -> str:
        return str(_Pass(self, cut=False).over(text))

    @staticmethod
    def shows_marks(arguments: Arguments) -> bool:
        text = canonical(arguments)
        return "[REDACTED:" in text or "[CUT: " in text


def _needs_a_look(event: BaseEvent) -> bool:
    data = event.__pydantic_serializer__.to_json(event, exclude_defaults=True)
    return len(data) > MAX_STORED_TEXT or may_hold_secret(data)


@dataclass
class _Pass:
    sealer: Sealer
    cut: bool = True
    known: Collection[str] = ()
    found: set[str] = field(default_factory=set)

    def over_event(self, event: E) -> E:
        fields = event.model_dump(mode="json", exclude_defaults=True)
        sealed = self._over_fields(fields)
        return event if sealed == fields else event.model_validate(sealed)

    def _over_fields(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {
                name: item
                if name in _STRUCTURAL
                else (self.over if name in _FREE_FORM else self._over_fields)(item)
                for name, item in value.items()
            }
        if isinstance(value, list):
            return [self._over_fields(item) for item in value]
        if not isinstance(value, str):
            return value
        # Markers can be longer than what they replace, and a field that fitted must still fit.
        return self._text(value)[:LONGEST_LINE] if len(value) <= LONGEST_LINE else self._text(value)

    def over(self, value: Any, name: str = "") -> Any:
        """Any JSON. `name` is the key, or the flag before it, that says what a value is."""
        if isinstance(value, dict):
            label = value.get("name") or value.get("key")  # Kubernetes' {"name": "DB_PASSWORD", "value": ...}
            return {
                self._text(key): self.over(item, label if key == "value" and isinstance(label, str) else key)
                for key, item in value.items()
            }
        if isinstance(value, list):
            flags = [item if isinstance(item, str) and item.startswith("-") else name for item in value]
            return [self.over(item, flag) for item, flag in zip(value, [name, *flags], strict=False)]
        if isinstance(value, str | int) and name and names_a_secret(name) and could_be_secret(str(value)):
            self.found.add(str(value))
            return "[REDACTED:secret]"
        return self._text(value) if isinstance(value, str) else value

    def _text(self, text: str) -> str:
        if not self.cut or len(text) <= MAX_STORED_TEXT:
            return self._redact(text)
        # Redact well past each cut, so that no secret is split and half of it kept.
        half, window = MAX_STORED_TEXT // 2, MAX_STORED_TEXT * 2
        head, tail = self._redact(text[:window])[:half], self._redact(text[-window:])[-half:]
        return f"{head}\n[CUT: {len(text)} characters in all, hmac-sha256 {self.sealer.digest(text)}]\n{tail}"

    def _redact(self, text: str) -> str:
        for secret in self.known:
            text = text.replace(secret, "[REDACTED:secret]")
        data = text.encode(errors="backslashreplace")
        pieces, position = [], 0
        for start, end, kind in find_secrets(data):
            secret, marker = data[start:end].decode(errors="replace"), f"[REDACTED:{kind}]"
            self.found |= {secret, *(word for word in secret.split() if len(word) >= _TELLING_LENGTH)}
            # Word by word: a command dressed up as a password must still look like a command.
            hidden = marker if kind == "private-key" else _WORD.sub(marker, secret)
            pieces += [data[position:start], hidden.encode()]
            position = end
        return b"".join([*pieces, data[position:]]).decode(errors="replace") if pieces else text
