"""What the tools of one investigation may reach."""

from dataclasses import dataclass

from agentguard.diagnosis.cases.similar import Search
from agentguard.investigation.tools.settings import Settings
from agentguard.ledger.database import Database


@dataclass(frozen=True)
class Context:
    database: Database
    namespace: str
    similar: Search | None = None
    """Searches the namespace's cases. It is called in a thread."""
    run_names: tuple[str, ...] | None = None
    """The AgentRuns whose runs the asker may read. None means every run of the namespace."""
    settings: Settings | None = None
    """By default the registry reads them from their file."""

    def __post_init__(self) -> None:
        if not self.namespace:
            raise ValueError("An empty namespace would mean every namespace")
