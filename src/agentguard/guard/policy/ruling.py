"""What the rules say about one call.

Precedence: a rule that fails denies. Otherwise deny beats hold, hold beats no match, and an allow lifts
the built-in rules, or those that it names. Order matters only among rewrites: first-match lists
break when two teams' policies are merged.

On a cluster, a namespace's exceptions, rewrites and `programs` can take nothing from what the floor says.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace

from agentguard.guard.calls import effects_of
from agentguard.guard.policy.cel import ExpressionError
from agentguard.guard.policy.compiled import CompiledRule
from agentguard.guard.policy.facts import Facts
from agentguard.guard.policy.rulebook import Rulebook
from agentguard.guard.state import RunState
from agentguard.shell.effects import Effect
from agentguard.trace.events import Arguments, Outcome, ToolCall


@dataclass(frozen=True, slots=True)
class Match:
    rule: CompiledRule
    effect: Effect | None  # None for a rule about the whole call
    place: int | None  # of the effect, among the call's
    facts: Facts
    error: ExpressionError | None = None

    @property
    def outcome(self) -> Outcome | None:
        return Outcome.DENY if self.error else self.rule.spec.decision

    @property
    def reason(self) -> str:
        if self.error:
            return f"The rule could not be evaluated ({self.error}). Ask a person to mend it."
        return self.rule.spec.reason

    def lifts(self, other: "Match") -> bool:
        overrides = self.rule.spec.overrides
        return (
            self.outcome is Outcome.ALLOW
            and other.outcome in (Outcome.HOLD, Outcome.DENY)
            and other.error is None
            and (other.rule.name in overrides if overrides else other.rule.built_in)
            and self.place in (None, other.place)
        )


@dataclass(frozen=True, slots=True)
class Ruling:
    effects: tuple[Effect, ...]  # of the call that would run
    matches: tuple[Match, ...] = ()  # those that stand
    lifted: tuple[tuple[Match, Match], ...] = ()  # each with the exception that lifted it
    rewrite: Arguments | None = None
    rewriter: Match | None = None
    suspected: tuple[Effect, ...] = ()
    """Effects that only a namespace sees, or that its rewrite took away. They may count as drift.

    History does not keep them, or a namespace could make up a passing check.
    """


def rule_on(book: Rulebook, state: RunState, call: ToolCall, *, local_rewrites: bool = True) -> Ruling:
    first = _rule_once(book, state, call)
    rewriter = next((match for match in first.matches if match.rule.rewrite), None)
    if rewriter is None or any(match.error for match in first.matches):
        return first
    local = rewriter.rule in book.local_rules  # the floor's come first, so it has none
    if local and not local_rewrites:
        return first
    try:
        rewrite = {**call.arguments, **_new_arguments(rewriter)}
    except ExpressionError as error:
        return replace(first, matches=(replace(rewriter, error=error),))
    if rewrite == call.arguments:
        return first
    call = call.model_copy(update={"arguments": rewrite})
    if local:  # the floor meets the new call as if the agent had sent it, and may rewrite it in turn
        second = rule_on(book, state, call, local_rewrites=False)
        second = replace(second, suspected=(*second.suspected, *first.effects))
    else:
        second = _rule_once(book, state, call)
    standing = [match for match in first.matches if _outlasts(book, match, rewriter)]
    return replace(
        second,
        matches=(rewriter, *standing, *second.matches),
        rewrite=second.rewrite or rewrite,
        rewriter=second.rewriter or rewriter,
    )


def _outlasts(book: Rulebook, match: Match, rewriter: Match) -> bool:
    """A rewrite answers the built-in rules and its own policy. It cannot talk another policy round."""
    answered = match.rule.built_in or match.rule.policy == rewriter.rule.policy
    return bool(match.rule.spec.decision) and not (answered and book.may_answer(rewriter.rule, match.rule))


def _rule_once(book: Rulebook, state: RunState, call: ToolCall) -> Ruling:
    site = state.site(call.cwd)
    effects = effects_of(call.tool, call.arguments, site, book.catalog)
    ruling = rule_on_effects(book, state, call, effects)
    if book.local_catalog is book.catalog:
        return ruling
    local_effects = effects_of(call.tool, call.arguments, site, book.local_catalog)
    if local_effects == effects:
        return ruling
    return _joined(book, ruling, rule_on_effects(book, state, call, local_effects))


def _joined(book: Rulebook, floor: Ruling, local: Ruling) -> Ruling:
    """Where a namespace's `programs` change a call's effects, the floor's rules judge both readings."""
    matches = [match for match in floor.matches if match.rule not in book.local_rules]
    known = {(match.rule, match.effect) for match in matches}
    matches += [
        match
        for match in local.matches
        if match.rule in book.local_rules or not (match.rule.rewrite or (match.rule, match.effect) in known)
    ]
    suspected = tuple(effect for effect in local.effects if effect not in floor.effects)
    return Ruling(floor.effects, tuple(matches), (*floor.lifted, *local.lifted), suspected=suspected)


def rule_on_effects(book: Rulebook, state: RunState, call: ToolCall, effects: tuple[Effect, ...]) -> Ruling:
    facts = Facts(state, call, effects, with_arguments=book.reads_arguments)
    matches = list(_matches(book, facts, effects))
    if not matches:
        return Ruling(effects)
    exceptions = [match for match in matches if match.outcome is Outcome.ALLOW]

    def lifter(match: Match) -> Match | None:
        lifters = (
            each for each in exceptions if each.lifts(match) and book.may_answer(each.rule, match.rule)
        )
        return next(lifters, None)

    paired = [(match, lifter(match)) for match in matches]
    return Ruling(
        effects,
        matches=tuple(match for match, exception in paired if exception is None),
        lifted=tuple((match, exception) for match, exception in paired if exception),
    )


def _matches(book: Rulebook, facts: Facts, effects: tuple[Effect, ...]) -> Iterator[Match]:
    for policy in book.policies:
        trials: list[tuple[CompiledRule, int | None]]
        trials = [(rule, None) for rule in policy.rules_on_call(facts.tool)]
        trials += [(rule, place) for place, effect in enumerate(effects) for rule in policy.rules_on(effect)]
        for rule, place in sorted(trials, key=lambda trial: trial[0].position):
            outcome = rule.condition.outcome(facts.read_by(rule.condition, place))
            if outcome is not False:
                effect = None if place is None else effects[place]
                yield Match(rule, effect, place, facts, None if outcome is True else outcome)


def _new_arguments(match: Match) -> Arguments:
    values = {
        name: expression.value(match.facts.read_by(expression, match.place))
        for name, expression in match.rule.rewrite.items()
    }
    try:
        arguments: Arguments = json.loads(json.dumps(values, allow_nan=False))
    except (TypeError, ValueError):
        raise ExpressionError("its rewrite gave a value that JSON cannot hold") from None
    return arguments
