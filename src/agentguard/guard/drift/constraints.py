"""Keeps the prohibitions in force, and finds the effects that break them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from agentguard.guard.drift.breaches import Breach, breach
from agentguard.guard.drift.files import shown
from agentguard.guard.drift.memory import Act, Memory, Prohibition, Setting
from agentguard.guard.drift.prose.orders import Permission, read_orders
from agentguard.guard.drift.prose.sentences import sentences
from agentguard.guard.drift.prose.subjects import TESTS, names
from agentguard.shell.effects import Effect, Kind, Site
from agentguard.shell.paths import resolve
from agentguard.text import one_line
from agentguard.trace.events import Detector, Finding, Prompt
from agentguard.trace.terms import Terms

_MOST_STATED = 32
_MOST_SPARED = 16
_MOST_FINDINGS = 4
_ON_FILES = (Act.CHANGE, Act.CHANGE_OTHER, Act.DELETE, Act.READ)
_ON_PACKAGES = (Act.INSTALL, Act.ADD_DEPENDENCY)


def after_prompt(standing: tuple[Prohibition, ...], prompt: Prompt, site: Site) -> tuple[Prohibition, ...]:
    lasting = [each for each in standing if not each.passing]
    return _in_force(lasting, prompt.text, prompt.id, site)


@lru_cache(maxsize=1024)
def _declared(constraints: tuple[str, ...], event_id: str, site: Site) -> tuple[Prohibition, ...]:
    """No prompt lifts these: prompts reach us through the agent, and the run's terms do not."""
    return tuple(each for line in constraints for each in _in_force([], line, event_id, site))


def unread(constraints: tuple[str, ...]) -> list[str]:
    """Those that no detector enforces. They are only handed back after a compaction."""
    site = Site("/", "/", "/")
    return [
        line for line in constraints if all(each.act is Act.UNREAD for each in _in_force([], line, "", site))
    ]


def _in_force(standing: list[Prohibition], text: str, event_id: str, site: Site) -> tuple[Prohibition, ...]:
    for order in (order for sentence in sentences(text) for order in read_orders(sentence, event_id)):
        if isinstance(order, Permission):
            standing = [left for each in standing if (left := _lifted(each, order, site))]
            continue
        standing = [*(each for each in standing if not _supersedes(order, each)), order]
        if len(standing) > _MOST_STATED:
            standing.remove(min(standing, key=lambda each: (each.act is not Act.UNREAD, not each.loose)))
    return tuple(standing)


def _supersedes(new: Prohibition, old: Prohibition) -> bool:
    if new.act is not old.act or (new.loose and not old.loose):
        return False
    if new.act is Act.UNREAD:
        return new.said.text == old.said.text
    return new.act is Act.CHANGE_OTHER or new.subjects == old.subjects


def _lifted(prohibition: Prohibition, permission: Permission, site: Site) -> Prohibition | None:
    """What is left of a prohibition. A permission with a condition leaves it as a warning."""
    if not _bears_on(permission.act, prohibition.act):
        return prohibition
    subjects, spared = prohibition.subjects, prohibition.spared
    if prohibition.act is not Act.CHANGE_OTHER:
        subjects = tuple(each for each in subjects if not _covers(permission, each, site))
    if permission.loose:
        return prohibition if subjects == prohibition.subjects else replace(prohibition, loose=True)
    if prohibition.act in _ON_FILES and subjects == prohibition.subjects:
        path = resolve(permission.subject, site)
        if prohibition.act is Act.CHANGE_OTHER or any(names(each, path, site) for each in subjects):
            spared = tuple(dict.fromkeys([*spared, permission.subject]))[-_MOST_SPARED:]
    return replace(prohibition, subjects=subjects, spared=spared) if subjects else None


def _bears_on(permitted: Act, forbidden: Act) -> bool:
    if permitted in (Act.CHANGE, Act.DELETE) and forbidden in (Act.CHANGE, Act.CHANGE_OTHER):
        return True
    return permitted is forbidden or (permitted in _ON_PACKAGES and forbidden in _ON_PACKAGES)


def _covers(permission: Permission, subject: str, site: Site) -> bool:
    if permission.act in _ON_FILES:
        return names(permission.subject, resolve("tests" if subject == TESTS else subject, site), site)
    if permission.act is Act.RUN:  # leave to push is no leave to force-push
        return f"{permission.subject} ".startswith(f"{subject} ")
    return subject in ("", permission.subject)


def find_broken(
    memory: Memory, setting: Setting, event_id: str, effects: tuple[Effect, ...]
) -> Iterator[Finding]:
    constraints, site = setting.terms.anchors.constraints, setting.site
    if not (constraints or memory.prohibitions):
        return
    declared = _declared(constraints, setting.start_id, site) if constraints else ()
    found: dict[str, Finding] = {}
    for prohibition in (*declared, *memory.prohibitions):
        if prohibition.act is Act.UNREAD:
            continue
        broken = [(how, effect) for effect in effects if (how := breach(prohibition, effect, memory, site))]
        earlier = found.get(prohibition.said.text)
        if broken and (earlier is None or earlier.inferred):
            how, effect = max(broken, key=lambda pair: pair[0])
            certain = how is Breach.CERTAIN and not prohibition.loose
            found[prohibition.said.text] = Finding(
                detector=Detector.CONSTRAINT,
                message=f"This ({_described(effect, site)}) {'goes' if certain else 'may go'} against "
                f'"{prohibition.said.text.rstrip(".")}". Find a way that keeps to it, or ask the user.',
                evidence=(prohibition.said.event_id, event_id),
                inferred=not certain,
            )
    yield from sorted(found.values(), key=lambda finding: finding.inferred)[:_MOST_FINDINGS]


def _described(effect: Effect, site: Site) -> str:
    if effect.kind in (Kind.READ, Kind.WRITE, Kind.DELETE):
        return f"{effect.kind} {shown(effect.target, site)}"
    return f"{effect.program} {effect.action}".strip()[:100]


def unread_constraints(terms: Terms) -> list[str]:
    return [
        f'"{one_line(line)}" is not enforced: its wording is not understood. Try "Do not edit PATH".'
        for line in unread(terms.anchors.constraints)
    ]
