"""The gateway: decides each event, and commits it before answering."""
