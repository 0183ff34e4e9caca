"""Takes a synthetic fault through the recovery chain, up to where a person or the workspace would come in.

The copy exists only in memory. Stored, it would be counted, announced and made a case like a real run.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agentguard.diagnosis import graph
from agentguard.diagnosis.classes import FailureClass
from agentguard.errors import ConflictError, InvalidInputError
from agentguard.evaluation.faults import Faulty, with_broken_file, with_failure
from agentguard.evaluation.rehearsal_result import BROKEN_FILE, FAULTS, Rehearsal, Stage
from agentguard.guard.policy import Policy
from agentguard.ledger.jobs import Progress
from agentguard.plans.grading import Grade, grade
from agentguard.plans.situation import Situation
from agentguard.recovery.bisect import Reporter, bisect
from agentguard.recovery.proposing import propose
from agentguard.recovery.situation import situation_of
from agentguard.recovery.tree_steps import foreseen, known_changes
from agentguard.resources.recovery_plan import CapabilityName, RecoveryPlanSpec
from agentguard.sandbox.contract import Attempt, Sandbox
from agentguard.snapshots.objects import shown
from agentguard.snapshots.store import Store
from agentguard.text import first_few
from agentguard.trace.events import Event
from agentguard.trace.terms import Anchors, Capture


@dataclass(frozen=True)
class Rehearser:
    store: Store
    sandbox: Sandbox
    policy: Policy
    key: str
    """With the same one, no check is run a second time."""
    report: Reporter

    async def rehearse(self, run_id: str, events: Sequence[Event], fault: str) -> Rehearsal:
        anchors = situation_of(run_id, events, self.policy).anchors

        async def passes(tree: str) -> bool:
            return await self._passes(anchors, "trial", tree)

        await self.report(Progress("Injecting the fault"))
        if fault not in FAULTS:
            raise InvalidInputError(f"should be one of {', '.join(FAULTS)}", place="fault")
        if fault != BROKEN_FILE:
            faulty = with_failure(run_id, events, FailureClass(fault), anchors.check.strip())
        elif anchors.check.strip():
            faulty = await with_broken_file(run_id, events, self.store, passes)
        else:
            raise ConflictError(f"{run_id} declares no check to break", fix="Set `spec.anchors.check`.")
        stages, bisection = [Stage(name="inject", passed=True, detail=faulty.what)], None
        if fault == BROKEN_FILE:
            copy = faulty.recording
            found = await bisect(
                f"rehearsal-{self.key}", copy.events, self.store, self.sandbox, report=self.report
            )
            bisection, event = found.result, found.event.model_copy(update={"seq": len(copy.events) + 1})
            faulty = replace(faulty, recording=replace(copy, events=[*copy.events, event]))
            stages.append(Stage(name="bisect", passed=event.calls == (faulty.root.id,), detail=event.summary))

        await self.report(Progress("Diagnosing and planning"))
        diagnosis = await asyncio.to_thread(graph.diagnose, faulty.recording)
        situation = self._situation(run_id, faulty)
        breaking = (bisection and bisection.call_id) or ""
        plan = await propose(
            self.store, situation, diagnosis, breaking=breaking, passes=passes if breaking else None
        )
        steps = [step.capability for step in plan.in_order]
        stages += [
            Stage(
                name="diagnose",
                passed=diagnosis.failure_class is faulty.failure_class,
                detail=f"{diagnosis.failure_class or diagnosis.verdict}: {diagnosis.summary}",
            ),
            Stage(
                name="plan",
                passed=fault != BROKEN_FILE or CapabilityName.APPLY in steps,
                detail=f"{', '.join(steps)}. {plan.reason}",
            ),
            _authorization(plan, situation),
        ]
        if CapabilityName.APPLY in steps:
            stages += await self._repair(plan, situation)
        return Rehearsal(run_id=run_id, fault=fault, stages=tuple(stages), bisection=bisection, plan=plan)

    def _situation(self, run_id: str, faulty: Faulty) -> Situation:
        """As if live, or every plan would be forbidden."""
        return replace(situation_of(run_id, faulty.recording.events, self.policy), capture=Capture.LIVE)

    async def _repair(self, plan: RecoveryPlanSpec, situation: Situation) -> list[Stage]:
        if not (tree := await foreseen(self.store, plan, situation)):
            return [
                Stage(name="verify", passed=True, detail="Left out, since it would run the injected call.")
            ]
        await self.report(Progress("Verifying the repair"))
        if not await self._passes(situation.anchors, "verify", tree):
            return [
                Stage(name="verify", passed=False, detail="The check does not pass on the repaired copy.")
            ]
        changed = [shown(each.path) for each in await known_changes(self.store, situation.base, tree)]
        return [
            Stage(name="verify", passed=True, detail="The check passes on the repaired copy."),
            Stage(
                name="apply",
                passed=True,
                detail=f"Left out. It would change {first_few(changed) or 'nothing'}.",
            ),
        ]

    async def _passes(self, anchors: Anchors, purpose: str, tree: str) -> bool:
        attempt = Attempt(
            id=f"rehearsal/{self.key}/{purpose}/{tree}",
            tree=tree,
            workspace=anchors.workspace,
            command=anchors.check,
            image=anchors.image,
        )
        return (await self.sandbox.run(attempt)).passed


def _authorization(plan: RecoveryPlanSpec, situation: Situation) -> Stage:
    grading = grade(plan, situation)
    asked = " Nobody was asked." if grading.grade is Grade.APPROVAL_REQUIRED else ""
    detail = f"{grading.grade}, at {grading.risk} risk.{asked} {' '.join(grading.reasons[:1])}".strip()
    return Stage(name="authorize", passed=grading.grade is not Grade.FORBIDDEN, detail=detail)
