"""Where a person's own process finds similar cases: in the ledger if it can, and else in the starter set."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from agentguard.diagnosis.cases.similar import Query, Search, Similar
from agentguard.diagnosis.cases.starter import switched_on
from agentguard.diagnosis.excerpts import redacted
from agentguard.errors import AgentGuardError

if TYPE_CHECKING:
    from agentguard.client.people import BasePeople


def search_ledger(people: "BasePeople", query: Query) -> Similar:
    return Similar.model_validate_json(people.search_cases(query.model_dump_json()))


def once_a_signature(search: Search) -> Search:
    """For a summary, which shows the cases of only the first run of each group.

    An abstention has no signature, so each is searched for.
    """
    seen: set[str] = set()

    def first(query: Query) -> Similar:
        if query.traits.signature and query.traits.signature in seen:
            return Similar()
        seen.add(query.traits.signature)
        return search(query)

    return first


class Finder:
    """After one failure it leaves the ledger alone, so that a batch does not wait for it at every run."""

    def __init__(
        self, people: Callable[[], "BasePeople"] | None, *, why_not: str = "AgentGuard is not running"
    ) -> None:
        self._people, self._starter = people, switched_on()
        self._trouble = why_not

    def __call__(self, query: Query) -> Similar:
        query = query.model_copy(update={"starter": self._starter})
        if self._people:
            try:
                return search_ledger(self._people(), query)
            except AgentGuardError as error:
                self._people, self._trouble = None, redacted(error.problem.partition(". ")[0], 200)
        if not self._starter:
            return Similar(lacking=(f"{self._trouble}, so no case was searched.",))
        from agentguard.diagnosis.cases.offline import search_starter_set  # loads numpy

        lack = f"{self._trouble}, so only the starter cases were searched, by keywords."
        return Similar(cases=search_starter_set(query).cases, lacking=(lack,))
