"""A run of the ledger, as a diagnosis reads it."""

from agentguard.ledger.runs import Runs
from agentguard.trace.chain import Head
from agentguard.trace.jsonl import event_line, header_line, read_verified
from agentguard.trace.recording import Recording


async def recording_of(runs: Runs, run_id: str) -> tuple[Recording, Head]:
    """Its hashes are checked, so no diagnosis rests on altered events."""
    run = await runs.find(run_id)
    head = Head(run["head_seq"], run["head_hash"])
    lines, after = [header_line(run_id, head)], 0
    while page := await runs.page(run_id, after=after, limit=min(runs.PAGE, head.seq - after)):
        lines += (event_line(each.body, each.hash) for each in page)
        after = page[-1].seq
    _, events = read_verified(lines, name=run_id)
    return Recording(source=run_id, format="ledger", events=list(events), name=run["name"]), head
