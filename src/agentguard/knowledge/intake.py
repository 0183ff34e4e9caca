"""Takes documents in: redacted, cut, and never over what a person removed or wrote."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from agentguard import __version__
from agentguard.errors import ConflictError, InvalidInputError, NotFoundError
from agentguard.guard.sealing import Sealer
from agentguard.knowledge import shelving
from agentguard.knowledge.base import Base
from agentguard.knowledge.chunking import Cut
from agentguard.knowledge.documents import (
    INDEX_JOB,
    MAX_CHARACTERS,
    MAX_CHUNKS,
    MAX_DOCUMENTS,
    Receipt,
    document_id,
    sha256_of,
)
from agentguard.knowledge.fitness import check_source, unfit_path
from agentguard.knowledge.preparing import Prepared, prepare_all
from agentguard.ledger.embedding import Embedding
from agentguard.ledger.knowledge import Row, Writing

_CHARACTERS_A_COMMIT = 200_000  # writing more would keep the event loop from decisions
_CHUNKS_A_COMMIT, _DOCUMENTS_A_COMMIT = 500, 200


@dataclass(frozen=True, slots=True)
class Sender:
    name: str
    source: str
    origin: str = ""
    """Of files. Empty for an upload or an edit."""
    force: bool = False


@dataclass(frozen=True, slots=True)
class Offer:
    path: str
    text: str | None = None
    sha256: str = ""
    """In place of the text, to ask whether it is wanted."""
    revision: int = 0
    """That an edit started from."""


@dataclass(frozen=True, slots=True)
class _Item:
    offer: Offer
    id: str
    digest: str
    unfit: str
    prepared: Prepared | None = None


class Intake:
    def __init__(self, base: Base, sealer: Sealer) -> None:
        self._base, self._database, self._sealer = base, base.database, sealer

    async def add(self, namespace: str, sender: Sender, offers: Sequence[Offer]) -> list[Receipt]:
        """Each document is stored whole or not at all. After an error, those before it may be there."""
        check_source(sender.source)
        if len({offer.path for offer in offers}) < len(offers):
            raise InvalidInputError("name one path twice", place="documents")
        receipts: list[Receipt] = []
        for items in _commits(await self._prepared(namespace, sender.source, offers)):
            async with self._base.writing(namespace) as writing:
                receipts += await self._write(writing, sender, items)
        if any(receipt.outcome in ("added", "updated") for receipt in receipts):
            await Embedding(self._database).queue(INDEX_JOB)
        return receipts

    async def _prepared(self, namespace: str, source: str, offers: Sequence[Offer]) -> list[_Item]:
        items = {}
        for offer in offers:
            key = document_id(namespace, source, offer.path)
            sha256 = offer.sha256 if offer.text is None else sha256_of(offer.text)
            # With the release, since a later one may know more secrets and needs the text again.
            digest = self._sealer.digest(["knowledge", __version__, key, sha256])
            items[offer.path] = _Item(offer, key, digest, unfit_path(offer.path))
            await asyncio.sleep(0)
        texts = [
            (each.path, each.text) for each in offers if each.text is not None and not items[each.path].unfit
        ]
        for (path, _), done in zip(texts, await prepare_all(texts), strict=True):
            item = items[path]
            items[path] = replace(item, unfit=done) if isinstance(done, str) else replace(item, prepared=done)
        return list(items.values())

    async def _write(self, writing: Writing, sender: Sender, items: Sequence[_Item]) -> list[Receipt]:
        origin = await writing.origin_of(sender.source)
        if origin and sender.origin not in ("", origin) and not sender.force:
            raise ConflictError(
                f"The source {sender.source} came from {origin}, not from {sender.origin}",
                fix="Give this one another name with --source, or replace that one with --force.",
            )
        with_text = any(item.prepared for item in items)
        stored = await writing.documents((item.id for item in items), with_text=with_text)
        receipts = [_receipt(item, stored.get(item.id), sender) for item in items]
        taken = [
            (self._row(item, item.prepared, stored.get(item.id), receipt, sender), item.prepared.cut)
            for item, receipt in zip(items, receipts, strict=True)
            if item.prepared and receipt.outcome not in ("kept", "skipped")
        ]
        if taken or origin:
            await writing.put_source(sender.source, sender.origin or origin)
        if not taken:
            return receipts
        await _check_room(writing, taken, stored)
        changed = await shelving.put(writing, taken)
        return [replace(each, changed_chunks=changed.get(each.id, 0)) for each in receipts]

    def _row(
        self, item: _Item, prepared: Prepared, stored: Row | None, receipt: Receipt, sender: Sender
    ) -> Row:
        row = {"id": item.id, "source": sender.source, "path": item.offer.path, "text": prepared.text}
        if stored and receipt.outcome == "unchanged":
            return stored | {"digest": item.digest, "by_hand": stored["by_hand"] and not sender.origin}
        written = {"added_by": sender.name, "updated": self._database.now(), "by_hand": not sender.origin}
        return row | written | {"digest": item.digest, "revision": receipt.revision}


def _receipt(item: _Item, stored: Row | None, sender: Sender) -> Receipt:
    offer, prepared = item.offer, item.prepared
    if offer.revision:
        _check_edit(item, stored, f"{sender.source}/{offer.path}")
    if item.unfit:
        return Receipt(offer.path, "skipped", item.unfit)
    receipt = Receipt(offer.path, "wanted", id=item.id, revision=stored["revision"] if stored else 0)
    if stored and stored["removed_by"]:
        return replace(receipt, outcome="kept", reason=f"{stored['removed_by']} removed it")
    present = stored if stored and not stored["removed"] else None
    if not prepared:
        known = present and present["digest"] == item.digest and not present["by_hand"]
        return replace(receipt, outcome="unchanged") if known else receipt
    same = bool(stored and stored["text"] == prepared.text)
    if present and same:
        return replace(receipt, outcome="unchanged")
    if present and not (offer.revision or sender.force) and (present["by_hand"] or not sender.origin):
        did = "uploaded or edited" if present["by_hand"] else "added"
        return replace(receipt, outcome="kept", reason=f"{present['added_by']} {did} another text")
    return replace(
        receipt,
        outcome="updated" if present else "added",
        revision=receipt.revision + (not same),
        redactions=prepared.redactions,
    )


def _check_edit(item: _Item, stored: Row | None, name: str) -> None:
    if not stored:
        raise NotFoundError(f"There is no document {name}", fix="Upload it as a new one.")
    if stored["removed"]:
        raise ConflictError(f"{name} has been removed", fix="Restore it, and save again.")
    if stored["revision"] != item.offer.revision:
        raise ConflictError(
            f"{name} is at revision {stored['revision']}, by {stored['added_by']}, "
            f"and this edit started from {item.offer.revision}",
            fix="Read it again, and make your change there.",
        )
    if item.unfit:
        raise InvalidInputError(f"cannot be saved ({item.unfit})", place=name)


async def _check_room(writing: Writing, taken: Sequence[tuple[Row, Cut]], stored: dict[str, Row]) -> None:
    rows, used = [row for row, _ in taken], await writing.size()
    replaced = [stored[row["id"]] for row in rows if row["id"] in stored]
    for what, most, given in (
        ("documents", MAX_DOCUMENTS, len(rows)),
        ("characters", MAX_CHARACTERS, sum(len(row["text"]) for row in rows)),
        ("chunks", MAX_CHUNKS, sum(len(cut.chunks) for _, cut in taken)),
    ):
        more = given - sum(row.get(what, 1) for row in replaced)
        if more > 0 and used[what] + more > most:
            raise ConflictError(
                f"The knowledge base of {writing.namespace} has no room from {rows[0]['path']} on: "
                f"it takes {most:,} {what}",
                fix="Leave some out with --exclude, or erase some with `agentguard kb remove --purge`.",
            )


def _commits(items: Sequence[_Item]) -> Iterator[Sequence[_Item]]:
    start = size = chunks = 0
    for end, item in enumerate(items, 1):
        size += len(item.prepared.text) if item.prepared else 0
        chunks += len(item.prepared.cut.chunks) if item.prepared else 0
        full = size >= _CHARACTERS_A_COMMIT or chunks >= _CHUNKS_A_COMMIT
        if full or end - start == _DOCUMENTS_A_COMMIT or end == len(items):
            yield items[start:end]
            start, size, chunks = end, 0, 0
