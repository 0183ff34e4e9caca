"""Which investigations may be taught: those that ended, and that drew on no test data."""

from collections.abc import Iterator

from agentguard.client.chains import verified_events
from agentguard.client.investigations import InvestigationsClient
from agentguard.client.people import BasePeople
from agentguard.diagnosis.cases.case import Case
from agentguard.diagnosis.cases.fingerprints import fingerprint_of
from agentguard.diagnosis.cases.frozen import digests_of
from agentguard.errors import InvalidInputError, NotFoundError, NotPermittedError
from agentguard.evaluation.training.answers import row_of
from agentguard.evaluation.training.frozen import FrozenAssets
from agentguard.evaluation.training.omissions import Unexported
from agentguard.evaluation.training.rows import Row
from agentguard.investigation.memory.runs import cases_read, runs_read
from agentguard.investigation.record import Investigation, Phase

_PAGE = 100
_READS_RESULTS = "read_evaluation"


class Examiner:
    def __init__(self, people: BasePeople, frozen: FrozenAssets, prompt_chars: int) -> None:
        self._people, self._frozen, self._prompt_chars = people, frozen, prompt_chars
        self._judged: dict[str, Unexported | None] = {}

    def rows(self) -> Iterator[Row | Unexported]:
        """For each investigation, its row or why it has none."""
        for investigation in self._all():
            yield self._objection(investigation) or row_of(investigation, self._prompt_chars)

    def _all(self) -> Iterator[Investigation]:
        """A page at a time, since a cluster ends a long call. A new one pushes some onto a second page."""
        client, seen, offset = InvestigationsClient(self._people), set[str](), 0
        while page := list(client.latest(_PAGE, offset=offset, whole=True)):
            offset += len(page)
            for each in map(Investigation.model_validate_json, page):
                if each.id not in seen:
                    seen.add(each.id)
                    yield each

    def _objection(self, investigation: Investigation) -> Unexported | None:
        if investigation.phase not in (Phase.ANSWERED, Phase.DECLINED) or not investigation.answer:
            return Unexported.UNANSWERED
        if any(
            call.tool == _READS_RESULTS and call.observation.findings for call in investigation.tool_calls
        ):
            return Unexported.TEST_DATA
        found = {self._about(each) for each in (*runs_read(investigation), *cases_read(investigation))}
        recalled = {digest for each in investigation.memories for digest in each.memory.fingerprints}
        try:
            # Its own run names its namespace, which an export of all of them does not.
            if Unexported.TEST_DATA in found or self._frozen.knows(recalled, self._anchor(investigation)):
                return Unexported.TEST_DATA
        except (InvalidInputError, NotFoundError, NotPermittedError):
            return Unexported.UNCHECKED
        return Unexported.UNCHECKED if Unexported.UNCHECKED in found else None

    def _anchor(self, investigation: Investigation) -> str:
        return investigation.guarded_run if self._people.namespace == "" else ""

    def _about(self, reference: str) -> Unexported | None:
        if reference not in self._judged:
            try:
                self._judged[reference] = Unexported.TEST_DATA if self._is_frozen(reference) else None
            except (InvalidInputError, NotFoundError, NotPermittedError):
                self._judged[reference] = Unexported.UNCHECKED
        return self._judged[reference]

    def _is_frozen(self, reference: str) -> bool:
        if reference.startswith("run_"):
            fingerprint = fingerprint_of(verified_events(self._people, self._people.run(reference)))
            return self._frozen.knows(digests_of([fingerprint]), reference)
        run = Case.model_validate_json(self._people.case(reference)).run
        return bool(run and self._frozen.knows(digests_of([run.fingerprint])))
