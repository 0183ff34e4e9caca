"""The user's own server, and keeping its password out of every message."""

import hmac
import os
import re
from collections.abc import Mapping
from urllib.parse import unquote

from agentguard.home import Home

VARIABLE = "AGENTGUARD_DATABASE_URL"
_PASSWORDS = (
    re.compile(r"^(?:[^:=]*:/+)?+[^:=]*:(.*)@", re.DOTALL),
    re.compile(r"password\s*=\s*'?((?<=')(?:\\.|[^'\\])*|.*?(?=[\s&]+\w+\s*=|$))", re.IGNORECASE | re.DOTALL),
)


def own_server(environment: Mapping[str, str] = os.environ) -> str:
    """Empty where the private Postgres is meant."""
    return environment.get(VARIABLE, "").strip()


def fingerprint(home: Home, url: str) -> str:
    return hmac.new(home.digest_key.read_bytes(), os.fsencode(url), "sha256").hexdigest() if url else ""


def hide_password(text: str, url: str) -> str:
    """Hides its pieces too: libpq splits a badly escaped password, and quotes a piece as a host or a port."""
    passwords = {found for pattern in _PASSWORDS for found in pattern.findall(url)}
    passwords |= {unquote(password) for password in passwords}
    pieces = passwords | {piece for password in passwords for piece in re.split(r"[\s@/:?&=,'\\]", password)}
    for piece in sorted(filter(None, pieces), key=len, reverse=True):
        text = re.sub(rf"(?<![^\W_]){re.escape(piece)}(?![^\W_])", "***", text)
    return text
