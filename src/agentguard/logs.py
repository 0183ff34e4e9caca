"""Structured logs for the long-running processes: one JSON object a line, on stderr."""

import logging

import structlog
from structlog.typing import EventDict

from agentguard.guard.sealing import UNKEYED
from agentguard.guard.secrets import is_plain_name


def configure_logs() -> None:
    shared: list[structlog.typing.Processor] = [
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
    ]
    structlog.configure(
        processors=[*shared, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processors=[
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                _redacted,
                structlog.processors.JSONRenderer(),
            ],
            foreign_pre_chain=shared,
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.INFO, force=True)
    logging.getLogger("httpx2").setLevel(logging.WARNING)  # or each call to the API server is a line


def _redacted(_logger: object, _level: str, line: EventDict) -> EventDict:
    """An error's words, ours or a library's, may quote what an agent sent."""
    return {
        name: UNKEYED.redact_text(value) if isinstance(value, str) and not is_plain_name(value) else value
        for name, value in line.items()
    }
