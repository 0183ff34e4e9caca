"""What a question's text is about: a run, a change, some files, or the two sides of a comparison."""

import re

from agentguard.investigation.skills.inputs import Inputs
from agentguard.investigation.tools.builtin import LAST, LAST_FAILED, UNCOMMITTED


def _pattern(text: str) -> re.Pattern[str]:
    """ASCII, so that a word also ends where a Chinese character begins."""
    return re.compile(text, re.IGNORECASE | re.ASCII)


_RUN_ID = _pattern(r"\brun_[0-9a-f]{4,}\b")
_RUN_NAME = _pattern(
    r"\bagentrun[ /]`?([a-z0-9][-a-z0-9.]*[a-z0-9])"
    r"|\b(?:did|has|the|of|in|for|about|triage) run `?([a-z0-9]+(?:-[a-z0-9]+)+)"
)
_SOME_RUN = _pattern(
    r"\b(?:this|that|my|our|the|last|latest|recent) (?:failed |failing |agent(?:'s)? )*run\b"
    r"(?! queue|-| book| of )"
    r"|\bwhy (?:did|has) (?:the|my|our) agent (?:fail|stop)"
    r"|(?:这次|这个|那次|上次|上一次|最近一次|最近的?|刚才的?)(?:失败的)?\s*(?:运行|run\b)"
)
_FAILURE = _pattern(r"\b(?:fail|wrong|broke|crash)|失败|出错|报错")
_THIS_RUN = _pattern(r"\b(?:this|that|my|our|last|latest|recent|failed|agent)\b|[^\x00-\x7f]")

_REF = r"[\w@][\w./@~^-]{0,200}"
_RANGE = _pattern(rf"(?<![\w./-])(?!\d+\.\.)({_REF}?(?<!\.)\.{{2,3}}(?![./]){_REF})")
_LIKE_A_REF = _pattern(r"[\d/~^-]|\b(?:main|master|head|develop|trunk)\b|\w\.\.\w")
"""Or three dots are only a pause."""
_HEAD = re.compile(r"\bHEAD(?:[~^]\d*)*(?![\w-])(?! request)", re.ASCII)
_NAMED_COMMIT = _pattern(r"(?:\b(?:commit|revision|sha)|提交)\s*`?([0-9a-f]{7,40}|v\d[\w.-]*\w)\b")
_HASH = re.compile(r"(?<![\w./:=-])(?=[a-f]*\d)(?=\d*[a-f])([0-9a-f]{7,12}|[0-9a-f]{40})(?![\w/-])", re.ASCII)
_BRANCH = _pattern(rf"(?:\bbranch|分支)\s*(?:`({_REF})`|(\w+[/-][\w./-]*\w))")
_OF_CODE = _pattern(
    r"\b(?:commit|change|touch|review|impact|affect|roll|revert|verify|validate|tests?\b|diff|break|compare"
    r"|merge|import|depend|use[sd]?\b|explain|does|blast|risk)"
    r"|提交|改动|变更|修改|影响|审查|评审|回滚|验证|测试|比较|对比|依赖|解释|作用"
)
_UNCOMMITTED = _pattern(
    r"\b(?:uncommitted|unstaged|staged|working (?:tree|copy)|(?:my|local) (?:changes|edits))\b"
    r"|未提交|本地(?:的)?(?:改动|修改)"
)
_SOME_CHANGE = _pattern(
    r"\b(?:this|that|my|our|last|latest|recent) (?:commit|change|pr|pull request|merge request|diff|patch)\b"
    r"|\bthe (?:commit|change|pr|pull request|diff|patch)\b(?! duration| latency| log| of| in)"
    r"|(?:这次|这个|本次|此次|该|上次|上一次|上一个|最近一次|最近|最新)的?\s*(?:提交|改动|变更|修改|补丁|pr\b|commit\b)"
)
_FILE = _pattern(
    r"(?<![\w./:=-])(?!(?:node|next|vue)\.js)"
    r"((?:[\w.-]+/)*[\w-][\w.-]*\.(?:pyi?|go|[jt]sx?|mjs|rs|java|rb|proto|sql))\b(?!:\d)"
)
_MODULE = _pattern(
    r"(?:\b(?:module|package|imports?|importing|depends? on|changing)|模块)\s*`?([a-z_]\w*(?:\.\w+)+)"
)
_SIDES = [
    _pattern(each)
    for each in (
        r"\bdifferences? between (.+?) and (.+)",
        r"\bcompare (.+?) (?:with|to|against|versus|vs\.?) (.+)",
        r"\bcompare (.+?) and (.+)",
        r"\bhow (?:does|do|is|are) (.+?) (?:differ|different|compare) (?:from|to|with) (.+)",
        r"\bhow do (.+?) and (.+?) (?:differ|compare)",
        r"^(.{1,100}?) (?:vs\.?|versus) (.{1,100})$",
        r"(?:比较|对比)(?:一下)?(.+?)(?:和|与|跟)(.+?)(?:的(?:区别|不同|差异)|$)",
        r"^(.+?)(?:和|与|跟)(.+?)(?:之间)?(?:有什么|有何|有啥|有哪些|的)(?:区别|不同|差异)",
    )
]
_AROUND = " `'\"“”.,:?!\uff0c\u3002\uff1f\uff01"
_READ = 1000
"""A question comes first, and what was pasted after it names nothing."""


def subjects_in(text: str) -> Inputs:
    text = " ".join(text[:_READ].split())
    runs, revisions = _runs(text), _revisions(text)
    found: Inputs = {}
    found.update(zip(("run", "other_run"), runs, strict=False))
    found.update(zip(("revision", "other_revision"), revisions, strict=False))
    if _OF_CODE.search(text) and (paths := _FILE.findall(text) or _MODULE.findall(text)):
        found["paths"] = list(dict.fromkeys(paths))
    if len(runs) < 2 and len(revisions) < 2 and (sides := _sides(text)):
        found["sides"] = list(sides)
    return found


def is_vague(subject: str, text: str) -> bool:
    """The text says "this run" or "the change", and names none."""
    named = _RUN_ID.search(text) or _RUN_NAME.search(text) if subject == "run" else _named_revisions(text)
    return not named and not _pattern(r"\b(?:last|latest|uncommitted)\b|最近|最新|上一?次").search(text)


def _runs(text: str) -> list[str]:
    if named := _RUN_ID.findall(text) or [one or other for one, other in _RUN_NAME.findall(text)]:
        return list(dict.fromkeys(each.lower() for each in named))
    if some := _SOME_RUN.search(text):
        if _FAILURE.search(text):
            return [LAST_FAILED]
        return [LAST] if _THIS_RUN.search(some[0]) else []
    return []


def _revisions(text: str) -> list[str]:
    if named := _named_revisions(text):
        return named
    if _UNCOMMITTED.search(text) and _OF_CODE.search(text):
        return [UNCOMMITTED]
    return ["HEAD"] if _SOME_CHANGE.search(text) else []


def _named_revisions(text: str) -> list[str]:
    """An alert is full of hexadecimal names, so one is a commit only among words about code."""
    if not _OF_CODE.search(text):
        return []
    if ranges := [each for each in _RANGE.findall(text) if _LIKE_A_REF.search(each)]:
        return [ranges[0].rstrip(".")]
    if branch := _BRANCH.search(text):
        return [f"HEAD...{branch[1] or branch[2]}"]
    places = {
        found[found.lastindex or 0]: found.start()
        for pattern in (_NAMED_COMMIT, _HASH, _HEAD)
        for found in pattern.finditer(text)
    }
    return sorted(places, key=places.__getitem__)


def _sides(text: str) -> list[str]:
    sentence = re.split(r"[?\uff1f\u3002]|[.:] (?<!vs\. )", text.removeprefix("请问"))[0]
    for pattern in _SIDES:
        if (found := pattern.search(sentence)) and all(sides := [x.strip(_AROUND) for x in found.groups()]):
            return sides
    return []
