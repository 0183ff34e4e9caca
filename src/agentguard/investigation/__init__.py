"""Answers an engineer's question from the knowledge base, past runs and tools, with each source cited."""
