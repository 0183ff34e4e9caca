"""The evidence graph: what the passages of an answer link to, by Markdown links and wiki links."""

import re
from collections.abc import Sequence

from agentguard.knowledge.base import Base
from agentguard.knowledge.evidence import Passage
from agentguard.knowledge.packing import Need, Wanted, is_remedy

HOPS = 2
_MOST_LINKS = 4
_MOST_PASSAGES = 6
_POINTER = 200
"""A passage with a link and so few characters leaves the matter to the other document."""
_FADING = 0.8


async def followed(base: Base, namespace: str, wanted: Sequence[Wanted]) -> list[Wanted]:
    """A second hop is taken only from a passage that was itself pointed to."""
    brought: list[Wanted] = []
    origins = {each.passage.chunk_id: each for each in wanted if each.need < Need.OTHER_CONTEXT}
    visited = {(wanted[0].passage.document_id, "")} if wanted else set()
    for _ in range(HOPS):
        if not origins:
            break
        documents = list({each.passage.document_id for each in origins.values()})
        links = [
            link
            for link in await base.linked(namespace, documents)
            if link.chunk_id in origins and (link.to_document, link.anchor) not in visited
        ]
        links.sort(key=lambda link: (_need(origins[link.chunk_id]), origins[link.chunk_id].need))
        del links[_MOST_LINKS:]
        targets = await base.passages_of(namespace, [link.to_document for link in links])
        reached = []
        for link in links:
            visited.add((link.to_document, link.anchor))
            origin = origins[link.chunk_id]
            update = {"via": "link", "score": round(_FADING * origin.passage.score, 4)}
            for passage in _meant(targets.get(link.to_document, []), link.anchor, _need(origin)):
                reached.append(Wanted(_need(origin), passage.model_copy(update=update)))
        brought += reached
        origins = {
            each.passage.chunk_id: each for each in reached if each.need is _need(each) is Need.POINTED_TO
        }
    return brought


def _need(origin: Wanted) -> Need:
    passage = origin.passage
    defers = is_remedy(passage) or len(passage.text) <= _POINTER
    return Need.POINTED_TO if defers and origin.need <= Need.INQUIRY else Need.OTHER_CONTEXT


def _meant(whole: Sequence[Passage], anchor: str, need: Need) -> list[Passage]:
    """The section that the link names, or else how the document opens and what it says to do."""
    named = [each for each in whole if anchor and _slug(anchor) in map(_slug, each.heading.split(" > "))]
    remedies = [each for each in whole[1:] if is_remedy(each) and need is Need.POINTED_TO]
    return (named or [*whole[:1], *remedies])[:_MOST_PASSAGES]


def _slug(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())
