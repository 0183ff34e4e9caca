from typing import Literal

from pydantic import BaseModel, Field


class Session(BaseModel):
    person: str = Field(description="In whose name verdicts are given.")
    place: Literal["laptop", "cluster"]
    namespace: str | None = Field(description="Null on a laptop, and empty for all of a cluster's.")
    command: str = Field(description="How this person starts one of our commands.")
    sign_out: str | None = Field(description="The path to POST to, where one can sign out.")
    version: str
