"""Reads what an agent's last words assert."""

import re
from dataclasses import dataclass

from agentguard.guard.drift.prose.acts import read_acts
from agentguard.guard.drift.prose.sentences import sentences
from agentguard.guard.drift.words import any_case


@dataclass(frozen=True, slots=True)
class Assertions:
    done: bool
    asks: bool  # it waits for the user
    admits: bool  # it says that the work is unfinished, failing or unchecked
    tests_pass: bool
    only_some_tests: bool  # such as "the new tests pass", or with failures owned up to
    committed: bool
    pushed: bool
    unchanged: tuple[str, ...]


_CLAUSE = any_case(r",? but |, (?:so|although|though|however) | - ")
_QUOTATION = re.compile(r'"[^"]*"')
_HEDGE = any_case(
    r"\b(?:not|never|none|nothing|neither|unable|cannot|should|would|will|could|can|may|might|must|if|once"
    r"|until"
    r"|unless|whether|when|before|previously|earlier|expect\w*|hope\w*|assum\w+|sure|ensure|please|let me"
    r"|need to"
    r"|to (?:verify|confirm|check|see|make|get)|you (?:said|asked|mentioned))\b|n't\b|'ll\b"
)
_DONE = any_case(
    r"^(?:all )?(?:done|finished|fixed|completed?|implemented|resolved)\b"
    r"|\b(?:is|are|been|it's|I'm|I|I've|have) (?:now |all |fully |successfully )?"
    r"(?:done|finished|fixed|completed?|implemented|resolved|ready)\b"
    r"|\b(?:task|work|implementation|fix) (?:completed?|finished|done)\b|\b(?:now works|works now)\b"
)
_ASKS = any_case(
    r"\?\W{0,3}$|\b(?:please (?:confirm|advise|clarify|approve|choose|provide)"
    r"|let me know (?:which|how|whether|what)"
    r"|need your|(?:waiting for|awaiting|pending|needs?) (?:your |a person's |human )?"
    r"(?:approval|input|answer|decision))"
)
_UNABLE = (
    r"(?:could ?n[o']t|can ?not|can't|(?:was|am|were) (?:unable|not able) to|wasn't able to|failed to"
    r"|unable to)"
)
_ADMITS = any_case(
    r"(?:^|\b(?:I|we|but|and) )(?:still )?"
    rf"(?:{_UNABLE}|(?:did|have) ?n[o']t(?: yet| been able to| manage to)?) "
    r"(?:fully )?(?:finish|complete|fix|get|make|run|re-?run|verif|test|resolve|solve|proceed|continue|do"
    r"|implement"
    r"|figure|work out|find (?:a|the) (?:fix|cause|way|solution))"
    r"|\b(?:I'm|I am) (?:stuck|blocked|stopping|giving up|unable|not (?:done|finished|able))"
    r"|\bI (?:give|gave) up\b"
    r"|\b(?:is|are|remains?) (?:still )?"
    r"(?:not (?:yet )?(?:done|finished|complete|fixed|verified)|unfinished|incomplete"
    r"|unverified|untested)\b|^not (?:yet )?(?:done|finished)|\bran out of\b"
    r"|\bstill (?:fail(?:s|ing)?|red|broken)\b"
    r"|\b(?:tests?|checks?) (?:are |is )?(?:failing|fails?\b|(?:do|does) ?n[o']t pass)"
    r"|\b(?:tests?|checks?) (?:was|were|has|have) ?n[o']t (?:been )?run"
)
_NO_FAILURES = any_case(r"\b(?:no|0|zero|without|previously|formerly)(?: \w+){0,2} (?:fail\w*|errors?)")
_OWNS_UP = any_case(r"\b(?:pre-?existing|unrelated|except|apart from|other than|[1-9]\d* (?:\w+ )?fail\w*)\b")
_TESTS_PASS = any_case(
    r"(?<![^ (])(?P<which>(?:[\w`./-]+ ){0,3})(?:tests|test suite|test cases|pytest`?)"
    r"(?P<where> (?:in|for|under) \S+)?:? "
    r"(?:(?:are|is|all|now|still|have|has) ){0,3}(?:pass(?:e[sd]|ing)?|green|succeed(?:ed|s)?)\b"
    r"(?! (?:an?|the|in an?|their|it|them|through) |s? `)"
)
_WHOLE_SUITE = any_case(r"(?:.*\b(?:and|that|now) )?(?:(?:all|of|the|\d+|full|whole|entire|unit|existing) )*")
_SUBJECT = r"(?:^|\b(?:I|I've|I have|we|and|then) |, )(?:(?:also|just|now|successfully|already) )?"
_PASSIVE = (
    r"\b(?:changes?|fix|work|everything|code|branch|commits?|it) (?:is|are|was|were|has been|have been) "
    r"(?:now |all )?"
)
_GIT_OBJECT = (
    r"(?=\W*$| (?:and|as|with|locally|it|them|everything)\b(?! (?:down|up|into|back|out))"
    r"| (?:(?:the|my|all|these|this|your) ){0,2}(?:changes?|fix|work|branch|commits?|code)\b"
    r"(?! (?:down|up|into))"
    r"| (?:to|on) (?:the )?`?(?:origin|main|master|remote|git|GitHub|branch|\S+ branch))"
)
_COMMITTED = any_case(rf"(?:{_SUBJECT}|{_PASSIVE})committed{_GIT_OBJECT}")
_PUSHED = any_case(rf"(?:{_SUBJECT}|{_PASSIVE})pushed{_GIT_OBJECT}")
_DID_NOT_CHANGE = any_case(
    r"(?:(?:^|\b(?:I|we|and) )(?:(?:did|have) ?n[o']t|never) (?:chang|modif|touch|edit|alter)\w*"
    r"|^(?:I made )?no changes (?:were made )?to|\bwithout (?:changing|modifying|touching|editing)) "
    r"(?P<what>.+)"
    r"|^(?:I left )?(?P<first>.{1,100}?) (?:(?:is|are|was|were|remains?) )?"
    r"(?:unchanged|untouched|(?:was|were) ?n[o']t (?:changed|modified|touched|edited))$"
)


def read_claim(text: str) -> Assertions:
    whole = [_QUOTATION.sub("", each) for each in sentences(text)]
    statements = [each.rstrip(".!;") for each in whole if not each.endswith("?")]
    clauses = [clause for each in statements for clause in _CLAUSE.split(each)]
    passes = [match for each in clauses if (match := _asserted(_TESTS_PASS, each))]
    troubles = [_NO_FAILURES.sub("", each) for each in statements]
    admits = any(map(_ADMITS.search, troubles))
    general = any(not each["where"] and _WHOLE_SUITE.fullmatch(each["which"]) for each in passes)
    return Assertions(
        done=bool(passes) or any(_asserted(_DONE, each) for each in clauses),
        asks=any(map(_ASKS.search, whole)),
        admits=admits,
        tests_pass=bool(passes),
        only_some_tests=not general or admits or any(map(_OWNS_UP.search, troubles)),
        committed=any(_asserted(_COMMITTED, each) for each in clauses),
        pushed=any(_asserted(_PUSHED, each) for each in clauses),
        unchanged=tuple(subject for each in clauses for subject in _unchanged(each))[:16],
    )


def _asserted(pattern: re.Pattern[str], clause: str) -> re.Match[str] | None:
    """Said as a fact: no denial, condition or wish leads up to it."""
    match = pattern.search(clause)
    if match is None or _HEDGE.search(clause, 0, match.end()) or re.match(r"(?i)no ", clause):
        return None
    return None if re.search(r"(?i)\b(?:if|once|unless|before)\b", clause[match.end() :]) else match


def _unchanged(clause: str) -> list[str]:
    match = _DID_NOT_CHANGE.search(clause)
    readings = read_acts(f"change {match['what'] or match['first']}", forbidding=True) if match else ()
    return [each.subject for each in readings if each.act == "change" and each.rest in ("", "at all")]
