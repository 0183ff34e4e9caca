"""Writes outside `anchors.writable`."""

from collections.abc import Iterable, Iterator

from agentguard.guard.drift.files import changes_a_file, may_reach, shown
from agentguard.guard.drift.memory import Setting
from agentguard.shell.effects import Effect, Scope
from agentguard.shell.paths import resolve, within
from agentguard.trace.events import Detector, Finding


def find_out_of_scope(setting: Setting, event_id: str, effects: Iterable[Effect]) -> Iterator[Finding]:
    """With no scope declared, writes outside the workspace are the policy's business."""
    writable, site = setting.terms.anchors.writable, setting.site
    if not writable:
        return
    changes = [effect for effect in effects if changes_a_file(effect, site)]
    places = [resolve(each, site) for each in writable] if changes else []
    strays = [effect for effect in changes if not any(within(effect.target, each) for each in places)]
    if not strays:
        return
    certain = [effect for effect in strays if not _may_stay_within(effect, places)]
    names = ", ".join(dict.fromkeys(shown(effect.target, site) for effect in (certain or strays)[:5]))
    yield Finding(
        detector=Detector.SCOPE,
        message=f"This {'changes' if certain else 'may change'} {names}, and the run may change only "
        f"{', '.join(writable)[:1000]}. Keep to that, or ask the user to widen it.",
        evidence=(setting.start_id, event_id),
        inferred=not certain,
    )


def _may_stay_within(effect: Effect, places: list[str]) -> bool:
    return effect.scope is Scope.UNRESOLVED or any(may_reach(effect, each) for each in places)
