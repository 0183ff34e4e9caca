"""Makes an event fit to keep: secrets redacted, long text cut, and digests keyed."""

import hmac
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import getitem
from typing import Any, TypeVar

from pydantic import ValidationError

from agentguard.guard.secret_manifests import SECTIONS
from agentguard.guard.secrets import (
    could_be_secret,
    find_secrets,
    is_plain_name,
    may_hold_secret,
    names_a_secret,
)
from agentguard.trace.chain import canonical
from agentguard.trace.events import Arguments, BaseEvent, Decision
from agentguard.trace.limits import MAX_STORED_TEXT

E = TypeVar("E", bound=BaseEvent)

MAX_SEARCHES = 10_000  # in one event: texts that might hold a secret, and the matches in them
# Our own words, and the paths that scopes are matched against, must stay as they are.
_EXACT = frozenset(
    {"kind", "scope", "detector", "outcome", "would", "capture", "time", "tree", "traceparent"}
    | {"workspace", "writable", "home", "guard_home", "dirty_files"}
)
_IDS = frozenset({"id", "parent", "call_id"})
# These are matched against each other, so one marker for all would make two of them one.
_NAMES = (
    _IDS
    | {"request_id", "evidence", "overlapping", "plan", "case", "calls", "passing", "failing", "latest"}
    | {"digest", "origin", "pod", "investigation", "request", "labels", "tags", "rule", "policy_revision"}
)
_FREE_FORM = frozenset({"arguments", "rewrite", "fields", "tools"})
_MARKER = "[REDACTED:secret]"
_WORD = re.compile(r"[^\s;|&<>`]+")
# What a shell expands, drops or splits at. An effect holds the pieces in between.
_SHELL_SYNTAX = re.compile(r"""\$\w+|/[./]+|[\s"'`$\\{},;|&<>()]""")
_SHORTEST_PIECE = 4
_MOST_KNOWN = 128
_TELLING_LENGTH = 12  # a shorter part of a secret, such as KEY, is also an ordinary word


def shows_marks(text: str) -> bool:
    return "[REDACTED:" in text or "[CUT: " in text


def holds_secret(arguments: Arguments) -> bool:
    return UNKEYED.redact_whole(arguments) != arguments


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
        if len(secrets) > _MOST_KNOWN:  # too many to look for in every argument
            effects = tuple(replace(effect, args=()) for effect in decision.effects)
            decision = decision.model_copy(update={"effects": effects})
            said = canonical(decision.model_dump(mode="json", exclude={"rewrite"}))
            secrets = {word: marker for word, marker in secrets.items() if canonical(word)[1:-1] in said}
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

    def name(self, text: str) -> str:
        """An id or a label. One that holds a secret gets a marker of its own, the same each time."""
        if is_plain_name(text) or self.redact_text(text) == text:
            return text
        return f"[REDACTED:name-{self.digest(text)[:20]}]"

    def renamed(self, event: E) -> E:
        """With the ids under which it is kept."""
        ids = {field: value for field in _IDS if (value := getattr(event, field, None))}
        kept = {field: self.name(value) for field, value in ids.items()}
        return event if kept == ids else event.model_copy(update=kept)

    @cached_property
    def _keyed(self) -> hmac.HMAC:
        return hmac.new(self.key, digestmod="sha256")


UNKEYED = Sealer(b"")
"""For redaction alone, and for digests that are not kept."""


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
        if name in _EXACT:
            return value
        if name in _NAMES:
            return self._over_names(value)
        if name in _FREE_FORM:
            return self.over(value)
        if isinstance(value, dict):
            return {name: self._over_fields(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self._over_fields(item) for item in value]
        return self._text(value) if isinstance(value, str) else value

    def _over_names(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._over_names(key): self._over_names(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._over_names(item) for item in value]
        if isinstance(value, str) and (name := self.sealer.name(value)) != value:
            self.found[value] = name
            return name
        return value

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
            self._note(str(value), _MARKER)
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

    def _note(self, secret: str, marker: str) -> None:
        pieces = _SHELL_SYNTAX.split(secret, maxsplit=_MOST_KNOWN)
        telling = (piece for piece in pieces if len(piece) >= _SHORTEST_PIECE)
        self.found |= dict.fromkeys({secret, secret.replace("\\", ""), *telling} - {""}, marker)

    def _cut_marker(self, text: str) -> str:
        return f"[CUT: {len(text)} characters in all, hmac-sha256 {self.sealer.digest(text)}]"

    def _redact(self, text: str) -> str:
        if not self.known:
            return self._search(text)
        # A short piece comes last: it may be a word, such as PRIVATE, by which another secret is known.
        return self._without_known(self._search(self._without_known(text, telling=True)), telling=False)

    def _without_known(self, text: str, *, telling: bool) -> str:
        for secret, marker in self.known.items():  # as in the call, or a replay would find another rewrite
            if (len(secret) >= _TELLING_LENGTH) is telling:
                text = text.replace(secret, marker)
        return text

    def _search(self, text: str) -> str:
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
            self._note(secret, marker)
            # Word by word: a command dressed up as a password must still look like a command.
            hidden = marker if kind == "private-key" else _WORD.sub(marker, secret)
            pieces += [data[position:start], hidden.encode()]
            position = end
        return b"".join([*pieces, data[position:]]).decode(errors="replace")
