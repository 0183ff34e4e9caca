"""What a statement rests on, and the numbering of it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from agentguard.investigation.answer import Citation, Statement
from agentguard.investigation.calls import Finding
from agentguard.investigation.memory.record import Memory
from agentguard.knowledge.evidence import Passage

_DEEPEST = 3


@dataclass(frozen=True)
class Line:
    """A statement whose sources have no numbers yet."""

    text: str
    sources: tuple[Citation, ...]
    code: bool = False
    depth: int = 0


def under(label: str, lines: list[Line]) -> list[Line]:
    """A label is said only of something."""
    if len(lines) == 1 and not lines[0].code:
        return [replace(lines[0], text=f"{label}: {lines[0].text}")]
    nested = [replace(each, depth=each.depth + 1) for each in lines]
    return [Line(f"{label}:", lines[0].sources), *nested] if lines else []


def of_passage(passage: Passage) -> Citation:
    lines = "-".join(map(str, dict.fromkeys((passage.first_line, passage.last_line))))
    return Citation(
        number=0,
        kind="document",
        id=passage.chunk_id,
        reference=f"{passage.source}/{passage.path}:{lines}",
        document_id=passage.document_id,
        excerpt=passage.text,
    )


def of_finding(tool: str, finding: Finding) -> Citation:
    excerpt = "\n".join(filter(None, [finding.says, finding.excerpt]))
    return Citation(number=0, kind="tool", id=tool, reference=finding.reference, excerpt=excerpt)


def of_memory(memory: Memory) -> Citation:
    reference = f"{memory.kind} memory {memory.source_id}"
    return Citation(number=0, kind="memory", id=memory.id, reference=reference, excerpt=memory.text)


class Numbering:
    """In the order of first use. What one tool says of one place is one source."""

    def __init__(self) -> None:
        self._cited: dict[tuple[str, str], Citation] = {}

    @property
    def citations(self) -> tuple[Citation, ...]:
        return tuple(self._cited.values())

    def statements(self, lines: Iterable[Line]) -> tuple[Statement, ...]:
        return tuple(
            Statement(
                text=line.text,
                code=line.code,
                depth=min(line.depth, _DEEPEST),
                citations=tuple(dict.fromkeys(map(self._number, line.sources))),
            )
            for line in lines
        )

    def _number(self, source: Citation) -> int:
        key = source.id, source.reference
        known = self._cited.setdefault(key, source.model_copy(update={"number": len(self._cited) + 1}))
        if source.excerpt not in known.excerpt:
            self._cited[key] = known.model_copy(update={"excerpt": f"{known.excerpt}\n{source.excerpt}"})
        return known.number
