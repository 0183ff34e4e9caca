from typing import Self

from pydantic import model_validator
from pydantic_core import PydanticSerializationError

from agentguard.trace.terms import Model


class Body(Model):
    """What a request holds."""

    @model_validator(mode="after")
    def _is_text(self) -> Self:
        try:
            self.model_dump_json()
        except PydanticSerializationError:  # JSON can spell half of a character, which nothing can store
            raise ValueError("holds text that is not valid Unicode") from None
        return self
