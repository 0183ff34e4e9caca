"""A program that cuts text inside an emoji writes half of it, which JSON can spell and UTF-8 cannot."""

import json
import re
from typing import Any

ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def without_surrogates(value: Any) -> Any:
    """It is slow, so first look for an `ESCAPED_SURROGATE` in the JSON that `value` came from."""
    return json.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
