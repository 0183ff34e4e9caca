"""Errors that a person can act on. Doors print them without a traceback."""


class AgentGuardError(Exception):
    """Says what is wrong, and where possible the place and the fix."""

    def __init__(self, problem: str, *, place: str = "", fix: str = "") -> None:
        self.problem, self.place, self.fix = problem, place, fix
        text = f"{place}: {problem}" if place else problem
        super().__init__(f"{text.rstrip('.')}. {fix}" if fix else text)


class InvalidInputError(AgentGuardError):
    """The input is malformed or past a limit. Sending it again cannot help."""


class NotFoundError(AgentGuardError):
    """No such run, request, decision or resource."""


class ConflictError(AgentGuardError):
    """The input is well formed, but what is already recorded rules it out."""


class NotPermittedError(AgentGuardError):
    """The caller is unknown, or may not do this."""


class UnavailableError(AgentGuardError):
    """The gateway or its database cannot answer now. Sending the same input again is safe."""
