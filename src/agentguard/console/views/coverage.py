from agentguard.trace.terms import Model

MAX_RUNS = 1000


class Coverage(Model):
    """Which of the ledger's runs an answer rests on: those with the latest activity."""

    runs: int
    more: bool
    """There are older ones, which were not read."""
    out_of_time: bool
    """Time ran out before as many were read as were asked for."""
    skipped: tuple[str, ...]
    """Too long, removed meanwhile, or with hashes that do not hold."""
