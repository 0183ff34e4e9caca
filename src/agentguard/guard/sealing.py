"""Makes an event fit to keep: secrets redacted, long text cut, and digests keyed."""

import hmac
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import getitem
from typing import Any, TypeVar

from pydantic import ValidationError

from agentguard.guard.secret_manifests import SECTIONS
from agentguard.guard.secrets import could_be_secret, find_secrets, may_hold_secret, names_a_secret
from agentguard.trace.chain import canonical
from agentguard.trace.events import Arguments, BaseEvent, Decision
from agentguard.trace.limits import MAX_STORED_TEXT

E = TypeVar("E", bound=BaseEvent)

MAX_SEARCHES = 10_000  # in one event: texts that might hold a secret, and the matches in them
# What ids, selectors and scopes are matched against must stay as it is.
_STRUCTURAL = frozenset(
    {"id", "parent", "call_id", "request_id", "digest", "evidence", "origin", "pod", "time", "request"}
    | {"kind", "scope", "tags", "rule", "detector", "outcome", "would", "capture", "policy_revision"}
    | {"workspace", "writable", "home", "guard_home", "dirty_files", "labels", "tree", "overlapping"}
    | {"traceparent", "investigation"}
)
_FREE_FORM = frozenset({"arguments", "rewrite", "fields"})
_MARKER = "[REDACTED:secret]"
_WORD = re.compile(r"[^\s;|&<>`]+")
_MOST_KNOWN = 128
_TELLING_LENGTH = 12  # a shorter part of a secret, such as KEY, is also an ordinary word


def shows_marks(text: str) -> bool:
    return "[REDACTED:" in text or "[CUT: " in text


@dataclass(frozen=True)
class Sealer:
    key: bytes = field(repr=False)

    def digest(self, value: object) -> str:
        digest = self._keyed.copy()
        digest.update(canonical(value).encode())
        return digest.hexdigest()

    def seal(self, event: E) -> E:
        return self.seal_telling(event)[0]

    def seal_telling(self, event: E) -> tuple[E, Mapping[str, str]]:
        """Also gives the secrets that were taken out, each with its marker."""
        data = event.__pydantic_serializer__.to_json(event, exclude_defaults=True)
        if len(data) <= MAX_STORED_TEXT and not may_hold_secret(data):
            return event, {}
        sealing = _Pass(self)
        return sealing.over_event(event), sealing.found

    def seal_decision(self, decision: Decision, secrets: Mapping[str, str], *, stored: object) -> Decision:
        """Its effects repeat the call's words, out of the context that showed them to be secret.

        A word that is `stored` anyway is left alone: `JWT_SECRET=test npm test` must still run the check.
        """
        if not secrets:
            return self.seal(decision)
        longest = sorted(secrets, key=lambda secret: (-len(secret), secret))[:_MOST_KNOWN]
        visible = canonical(stored)
        known = [word for word in longest if len(word) >= _TELLING_LENGTH or word not in visible]
        return _Pass(self, known={word: secrets[word] for word in known}).over_event(decision)

    def redact_whole(self, arguments: Arguments) -> Arguments:
        """For the person who approves: no text is cut for its length."""
        redacted: Arguments = _Pass(self, cut=False).over(arguments)
        return redacted

    def redact_text(self, text: str) -> str:
        return str(_Pass(self, cut=False).over(text))

    @cached_property
    def _keyed(self) -> hmac.HMAC:
        return hmac.new(self.key, digestmod="sha256")


@dataclass
class _Pass:
    sealer: Sealer
    cut: bool = True
    known: Mapping[str, str] = field(default_factory=dict)
    found: dict[str, str] = field(default_factory=dict)
    searches_left: int = MAX_SEARCHES

    def over_event(self, event: E) -> E:
        fields = event.model_dump(mode="json", exclude_defaults=True)
        sealed = self._over_fields(fields)
        if sealed == fields:
            return event
        try:
            return event.model_validate(sealed)
        except ValidationError as error:  # markers can be longer than what they replace
            for detail in error.errors():
                *path, last = detail["loc"]
                reduce(getitem, path, sealed)[last] = detail["input"][: detail["ctx"]["max_length"] - 1] + "…"
            return event.model_validate(sealed)

    def _over_fields(self, value: Any, name: str = "") -> Any:
        if name in _STRUCTURAL:
            return value
        if name in _FREE_FORM:
            return self.over(value)
        if isinstance(value, dict):
            return {name: self._over_fields(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self._over_fields(item) for item in value]
        return self._text(value) if isinstance(value, str) else value

    def over(self, value: Any, name: str = "") -> Any:
        """Any JSON. `name` is the key, or the flag before it, that says what a value is."""
        if isinstance(value, dict):
            if value.get("kind") == "Secret":
                value = value | {key: self._all_hidden(value[key]) for key in SECTIONS if key in value}
            label = value.get("name") or value.get("key")  # Kubernetes' {"name": "DB_PASSWORD", "value": ...}
            return {
                self._text(key): self.over(item, label if key == "value" and isinstance(label, str) else key)
                for key, item in value.items()
            }
        if isinstance(value, list):
            flags = [item if isinstance(item, str) and item.startswith("-") else name for item in value]
            return [self.over(item, flag) for item, flag in zip(value, [name, *flags], strict=False)]
        if isinstance(value, str | int) and name and names_a_secret(name) and could_be_secret(str(value)):
            self.found[str(value)] = _MARKER
            return _MARKER
        return self._text(value) if isinstance(value, str) else value

    def _all_hidden(self, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return {key: self.over(item, "secret") for key, item in values.items()}

    def _text(self, text: str) -> str:
        if not self.cut or len(text) <= MAX_STORED_TEXT:
            return self._redact(text)
        # Redact well past each cut, so that no secret is split and half of it kept.
        half, window = MAX_STORED_TEXT // 2, MAX_STORED_TEXT * 2
        head, tail = self._redact(text[:window])[:half], self._redact(text[-window:])[-half:]
        return f"{head}\n{self._cut_marker(text)}\n{tail}"

    def _cut_marker(self, text: str) -> str:
        return f"[CUT: {len(text)} characters in all, hmac-sha256 {self.sealer.digest(text)}]"

    def _redact(self, text: str) -> str:
        for secret, marker in self.known.items():  # as in the call, or a replay would find another rewrite
            text = text.replace(secret, marker)
        data = text.encode(errors="backslashreplace")
        if not may_hold_secret(data):
            return text
        spans = find_secrets(data, at_most=self.searches_left) if self.searches_left > 0 else None
        if spans is None:
            self.searches_left = 0
            return "[CUT: too much to search for secrets]"
        self.searches_left -= 1 + len(spans)
        pieces, position = [], 0
        for start, end, kind in spans:
            secret, marker = data[start:end].decode(errors="replace"), f"[REDACTED:{kind}]"
            parts = (word for word in secret.split() if len(word) >= _TELLING_LENGTH)
            self.found |= dict.fromkeys({secret, secret.replace("\\", ""), *parts} - {""}, marker)
            # Word by word: a command dressed up as a password must still look like a command.
            hidden = marker if kind == "private-key" else _WORD.sub(marker, secret)
            pieces += [data[position:start], hidden.encode()]
            position = end
        return b"".join([*pieces, data[position:]]).decode(errors="replace")
