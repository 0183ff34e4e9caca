"""Bounds on one analysis. All lie well above real use, and past any of them the call is `unknown`."""

MAX_TEXT = 2**20  # characters in a call
MAX_SYNTAX = 10_000  # operators, quotes and words in one piece of shell text
MAX_DEPTH = 32  # wrappers, substitutions, functions and blocks inside each other
MAX_COMMANDS = 2_000  # with loops unrolled
MAX_EFFECTS = 2_000
MAX_WORDS = 4_096  # in one command
MAX_WORK = 2**24  # characters expanded, parsed again or handed to rules


class AnalysisError(Exception):
    """The call cannot be analysed. The message says why."""
