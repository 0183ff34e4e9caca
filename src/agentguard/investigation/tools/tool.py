"""A tool, as a planner, a gateway and a person see it."""

from pydantic import JsonValue

from agentguard.errors import AgentGuardError
from agentguard.investigation.calls import Effect, Step
from agentguard.trace.terms import Model


class Tool(Model):
    name: str
    """`SERVER.TOOL` for one of an MCP server."""
    description: str
    input_schema: dict[str, JsonValue]
    effect: Effect = "read"
    compensation: Step | None = None
    """What takes a call back. Its arguments may hold `${arguments.NAME}` and `${result.NAME}`."""
    server: str = ""
    """Empty for a built-in tool."""


class OutcomeUnknownError(AgentGuardError):
    """A call that changes something was sent, and no answer came. Any other error is a plain failure."""


class ToolFailedError(AgentGuardError):
    """The tool answered that it had failed."""
