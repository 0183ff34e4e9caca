"""From a question to its skill, in English or Chinese and with no model."""

from agentguard.investigation.routing.choosing import Route, following, route

__all__ = ["Route", "following", "route"]
