"""Writes an answer: quoted from the evidence, or worded by a model and checked against it."""

from agentguard.investigation.writing.answering import decline, write
from agentguard.investigation.writing.proposing import Proposal, propose

__all__ = ["Proposal", "decline", "propose", "write"]
