"""Made-up secrets, each for one field, and a search that names the field whose secret it finds."""

import base64
import re
from contextlib import suppress
from hashlib import sha256
from itertools import cycle

TOKENS = ("ghp_@", "sk-ant-api03-@", "xoxb-@", "glpat-@", "sk_live_@", "npm_@", "AIza@", "eyJhbGciOiJ.@.c2ln")
PHRASES = (
    "AKIA@",
    "DB_PASSWORD=@",
    "postgresql://app:@@db/shop",
    "Authorization: Bearer @",
    "--api-key @",
    '{"client_secret": "@"}',
    "password: $A/@",
    "-----BEGIN PRIVATE KEY-----\n@\n-----END PRIVATE KEY-----",
)
CONTROL = "zqcontrol2"
"""It looks like no secret, so it is kept wherever text is. A search that misses it would miss a leak."""

_MARK = re.compile(rb"(?=(zq[a-z2-7]{8}))")
_HEX, _BASE64 = re.compile(rb"[0-9a-fA-F]{20,}"), re.compile(rb"[A-Za-z0-9+/_-]{16,}")


class Planter:
    def __init__(self):
        self.fields, self._tokens = {}, cycle(TOKENS)

    def secret(self, field, kind):
        """Both ends are marked, so that a secret that was cut in two is found too."""
        letters = base64.b32encode(sha256(b"%d" % len(self.fields)).digest()).decode()
        first, last = f"ZQ{letters[:8]}", f"ZQ{letters[8:16]}"
        self.fields |= dict.fromkeys([first.lower(), last.lower()], f"{field} as {kind}")
        body = first + letters[16:22] if "AKIA" in kind else first + letters[16:32] + last
        return kind.replace("@", body, 1)

    def word(self, field):
        return self.secret(field, next(self._tokens))

    def text(self, field):
        return " \n".join([CONTROL, self.word(field), *(self.secret(field, kind) for kind in PHRASES), ""])

    def filled(self, model, **given):
        """The model's JSON, with secrets in each text and each free key. `given` may name inner fields."""
        schema = model.model_json_schema()
        return self._value(schema, model.__name__, schema.get("$defs", {}), given)

    def found_in(self, data, *, decoding=True):
        data = data.encode() if isinstance(data, str) else data
        marks = {mark.decode() for form in _forms(data, decoding) for mark in _MARK.findall(form.lower())}
        return {self.fields.get(mark, mark) for mark in marks if mark in self.fields or mark == CONTROL}

    def _value(self, schema, field, definitions, given):
        def inner(part, name):
            return self._value(part, f"{field}.{name}", definitions, given)

        if "$ref" in schema:
            schema = definitions[schema["$ref"].rpartition("/")[2]]
        match schema:
            case {"anyOf": [value, *_]}:
                return self._value(value, field, definitions, given)
            case {"const": value} | {"enum": [value, *_]}:
                return value
            case {"properties": properties}:
                return {
                    name: given[name] if name in given else inner(each, name)
                    for name, each in properties.items()
                }
            case {"type": "object"}:
                return {self.word(f"{field} key"): inner(schema["additionalProperties"], "value")}
            case {"type": "array"}:
                return [inner(schema["items"], "item")]
            case {"type": "integer" | "number"}:
                return schema.get("minimum", 1)
            case {"type": "boolean"}:
                return False
            case {"format": "date-time"}:
                return "2026-01-01T00:00:00Z"
        return self._free(schema, field)

    def _free(self, schema, field):
        match schema:
            case {"type": "string", "pattern": pattern}:
                return word if re.search(pattern, word := self.word(field)) else schema["default"]
            case {"type": "string"}:
                return self.text(field) if schema.get("maxLength", 1000) >= 1000 else self.word(field)
        # Any JSON, under keys that mean something in an event.
        named = {"password": self.secret(field, "@"), self.word(f"{field} key"): 1}
        return named | {"id": self.text(field), "kind": [self.word(field)]}


def _forms(data, decoding):
    yield data
    if decoding:
        yield b" ".join(_decoded(_HEX, bytes.fromhex, 2, data))
        yield b" ".join(_decoded(_BASE64, base64.urlsafe_b64decode, 4, data))


def _decoded(pattern, decode, group, data):
    for run in set(pattern.findall(data)):
        for start in range(group):
            with suppress(ValueError):
                yield decode(run[start : len(run) - (len(run) - start) % group].decode())
