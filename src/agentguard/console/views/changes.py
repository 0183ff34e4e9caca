from typing import Literal

from pydantic import BaseModel, Field


class Change(BaseModel):
    """What to fetch again."""

    topic: Literal["requests", "plans", "runs", "cases"]
    ids: list[str] = Field(description="All that were added or changed, and perhaps more. Empty means any.")
