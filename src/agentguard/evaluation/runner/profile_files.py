"""A profile as a file. It is written as JSON, and read as JSON or YAML."""

import json

from pydantic import ValidationError

from agentguard.errors import InvalidInputError
from agentguard.evaluation.runner.profile import Profile
from agentguard.resources.documents import documents_in
from agentguard.trace.validation import invalid

MAX_PROFILE_BYTES = 2**16
_SCHEMA = Profile.model_fields["version"].default
_FIX = "Write one with `agentguard eval profile`."


def profile_text(profile: Profile) -> str:
    return json.dumps(profile.document(), indent=2) + "\n"


def read_profile(data: bytes, source: str) -> Profile:
    if len(data) > MAX_PROFILE_BYTES:
        raise InvalidInputError(
            f"is over {MAX_PROFILE_BYTES >> 10} KiB, so no profile", place=source, fix=_FIX
        )
    try:
        documents = documents_in(data.replace(b"\t", b" "), source)  # JSON may be indented with tabs
    except InvalidInputError as error:
        raise InvalidInputError(error.problem, place=error.place, fix=_FIX) from None
    fields = documents[0][1] if len(documents) == 1 else None
    if not isinstance(fields, dict) or fields.get("schema") != _SCHEMA:
        raise InvalidInputError(f"is no {_SCHEMA}", place=source, fix=_FIX)
    try:
        return Profile.model_validate(fields)
    except ValidationError as error:
        raise invalid(error, place=source) from None
