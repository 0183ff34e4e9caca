"""Makes any client's JSON fit for the wire."""

import json
import re
from hashlib import sha256
from typing import Any, NoReturn

from agentguard.adapters.failing import MAX_VALUES
from agentguard.adapters.surrogates import ESCAPED_SURROGATE, without_surrogates
from agentguard.errors import InvalidInputError
from agentguard.trace.chain import canonical
from agentguard.trace.limits import MAX_EVENT_BYTES

MAX_TEXT_BYTES = MAX_EVENT_BYTES - 2**16  # leaves room for the rest of the event
BY_CONTENT = "input:"  # starts the id of a call that was made from its input
PLACE = "the hook's input"
_TOO_MANY = re.compile(rb'(?:(?:[^"[{,]++|"(?:[^"\\]++|\\.)*+")*+[\[{,]){%d}+' % MAX_VALUES)


def parse_object(payload: bytes) -> dict[str, Any]:
    if len(payload) > MAX_VALUES and _TOO_MANY.match(payload):
        raise InvalidInputError(f"holds more than {MAX_VALUES:,} values", place=PLACE, fix="Split the call.")
    text = payload.decode("utf-8-sig", errors="replace")
    fix = "The client should send one JSON object."
    try:
        value = json.loads(text, parse_constant=_refuse)
        if ESCAPED_SURROGATE.search(text):
            value = without_surrogates(value)
    except RecursionError:
        raise InvalidInputError("is nested too deeply", place=PLACE, fix="Flatten it.") from None
    except ValueError as error:
        problem = f"is not JSON ({error})" if text.strip() else "is empty"
        raise InvalidInputError(problem, place=PLACE, fix=fix) from None
    if not isinstance(value, dict):
        raise InvalidInputError("is not a JSON object", place=PLACE, fix=fix)
    return value


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"it holds {constant}")


def fitted(text: str) -> str:
    """Keeps both ends of a text that is too long to send: a test run's verdict is in its last lines."""
    data = text.encode()
    if len(data) <= MAX_TEXT_BYTES:
        return text
    half = MAX_TEXT_BYTES // 2
    marker = f"\n[{len(data) - 2 * half:,} bytes cut]\n"
    return data[:half].decode(errors="ignore") + marker + data[-half:].decode(errors="ignore")


def content_id(content: bytes) -> str:
    """The sidecar keys it before it is sent."""
    return sha256(content).hexdigest()[:32]


def by_content(*call: Any) -> str:
    """Where the client gives no id, a result finds its call by the input that both repeat."""
    return BY_CONTENT + content_id(canonical(list(call)).encode())
