"""The calls about the policies in force, and what their rules did."""

import json
from collections.abc import AsyncIterator
from datetime import timedelta

from agentguard.errors import InvalidInputError
from agentguard.gateway.applied import Applied
from agentguard.gateway.callers import Person
from agentguard.gateway.case_service import Context, PersonOf
from agentguard.guard.policy.compiled import CompiledPolicy, built_in_policy
from agentguard.ledger.hits import Hits
from agentguard.ledger.ledger import Ledger
from agentguard.text import one_line
from agentguard.trace.events import EVENT, Claim, Event, ToolCall
from agentguard.v1 import policies_pb2 as pb
from agentguard.wire import to_message

_MOST_DAYS = 365


class PolicyService:
    """A part of the service that people call."""

    _ledger: Ledger
    _person: PersonOf
    _applied: Applied

    async def GetPolicies(self, request: pb.GetPoliciesRequest, context: Context) -> pb.Policies:
        async with self._person(context) as person:
            await person.scope("policies")
            floor = self._applied.baseline_namespace
            baseline = self._stored_in(floor) if floor else []
            withheld = bool(floor and baseline and not await person.may_list_policies(floor))
            return pb.Policies(
                own=[] if person.namespace == floor else self._stored_in(person.namespace),
                baseline=[] if withheld else baseline,
                baseline_withheld=withheld,
                built_in=_in_force(built_in_policy()),
            )

    async def CountHits(self, request: pb.CountHitsRequest, context: Context) -> pb.HitCounts:
        async with self._person(context) as person:
            hits = await self._hits(person, request.days)
            return to_message(pb.HitCounts, {"rules": await hits.by_rule(), **await hits.coverage()})

    async def ListHits(self, request: pb.ListHitsRequest, context: Context) -> AsyncIterator[pb.Hit]:
        async with self._person(context) as person:
            hits = await self._hits(person, request.days)
            for row in await hits.latest(request.rule):
                event = EVENT.validate_json(row["body"])
                about = {"event_id": event.id, "call": _in_a_line(event), "capture": event.capture}
                yield to_message(pb.Hit, row | about)

    def _stored_in(self, namespace: str) -> list[pb.Policies.InForce]:
        return [_in_force(each.policy, each.error) for each in self._applied.loaded_in(namespace)]

    async def _hits(self, person: Person, days: int) -> Hits:
        await person.scope("list")
        scope = await person.scope("get")  # hits tell of events, which a listing of runs does not
        if not 1 <= days <= _MOST_DAYS:
            raise InvalidInputError(f"should be from 1 to {_MOST_DAYS}", place="days")
        return Hits(self._ledger.database, scope, timedelta(days=days))


def _in_force(policy: CompiledPolicy, error: str = "") -> pb.Policies.InForce:
    return pb.Policies.InForce(manifest_json=json.dumps(policy.resource.as_manifest()), error=error)


def _in_a_line(event: Event) -> str:
    if isinstance(event, ToolCall):
        return one_line(f"{event.tool} {event.subject}", 300)
    return one_line(f"done: {event.text}", 300) if isinstance(event, Claim) else event.kind
