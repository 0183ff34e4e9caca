"""Limits on what an event may hold. All lie well above real use."""

import sys

from pydantic import JsonValue

from agentguard.errors import InvalidInputError

MAX_EVENT_BYTES = 8 * 2**20
MAX_ARGUMENT_DEPTH = 30  # protobuf, in which rules see arguments, parses little more
MAX_ARGUMENT_VALUES = 100_000
MAX_DIRTY_FILES = 1000
MAX_STORED_TEXT = 64 * 2**10  # characters in one field; the middle of a longer text is cut


def check_shape(value: JsonValue, *, place: str) -> None:
    level: list[JsonValue] = [value]
    count = 0
    for _ in range(MAX_ARGUMENT_DEPTH + 1):
        children: list[JsonValue] = []
        for item in level:
            if isinstance(item, dict):
                children += item.values()
            elif isinstance(item, list):
                children += item
            elif isinstance(item, (int, float)) and abs(item) > sys.float_info.max:
                raise InvalidInputError("holds too large a number", place=place, fix="Send it as text.")
        count += len(children)
        if count > MAX_ARGUMENT_VALUES:
            raise InvalidInputError(
                f"holds more than {MAX_ARGUMENT_VALUES:,} values", place=place, fix="Split the call."
            )
        if not (level := children):
            return
    raise too_deep(place)


def too_deep(place: str) -> InvalidInputError:
    return InvalidInputError(
        f"is nested more than {MAX_ARGUMENT_DEPTH} levels deep", place=place, fix="Flatten it."
    )
