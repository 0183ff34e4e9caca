"""The calls about investigations."""


class InvestigationService:
    """A part of the service that people call."""
