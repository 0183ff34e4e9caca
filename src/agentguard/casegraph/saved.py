"""A run that was read from a file, and so has been neither redacted nor named."""

import re
import secrets
from collections.abc import Iterable
from hashlib import sha256

from agentguard.casegraph.sources import Diagnosed, RunSource
from agentguard.guard.sealing import Sealer
from agentguard.trace.chain import canonical, document
from agentguard.trace.events import Event

_CUT_DIGEST = re.compile(r"hmac-sha256 [0-9a-f]{64}")


def saved_run(events: Iterable[Event], diagnosis: Diagnosed) -> RunSource:
    """Its id comes of its redacted content, so a copy of the file has the same."""
    sealer = Sealer(secrets.token_bytes(32))  # it signs only the middle of a cut text
    sealed = [sealer.seal(each) for each in events]
    content = _CUT_DIGEST.sub("", canonical([document(each) | {"source": None} for each in sealed]))
    run_id = f"run_{sha256(content.encode()).hexdigest()[:20]}"
    return RunSource(id=run_id, events=sealed, diagnosis=diagnosis)
