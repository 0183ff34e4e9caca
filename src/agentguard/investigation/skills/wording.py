"""A question's language, and its words apart from those that only frame it."""

import re

from agentguard.investigation.skills.fields import Language
from agentguard.knowledge import terms as knowledge

_HAN = re.compile(r"[\u4e00-\u9fff]")
_KANA = re.compile(r"[\u3040-\u30ff]")
_FRAMING = re.compile(
    r"""\b(?:(?:and\s+)?what\s+do(?:es)?\s+(?:our|the|my)\s+(?:runbooks?|playbooks?|docs?)\s+say(?:\s+(?:about|for|on))?
      |(?:is\s+there|show\s+me|find|what\s+is|where\s+is)\s+(?:a|the|our)\s+(?:runbook|playbook)(?:\s+(?:for|on|about))?
      |(?:and\s+)?what\s+(?:should|do|can)\s+(?:i|we)\s+do(?:\s+(?:about|when|if|now))?
      |(?:and\s+)?how\s+(?:do|can|should|would)\s+(?:i|we|you)(?:\s+(?:fix|mitigate|resolve|handle|troubleshoot)(?:\s+it)?)?
      |what\s+do\s+we\s+know\s+(?:about|of)|summari[sz]e(?:\s+the\s+evidence)?(?:\s+(?:on|about|for))?
      |(?:make|write|give\s+me|draft)\s+a\s+(?:validation\s+|rollback\s+)?plan(?:\s+(?:for|to))?
      |(?:validation|verification)\s+plan(?:\s+for)?|(?:what\s+are\s+)?the\s+steps\s+(?:to|for)
      |(?:is|are|keeps?)\s+(?:firing|paging(?:\s+me)?)|(?:i|we)\s+(?:got|was|were)\s+paged(?:\s+(?:for|by|about))?
      |tell\s+me\s+about|walk\s+me\s+through|please)\b
    |^\s*(?:explain|describe|triage|plan)\b:?
    |请问|请|帮我|(?:应该|该)?怎么(?:办|处理|解决|排查|修复)|(?:应该|该)?如何(?:处理|解决|排查|修复)|是什么意思
    |(?:运维|操作)?手册(?:里|上|中)?(?:是)?怎么说的?|(?:解释|介绍|总结|汇总)(?:一下)?|(?:制定|做)(?:一个|一份|个)?计划""",
    re.IGNORECASE | re.VERBOSE,
)
_CHECKING = re.compile(
    r"\b(?:and\s+)?(?:verify|validate|roll\s*(?:it\s+|this\s+|that\s+)?back)(?:\s+(?:it|that|the\s+fix(?:\s+for|\s+of)?))?\b"
    r"|(?:如何|怎么|怎样)?(?:验证|回滚)|的修复",
    re.IGNORECASE,
)
_POINTING = re.compile(
    r"""\b(?:run_\w+|[0-9a-f]{7,40}|head|runs?|agents?|commits?|chang(?:e[sd]?|ing)|pr|diff|last|latest|next|again
      |fix(?:ed)?|fail\w*|went|wrong|root|cause|happened|mitigat\w+|diagnos\w+|impact|touch\w*|affect\w*|review
      |compare|work(?:s|ed)|safe|sure|know|check|steps?|tests?|evaluation|results?|report)\b
    |这次|这个|最近|一次|运行|失败|提交|改动|变更|然后|之后|影响|原因|修复|审查|和""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_EDGES = " ,.:;?!-\uff0c\u3002\uff1a\uff1b\uff1f\uff01"


def language_of(text: str) -> Language:
    return "zh" if _HAN.search(text) and not _KANA.search(text) else "en"


def topic_of(text: str) -> str:
    """What to search for. "What does our runbook say" is in no runbook, and would count against each."""
    bare = _FRAMING.sub(" ", text)
    return text if bare == text else " ".join(bare.split()).strip(_EDGES)


def without_checking(text: str) -> str:
    """What is to be verified or rolled back."""
    return " ".join(_CHECKING.sub(" ", text).split()).strip(_EDGES)


def has_topic(text: str) -> bool:
    """Beyond the run or the change that it points at. "Why did this run fail?" has none."""
    return bool(telling_terms(_POINTING.sub(" ", without_checking(topic_of(text)))))


def telling_terms(text: str) -> set[str]:
    return set(knowledge.telling_terms(text))


def share(terms: set[str], text: str) -> float:
    """Of the terms, how many the text holds."""
    return len(terms & knowledge.terms_in(text)) / len(terms) if terms else 0
