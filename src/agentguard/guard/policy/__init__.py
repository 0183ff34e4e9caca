"""Rules: how they are compiled, and which of them decides a call."""

from agentguard.guard.policy.rulebook import Policy

__all__ = ["Policy"]
