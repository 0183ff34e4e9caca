"""The calls about the knowledge base."""


class KnowledgeService:
    """A part of the service that people call."""
