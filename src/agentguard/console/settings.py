"""What whoever starts a console decides, and no request can."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request


@dataclass(frozen=True)
class Settings:
    evaluations: tuple[Path, ...] = ()
    """Folders that are sealed runs, or hold some."""


async def _settings(request: Request) -> Settings:
    settings: Settings = request.app.state.settings
    return settings


Configured = Annotated[Settings, Depends(_settings)]
