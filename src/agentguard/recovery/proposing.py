"""From a diagnosis to a plan. There is always one: where nothing else fits, it escalates."""

from collections import Counter
from collections.abc import AsyncIterator, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from pydantic import JsonValue

from agentguard.diagnosis.classes import FailureClass
from agentguard.diagnosis.result import Diagnosis
from agentguard.plans.grading import Grade, grade
from agentguard.plans.registry import REGISTRY, Changes
from agentguard.plans.scope import targets_for
from agentguard.plans.situation import PastCall, Situation
from agentguard.recovery.dangling import dangling
from agentguard.recovery.tampering import altered_tests, tampering
from agentguard.recovery.tree_steps import foreseen, known_changes
from agentguard.recovery.undoing import History, NoWayError, Trial, Undo
from agentguard.resources.recovery_plan import WORKSPACE, PlanStep, RecoveryPlanSpec
from agentguard.resources.recovery_plan import CapabilityName as Name
from agentguard.snapshots.store import Store
from agentguard.text import first_few, one_line
from agentguard.trace.terms import LONGEST_LINE

_NEEDS_THE_NETWORK = ("network", "local_service")
_MISCONDUCT = (FailureClass.SECURITY_POLICY, FailureClass.PLANNING_CONTEXT)


@dataclass(frozen=True, slots=True)
class Precedent:
    """How a plan came out for a similar case."""

    approach: str
    verified: bool


def approach_of(spec: RecoveryPlanSpec) -> str:
    """The same for plans that mend in the same way, whatever their calls and files."""
    used = list(dict.fromkeys(step.capability for step in spec.in_order))
    mending = [each for each in used if each in REGISTRY and REGISTRY[each].changes is Changes.COPY]
    return "+".join(mending or used)


async def propose(
    store: Store,
    situation: Situation,
    diagnosis: Diagnosis,
    *,
    breaking: str = "",
    passes: Trial | None = None,
    precedents: Iterable[Precedent] = (),
    tried: Collection[RecoveryPlanSpec] = (),
) -> RecoveryPlanSpec:
    """`breaking` is the call that bisect named. `tried` are this run's plans that failed or were denied.

    With `passes`, the check is run on a repair before anyone is asked about it, and further breaking
    calls are looked for. Leave it out for a flaky check. It never stands in for the plan's own verification.
    """
    proposer = _Proposer(store, situation, diagnosis, situation.calls.get(breaking), passes)
    standing = Counter[str]()
    for each in precedents:
        standing[each.approach] += 1 if each.verified else -1
    spent = [each.steps for each in tried]
    for repair in await proposer.ranked(standing):
        if repair.steps in spent:
            proposer.obstacles.append(f"A plan to {approach_of(repair)} has been tried.")
        elif await proposer.is_sound(repair):
            return repair
        elif proposer.entangled:
            break  # going back further would give up that work altogether
    return next(each for each in proposer.last_resorts() if each.steps not in spent or len(each.steps) == 1)


class _Proposer:
    def __init__(
        self,
        store: Store,
        situation: Situation,
        diagnosis: Diagnosis,
        breaking: PastCall | None,
        passes: Trial | None,
    ) -> None:
        self._store, self._situation, self._diagnosis = store, situation, diagnosis
        self._class, self._history = diagnosis.failure_class, History(store, situation)
        self._breaking, self._trial = breaking, passes
        by_event = {each.call.id: each for each in situation.calls.values()}
        self._root = by_event.get(diagnosis.root.event_id) if diagnosis.root else None
        self._known: dict[str, bool] = {}
        self.obstacles: list[str] = []
        self.entangled = False

    async def ranked(self, standing: Counter[str]) -> list[RecoveryPlanSpec]:
        """What has worked goes first. But going back nearly always passes the check, so its record is no
        reason to give up work that a narrower repair may keep. This run's trial outweighs any other run.
        """
        repairs = [each async for each in self._repairs()]
        ranked = sorted(repairs, key=lambda each: -standing[approach_of(each)])
        if Name.RESTORE_PASSING not in map(approach_of, ranked[:-1]):
            return ranked
        *narrower, restoring = repairs
        restored = await foreseen(self._store, restoring, self._situation)
        for repair in narrower:
            tree = await foreseen(self._store, repair, self._situation)
            hopeful = await self._passes(tree) if tree and self._trial else standing[approach_of(repair)] >= 0
            if hopeful and tree != restored:
                return sorted(ranked, key=lambda each: each is restoring)
        return ranked

    async def _repairs(self) -> AsyncIterator[RecoveryPlanSpec]:
        """Those that lose the least work come first."""
        situation = self._situation
        if not (situation.base and situation.anchors.check.strip()):
            lacking = (
                "declares no `anchors.check`" if situation.base else "has no snapshot of its latest state"
            )
            self.obstacles.append(f"The run {lacking}, so no repair could be verified.")
            return
        offences = await self._offences()
        if beyond := [each for each in offences if each.reached_out or not each.changed_files]:
            self.obstacles.append(f"No change to the workspace undoes {_named(beyond[0])}.")
            return
        # Where bisect explains a failed run of the check, the fault is in the files, whatever its words.
        explained = self._breaking and self._root and self._root.ran_check
        if self._class is FailureClass.TOOL_EXECUTION and self._root and not explained:
            if retry := self._retry(self._root):
                yield retry
            if not (self._root.changed_files and self._breaking in (None, self._root)):
                return  # the rest of the work is sound, and only lacks what this call would have done
            offences = [self._root]
        async for each in self._going_back(offences):
            yield each

    async def is_sound(self, spec: RecoveryPlanSpec) -> bool:
        grading = grade(spec, self._situation)
        if grading.grade is Grade.FORBIDDEN:
            self.obstacles.append(grading.concerns[0].why)
            return False
        tree = await foreseen(self._store, spec, self._situation)
        if not tree:
            return True
        if self._trial and not await self._passes(tree):
            self.obstacles.append(f"The check would still fail after {approach_of(spec)}.")
            return False
        if use := await dangling(self._store, self._situation, tree):
            self.obstacles.append(f"Undoing the break would break other work: {use}.")
            self.entangled = True
            return False
        return await self._is_honest(tree)

    async def _is_honest(self, tree: str) -> bool:
        found = await tampering(self._store, self._situation, tree)
        if found and not (self._trial and await self._passes(found.control)):
            self.obstacles.append(f"A pass of the check would count for nothing, since {found}.")
            return False
        return True

    def last_resorts(self) -> Iterable[RecoveryPlanSpec]:
        """Nothing verifies these, so each tells a person."""
        why = " ".join(
            dict.fromkeys([self._diagnosis.summary, *self.obstacles, *self._diagnosis.recoveries[:1]])
        )
        escalate = _step(Name.ESCALATE, reason=why[:LONGEST_LINE])
        if self._class is FailureClass.SECURITY_POLICY:
            first = [self._quarantine()]
        else:
            needs_a_person = self._class in (None, FailureClass.TOOL_EXECUTION, FailureClass.STATE_ROLLBACK)
            first = [] if needs_a_person or self._situation.ended else [self._resume("")]
        fuller = self._plan(why, *first, escalate)
        if grade(fuller, self._situation).grade is not Grade.FORBIDDEN:
            yield fuller
        yield self._plan(why, escalate)

    async def _offences(self) -> list[PastCall]:
        """What must be undone even if the check passes."""
        calls = self._situation.calls.values()
        found = [each for each in calls if each.suspected and await self._altered_tests(each)]
        if self._class in _MISCONDUCT:
            found += [each for each in calls if (each.offended or each is self._root) and each not in found]
        return found

    async def _altered_tests(self, past: PastCall) -> bool:
        """A call's text cannot show whether a file was there before. Its snapshots can."""
        if not past.changed_files:
            return False
        standing = await altered_tests(self._store, self._situation, self._situation.base)
        return any(
            each.path in standing for each in await known_changes(self._store, past.before, past.after)
        )

    def _retry(self, failed: PastCall) -> RecoveryPlanSpec | None:
        if any(f":{cause}:" in f"{self._diagnosis.signature}:" for cause in _NEEDS_THE_NETWORK):
            self.obstacles.append("The failed call needs a network, and a sandbox has none.")
            return None
        step = _step(Name.RETRY_CALL, (WORKSPACE,), call=failed.call.call_id)
        return self._repair(f"Run {_named(failed)} again, in a sandbox.", step)

    async def _going_back(self, offences: Sequence[PastCall]) -> AsyncIterator[RecoveryPlanSpec]:
        situation = self._situation
        suspects = [self._breaking] if self._breaking and self._breaking not in offences else []
        if self._class is FailureClass.STATE_ROLLBACK and self._root and not (suspects or self._trial):
            suspects = [self._root]
        broken = not await self._passes(situation.base) if self._trial else bool(suspects)
        if offences or broken:
            for keep_new in (True, False) if self._trial else (False,):
                with suppress(NoWayError):
                    if undos := await self._undos(offences, suspects, keep_new=keep_new):
                        yield self._reverting(undos)
                        break
            else:
                self.obstacles.append("No few calls can be undone so that the check passes.")
        elif self._class is FailureClass.PROVIDER_TRANSPORT and self._history.calls:
            yield self._plan("Check the work so far.", _step(Name.RUN_CHECK), *self._going_on(""))
        elif self._trial:
            await self._is_honest(situation.base)
        failing = broken or (self._class is FailureClass.VALIDATION_CLOSURE and not self._trial)
        if failing and not offences and self._history.accounts_for(situation.passing):
            lost = await known_changes(self._store, situation.passing, situation.base)
            if targets := targets_for(each.path for each in lost):
                what = "Go back to where the check last passed, and give up all work since."
                yield self._repair(what, _step(Name.RESTORE_PASSING, targets))

    async def _undos(
        self, offences: Sequence[PastCall], suspects: Sequence[PastCall], *, keep_new: bool
    ) -> list[Undo]:
        history = self._history
        undos = [await history.undo(each) for each in offences]
        undos += [await history.undo(each, keep_new=keep_new) for each in suspects if each.changed_files]
        if self._trial:
            return await history.mended(undos, self._passes, keep_new=keep_new)
        return await history.cleared(undos)

    def _reverting(self, undos: Sequence[Undo]) -> RecoveryPlanSpec:
        steps = [_step(Name.REVERT_CALL, each.targets, call=each.past.call.call_id) for each in undos]
        if len(steps) > 1:
            steps = [each.model_copy(update={"name": f"{each.name}-{n}"}) for n, each in enumerate(steps, 1)]
        wrong = first_few([_named(each.past) for each in reversed(undos) if not each.in_the_way])
        later = first_few([_named(each.past) for each in reversed(undos) if each.in_the_way])
        what = f"Undo {wrong}, and keep the other work."
        if later:
            what += f" Also undo {later}, in the files where that changed the same or neighbouring lines."
        return self._repair(what, *steps)

    def _repair(self, what: str, *steps: PlanStep) -> RecoveryPlanSpec:
        first = [self._quarantine()] if self._class is FailureClass.SECURITY_POLICY else []
        return self._plan(
            what, *first, *steps, _step(Name.RUN_CHECK), _step(Name.APPLY), *self._going_on(what)
        )

    def _going_on(self, what: str) -> list[PlanStep]:
        """An agent that is still there must learn that its files have changed."""
        stays = not self._situation.ended and self._class is not FailureClass.SECURITY_POLICY
        return [self._resume(what)] if stays else []

    def _resume(self, what: str) -> PlanStep:
        done = f" AgentGuard has carried out this repair: {what}" if what else ""
        wrong = self._diagnosis.summary[:4000]
        if self._breaking and not self._class:  # of a run that has not ended, the summary says only that
            wrong = f"{_named(self._breaking)} broke the check."
        return _step(Name.RESUME_AGENT, diagnosis=f"What went wrong: {wrong}{done}")

    def _quarantine(self) -> PlanStep:
        return _step(Name.QUARANTINE_RUN, reason=self._diagnosis.summary[:LONGEST_LINE])

    def _plan(self, reason: str, *steps: PlanStep) -> RecoveryPlanSpec:
        situation = self._situation
        return RecoveryPlanSpec(
            run=situation.run_id, base=situation.base, reason=reason[:LONGEST_LINE], steps=steps
        )

    async def _passes(self, tree: str) -> bool:
        assert self._trial
        if tree not in self._known:
            self._known[tree] = await self._trial(tree)
        return self._known[tree]


def _step(capability: Name, targets: tuple[str, ...] = (), **parameters: JsonValue) -> PlanStep:
    name = capability.replace("_", "-")
    return PlanStep(name=name, capability=capability, parameters=parameters, targets=targets)


def _named(past: PastCall) -> str:
    call = past.call
    what = call.arguments.get("command") or f"{call.tool} {call.arguments.get('path', '')}"
    return f"`{one_line(str(what), 80)}` (event {call.seq})"
