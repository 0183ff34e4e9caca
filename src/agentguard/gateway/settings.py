"""What a gateway needs to start, from its environment."""

import os
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from agentguard.environment import login_name, required
from agentguard.errors import InvalidInputError
from agentguard.home import Home
from agentguard.snapshots.limits import DEFAULT_QUOTA, Quota

DEFAULT_RETENTION_DAYS = 90


@dataclass(frozen=True)
class Settings:
    database_url: str = field(repr=False)
    agent_address: str
    people_address: str
    people_token: str = field(repr=False)
    digest_key: bytes = field(repr=False)
    person: str
    """Who the holder of the people's token is."""
    guard_home: str = ""
    retention: timedelta | None = timedelta(days=DEFAULT_RETENTION_DAYS)
    quota: Quota = DEFAULT_QUOTA

    @classmethod
    def from_environment(cls) -> "Settings":
        home = Home.from_environment()
        return cls(
            database_url=required("AGENTGUARD_DATABASE_URL", fix="Run `agentguard up`."),
            agent_address=home.agent_address,
            people_address=home.people_address,
            people_token=_secret(home.people_token),
            digest_key=_secret(home.digest_key).encode(),
            person=login_name(),
            guard_home=str(home.path),
            retention=retention(),
            quota=Quota.from_environment(),
        )


def _secret(path: Path) -> str:
    try:
        secret = path.read_text(errors="replace").strip()
    except OSError as error:
        raise InvalidInputError(f"cannot be read ({error.strerror})", place=str(path)) from None
    return long_enough(secret, place=str(path))


def long_enough(secret: str, *, place: str) -> str:
    if len(secret) < 32:
        raise InvalidInputError("is too short to be a key", place=place, fix="Remove it and start again.")
    return secret


def retention() -> timedelta | None:
    text = os.environ.get("AGENTGUARD_RETENTION_DAYS", "").strip() or str(DEFAULT_RETENTION_DAYS)
    if not (text.isdecimal() and int(text) <= 36_500):
        raise InvalidInputError(
            f"is {text}", place="AGENTGUARD_RETENTION_DAYS", fix="Give whole days, or 0 to keep every run."
        )
    return timedelta(days=int(text)) or None
