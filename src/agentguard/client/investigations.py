"""The calls about investigations, on a laptop or a cluster."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from agentguard.client.people import BasePeople
from agentguard.v1 import investigations_pb2 as pb

Steer = pb.SteerInvestigationRequest


class InvestigationsClient:
    """Records travel as JSON text, since their models (`investigation.record`) lie above this layer."""

    def __init__(self, people: BasePeople) -> None:
        self._people = people

    def ask(self, question_json: str, breakpoints: Sequence[str] = ()) -> str:
        request = pb.AskRequest(question_json=question_json, breakpoints=breakpoints)
        return str(self._people._one("Ask", request).investigation_json)

    def latest(self, limit: int = 0, *, offset: int = 0, whole: bool = False) -> Iterator[str]:
        request = pb.ListInvestigationsRequest(limit=limit, offset=offset, whole=whole)
        return (each.investigation_json for each in self._people._many("ListInvestigations", request))

    def watch(self, reference: str, *, after: int = 0, phase: str = "", wait_seconds: float = 0) -> str:
        """A `News`, once there are later events, the phase is another than `phase`, or the wait is over."""
        request = pb.WatchInvestigationRequest(
            id=reference, after_seq=after, known_phase=phase, wait_seconds=wait_seconds
        )
        news = self._people._one("WatchInvestigation", request)
        return json.dumps(
            {
                "investigation": json.loads(news.investigation_json),
                "events": [json.loads(each) for each in news.events_json],
                "attended": news.attended,
            }
        )

    def state(self, reference: str) -> dict[str, Any]:
        request = pb.InspectInvestigationRequest(id=reference)
        return dict(json.loads(self._people._one("InspectInvestigation", request).state_json))

    def proceed(self, reference: str, breakpoints: Sequence[str] | None = None) -> str:
        """With None, it keeps the breakpoints that it has."""
        return self._steer(Steer(id=reference, proceed=Steer.Continue()), breakpoints)

    def restart(
        self, reference: str, question_json: str = "", breakpoints: Sequence[str] | None = None
    ) -> str:
        return self._steer(
            Steer(id=reference, restart=Steer.Restart(question_json=question_json)), breakpoints
        )

    def cancel(self, reference: str, *, undo: bool = False) -> str:
        return self._steer(Steer(id=reference, cancel=Steer.Cancel(undo=undo)), None)

    def delete(self, reference: str) -> str:
        request = pb.DeleteInvestigationRequest(id=reference)
        return str(self._people._one("DeleteInvestigation", request).investigation_json)

    def describe(self) -> str:
        """A `workflow.Investigator`."""
        request = pb.DescribeInvestigatorRequest()
        return str(self._people._one("DescribeInvestigator", request).investigator_json)

    def _steer(self, request: Steer, breakpoints: Sequence[str] | None) -> str:
        if breakpoints is not None:
            request.breakpoints.CopyFrom(Steer.Breakpoints(nodes=breakpoints))
        return str(self._people._one("SteerInvestigation", request).investigation_json)
