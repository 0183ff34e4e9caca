"""Cuts a document into the chunks that are searched and cited. It is pure, and loads no numpy."""

from agentguard.knowledge.chunking.chunk import VERSION, Chunk, Cut
from agentguard.knowledge.chunking.cutting import cut
from agentguard.knowledge.chunking.kinds import kind_of

__all__ = ["VERSION", "Chunk", "Cut", "cut", "kind_of"]
