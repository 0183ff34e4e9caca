"""An administrator's order to observe for a while. It lives in a ConfigMap, so it needs nothing of ours."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from pydantic import AwareDatetime, ConfigDict, Field, ValidationError

from agentguard.trace.terms import Model
from agentguard.trace.validation import invalid

LONGEST_EMERGENCY_MINUTES = 24 * 60


class Emergency(Model):
    model_config = ConfigDict(extra="ignore")

    by: str = Field(min_length=1, max_length=512)
    reason: str = Field(min_length=1, max_length=512)
    minutes: int = Field(ge=1, le=LONGEST_EMERGENCY_MINUTES)
    since: AwareDatetime

    @classmethod
    def of(cls, config_map: Mapping[str, Any]) -> "Emergency":
        metadata = config_map["metadata"]
        try:
            return cls.model_validate({**config_map.get("data", {}), "since": metadata["creationTimestamp"]})
        except ValidationError as error:
            raise invalid(error, place=f"ConfigMap {metadata['name']}") from None

    @property
    def until(self) -> datetime:
        return self.since + timedelta(minutes=self.minutes)

    def __str__(self) -> str:
        return f"{self.by}: {self.reason}"
