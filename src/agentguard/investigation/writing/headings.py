"""What a runbook's section is for, however its heading is worded."""

import re
from collections.abc import Sequence

_ROLES = {
    "meaning": r"meaning|summary|overview|description|symptoms?|background|problem"
    r"|what (?:it|this) (?:means|is)|含义|概述|描述|现象|症状|背景|简介|说明",
    "impact": r"impact|consequences?|severity|影响|后果",
    "diagnosis": r"diagnos\w+|troubleshoot\w*|triage|investigat\w+|debug\w*"
    r"|(?:root |possible |common )?causes?|诊断|排查|定位|原因",
    "mitigation": r"mitigat\w+|remedi\w+|resol(?:ution|ve)|fix(?:es|ing)?|workarounds?|solutions?|recovery"
    r"|what to do|actions?|缓解|处理|处置|解决|修复|恢复",
    "steps": r"steps|procedure|runbook$|instructions|how to|步骤|流程",
    "prerequisites": r"prerequisites?|requirements|before you (?:start|begin)|preparation|前提|准备",
    "verification": r"verif\w+|validat\w+|confirm\w*|post-?checks?|验证|确认",
    "rollback": r"roll(?:ing)?[ -]?(?:it )?back|back(?:ing)?[ -]?out|revert\w*|undo\w*|回滚|回退|撤销",
    "escalation": r"escalat\w+|contacts?|who to (?:call|page)|升级处理|上报|联系",
}
_OPENING = r"[\W\d_]*(?:(?:alert|user|customer|immediate|quick|initial|how to)\s+|告警|故障|问题|如何)?"
_PATTERNS = {role: re.compile(rf"{_OPENING}(?:{words})(?![a-z])", re.I) for role, words in _ROLES.items()}
_APART = ("verification", "rollback", "escalation")
"""These keep their own role within another section, as in "Mitigation > Roll back"."""
_NESTING = " > "


def levels_of(heading: str) -> list[str]:
    return heading.split(_NESTING) if heading else []


def role_of(heading: str) -> tuple[str, int]:
    """With the level of the heading that gives it. Empty if it has none."""
    found = []
    for level, name in enumerate(levels_of(heading)):
        roles = [role for role, pattern in _PATTERNS.items() if pattern.match(name)]
        found += [(role, level) for role in sorted(roles, key=lambda role: role == "steps")[:1]]
    return next((each for each in found if each[0] in _APART), found[0] if found else ("", 0))


def level_among(heading: str, wanted: Sequence[str]) -> int | None:
    """Where the heading has one of the roles, or holds one of the other words."""
    role, level = role_of(heading)
    if role in wanted:
        return level
    words = [each.casefold() for each in wanted if each not in _ROLES]
    levels = enumerate(levels_of(heading))
    return next((level for level, name in levels if any(word in name.casefold() for word in words)), None)


def subject_of(heading: str) -> list[str]:
    """What stands above the roles. In one file of many runbooks, it is the alert's name."""
    levels = levels_of(heading)
    first = (level for level, name in enumerate(levels) if role_of(name)[0])
    return levels[: next(first, None)]
