"""The names of a client's session, on which the hook and the sidecar must agree."""

from hashlib import sha256

ENFORCED_FOLDER = "enforced"


def session_key(client: str, session_id: str) -> str:
    return f"{client}:{session_id}"


def enforced_marker(client: str, session_id: str) -> str:
    """An empty file in the state folder. It says that the run is in enforce when nothing else can."""
    digest = sha256(session_key(client, session_id).encode(errors="replace")).hexdigest()
    return f"{ENFORCED_FOLDER}/v1-{digest}"
