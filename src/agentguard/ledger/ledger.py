"""The ledger's parts, over one database."""

from agentguard.ledger.cases import Cases
from agentguard.ledger.casework import Casework
from agentguard.ledger.database import Database
from agentguard.ledger.jobs import Jobs
from agentguard.ledger.plans import Plans
from agentguard.ledger.requests import Requests
from agentguard.ledger.resources import Resources
from agentguard.ledger.runs import Runs
from agentguard.ledger.snapshots import Snapshots
from agentguard.ledger.watch import Watch
from agentguard.ledger.writer import Writer
from agentguard.snapshots.limits import MAXIMA, Quota


class Ledger:
    """Its owner keeps `writer.run()` and `watch.run()` going."""

    def __init__(self, database: Database, quota: Quota = MAXIMA) -> None:
        """The quota binds agents. A recovery must not fail because they have filled it."""
        self.database = database
        self.now = database.now
        self.runs = Runs(database)
        self.requests = Requests(database)
        self.resources = Resources(database)
        self.snapshots = Snapshots(database, quota)
        self.cases = Cases(database)
        self.casework = Casework(database)
        self.plans = Plans(database)
        self.writer = Writer(database)
        self.watch = Watch(database)
        self.jobs = Jobs(database, self.watch)
