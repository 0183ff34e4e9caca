"""Chooses the skill that a question's words and subjects speak for, and checks its inputs."""

from dataclasses import dataclass
from typing import Final

from agentguard.errors import InvalidInputError
from agentguard.guard.tool_schemas import Schema
from agentguard.investigation.record import Question
from agentguard.investigation.routing.subjects import is_vague, subjects_in
from agentguard.investigation.skills.catalog import Catalog
from agentguard.investigation.skills.fields import choices, compiled
from agentguard.investigation.skills.inputs import Inputs, inputs_of, with_inputs
from agentguard.investigation.skills.skill import Skill
from agentguard.investigation.skills.wording import has_topic, topic_of
from agentguard.text import one_line

USUAL: Final = "runbook"
"""For a question that no skill claims, such as an alert's own text."""
_CARRIED = ("run", "revision", "paths", "topic")
_OWN_PHRASE, _SUBJECT, _PHRASE, _USUAL_FOR, _HINT = 10, 4, 3, 1.5, 1


@dataclass(frozen=True)
class Route:
    intent: str
    skill: Skill
    question: Question
    """With the run, the revision and the other inputs that its text names."""
    why: str


@dataclass(frozen=True)
class _Claim:
    skill: Skill
    weight: float
    place: int
    why: str


def route(question: Question, catalog: Catalog) -> Route:
    given, named = inputs_of(question), subjects_in(question.text)
    if question.skill:
        skill, why = _asked_for(question.skill, catalog), "the asker chose it"
    else:
        skill, why = _chosen(question.text, named | given, catalog)
    named |= _captured(skill, question.text)
    inputs = {name: value for name, value in named.items() if name in skill.inputs} | given
    if not any(name in inputs for name in skill.when.subjects):
        inputs = skill.when.assume | inputs
    _check(skill, inputs, chosen=bool(question.skill))
    return Route(skill.intent or skill.name, skill, with_inputs(question, inputs), why)


def following(question: Question, earlier: Question) -> Question:
    """Fills in what "it" or "this run" meant in the earlier question, unless this one has moved on."""
    given, named, before = inputs_of(question), subjects_in(question.text), inputs_of(earlier)
    kept: Inputs = {name: before[name] for name in ("repository",) if name in before}
    vague = {name for name in ("run", "revision") if name in named and is_vague(name, question.text)}
    if not (given.keys() | named.keys()) - vague - {"repository"} and (vague or not has_topic(question.text)):
        subjects: Inputs = {name: value for name, value in before.items() if name in _CARRIED}
        kept |= subjects or {"topic": topic_of(earlier.text)[:500]}
    return with_inputs(question, kept | given)


def _asked_for(name: str, catalog: Catalog) -> Skill:
    if skill := catalog.get(name):
        return skill
    fix = choices(name, [each.name for each in catalog.all()])
    if catalog.problems:
        fix += " (`agentguard skills check` names files that could not be read.)"
    raise InvalidInputError(f"There is no skill {one_line(name, 80)}", fix=fix)


def _chosen(text: str, inputs: Inputs, catalog: Catalog) -> tuple[Skill, str]:
    claims = [_claim(each, text, inputs, own=not catalog.is_builtin(each.name)) for each in catalog.all()]
    best = max(claims, key=lambda each: (each.weight, -each.place))
    return (best.skill, best.why) if best.weight else (_asked_for(USUAL, catalog), "no other skill claims it")


def _claim(skill: Skill, text: str, inputs: Inputs, *, own: bool) -> _Claim:
    when = skill.when
    subjects = [name for name in when.subjects if name in inputs]
    if when.needs_subject and not subjects:
        return _Claim(skill, 0, 0, "")
    weight = _SUBJECT * bool(subjects) + _USUAL_FOR * any(name in inputs for name in when.usual_for)
    reasons, place = [f"it has the input {' and '.join(subjects)}"] if subjects else [], len(text)
    for patterns, worth in ((when.phrases, _OWN_PHRASE if own else _PHRASE), (when.hints, _HINT)):
        if matches := [found for each in patterns if (found := compiled(each).search(text))]:
            first = min(matches, key=lambda found: found.start())
            weight, place = weight + worth, first.start()
            reasons.insert(0, f"it says “{one_line(first.group(0), 60)}”")
            break
    return _Claim(skill, weight, place, " and ".join(reasons))


def _captured(skill: Skill, text: str) -> Inputs:
    matches = [compiled(each).search(text) for each in reversed((*skill.when.phrases, *skill.when.hints))]
    return {name: value for found in matches if found for name, value in found.groupdict().items() if value}


def _check(skill: Skill, inputs: Inputs, *, chosen: bool) -> None:
    """What only says where the question stands is no fault in a skill that has no use for it."""
    setting = ("repository", "topic") if chosen else ("repository", "topic", "run", "revision", "paths")
    checked = {name: value for name, value in inputs.items() if name in skill.inputs or name not in setting}
    if misfit := Schema(skill.input_schema).misfit(checked):
        raise InvalidInputError(
            misfit.replace("arguments", "inputs", 1).replace("the tool's schema", "its schema"),
            place=f"skill {skill.name}",
            fix=f"It takes {', '.join(skill.inputs) or 'none'}. See `agentguard skills show {skill.name}`.",
        )
