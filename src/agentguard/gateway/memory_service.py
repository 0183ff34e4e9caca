"""The calls about the investigator's memory."""


class MemoryService:
    """A part of the service that people call."""
