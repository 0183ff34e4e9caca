"""Lives beside the agent: speaks each client's dialect, and holds each session's run."""
