"""A run's chain of events, as far as the head that it had when it was asked for."""

from collections.abc import Iterator
from itertools import takewhile

from agentguard.client.people import BasePeople
from agentguard.trace.chain import Head
from agentguard.trace.events import Event
from agentguard.trace.jsonl import event_line, header_line, read_verified
from agentguard.v1.people_pb2 import Run


def export_lines(people: BasePeople, run: Run) -> Iterator[str]:
    yield header_line(run.id, Head(run.events, run.head))
    events = takewhile(lambda stored: stored.seq <= run.events, people.events(run.id))
    yield from (event_line(stored.body, stored.hash) for stored in events)


def verified_events(people: BasePeople, run: Run) -> list[Event]:
    return list(read_verified(export_lines(people, run), name=run.id)[1])
