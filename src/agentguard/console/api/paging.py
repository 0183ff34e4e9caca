"""The parameters of a list that can be long. Its answer has `items`, and `more` if any follow them."""

from typing import Annotated

from fastapi import Query

Limit = Annotated[int, Query(ge=1, le=200)]
Offset = Annotated[int, Query(ge=0, le=2**30, description="How many to pass over.")]
