"""An agent that really breaks a workspace of its own, and the plan that repairs it."""

import asyncio
import shutil
import uuid
from operator import methodcaller
from subprocess import DEVNULL

from agentguard.trace.events import ToolResult
from agentguard.trace.terms import Anchors, Terms
from tests.apply.support import picture, write
from tests.faults.agents import Replicas, Witnessed, as_a_person, new_call
from tests.faults.history import Recovery
from tests.recovery.support import APPLY, VERIFY, step

CHECK = "sh check.sh"
FILES = {f"prices/{number}.txt": f"item {number}\nrate = twenty\n" for number in range(12)} | {
    "check.sh": "sleep 0.3; ! grep -rq ninety prices\n"  # long enough for a fault to find it running
}
BREAK = "sed -i s/twenty/ninety/ prices/*.txt"


async def recovery(site, history, chance):
    name = f"shop-{uuid.uuid4().hex[:12]}"
    workspace = site.disk / name
    try:
        write(workspace, FILES)
    except OSError:  # the disk is full
        shutil.rmtree(workspace, ignore_errors=True)
        await asyncio.sleep(0.5)
        return
    repaired, terms = picture(workspace), Terms(goal="Set the rates.", anchors=Anchors(check=CHECK))
    async with Replicas(site, history, chance) as client:
        run = Witnessed(await client.open_run(terms=terms, cwd=str(workspace), snapshots=True), history)
        call = new_call(BREAK)
        assert (await run.submit(call)).allowed
        shell = await asyncio.create_subprocess_shell(BREAK, cwd=workspace, stderr=DEVNULL)
        code = await shell.wait()
        await run.submit(ToolResult(call_id=call.call_id, status="error" if code else "ok", exit_code=code))
    if code:
        return
    steps = [step("revert", "revert_call", ["prices"], call=call.call_id), VERIFY, APPLY]
    manifest = {
        "kind": "RecoveryPlan",
        "metadata": {"name": name},
        "spec": {"run": run.run.id, "steps": steps},
    }
    history.recoveries.append(record := Recovery(workspace, manifest, picture(workspace), repaired))
    await follow(site, history, chance, record)


async def follow(site, history, chance, record):
    """It may be cut short, and begun again."""
    plan, _ = await as_a_person(site, chance, methodcaller("submit_plan", record.manifest))
    record.plan_id = plan.id
    while not plan.phase.ended:
        await asyncio.sleep(0.3)
        plan = await as_a_person(site, chance, methodcaller("plan", plan.id))
    record.phase = plan.phase.value
    record.seen.append(picture(record.workspace))
    history.counts[f"recoveries {record.phase}"] += 1
