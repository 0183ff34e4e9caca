"""Deterministic detectors of drift, over a bounded memory of the run. All of it is pure."""

from agentguard.guard.drift.detectors import detect
from agentguard.guard.drift.fold import foresee, remember
from agentguard.guard.drift.memory import Memory, Setting
from agentguard.guard.drift.reminders import reminder

__all__ = ["Memory", "Setting", "detect", "foresee", "remember", "reminder"]
