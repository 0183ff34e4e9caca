"""Admission control for AI agents. This file imports nothing: the hook pays for it on every call."""

__version__ = "0.1.0"
