"""The runs that a reader may see. It is part of each query, so not even an ambiguous id tells of the rest."""

from dataclasses import dataclass
from typing import Any, LiteralString


@dataclass(frozen=True, slots=True)
class Scope:
    """As in RBAC, an empty field means any."""

    namespace: str = ""
    name: str = ""
    """Of an AgentRun."""

    @property
    def condition(self) -> LiteralString:
        return self.condition_on("runs")

    def condition_on(self, table: LiteralString) -> LiteralString:
        """For a table that has its run's `namespace` and `name`."""
        namespace: LiteralString = f"{table}.namespace = %(namespace)s" if self.namespace else "true"
        return f"{namespace} AND {table}.name = %(name)s" if self.name else namespace

    def parameters(self, **others: Any) -> dict[str, Any]:
        return {"namespace": self.namespace, "name": self.name, **others}


EVERYTHING = Scope()
