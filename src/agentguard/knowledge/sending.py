"""Brings a source in line with its folder, and sends only the texts that the gateway lacks."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from agentguard.client.knowledge import KnowledgeClient
from agentguard.errors import InvalidInputError
from agentguard.knowledge.documents import MAX_CHARACTERS, MAX_DOCUMENTS, Document, Receipt, sha256_of
from agentguard.knowledge.files import File
from agentguard.knowledge.origins import Destination
from agentguard.v1 import knowledge_pb2 as pb


def within_limits(files: Iterable[File], place: str) -> list[File]:
    """Stops reading as soon as they could not fit even into an empty knowledge base."""
    read, documents, characters = [], 0, 0
    for file in files:
        read.append(file)
        documents, characters = documents + bool(file.text), characters + len(file.text)
        if documents > MAX_DOCUMENTS or characters > MAX_CHARACTERS:
            raise InvalidInputError(
                f"is past a knowledge base's {MAX_DOCUMENTS:,} documents and {MAX_CHARACTERS:,} characters",
                place=place,
                fix="Add a folder within it, or leave some out with --exclude.",
            )
    return read


def send(
    client: KnowledgeClient,
    to: Destination,
    files: Sequence[File],
    *,
    force: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Iterator[Receipt]:
    yield from (Receipt(file.path, "skipped", file.skipped) for file in files if file.skipped)
    texts, wanted = {file.path: file.text for file in files if file.text}, []
    asked = (pb.NewDocument(path=path, sha256=sha256_of(text)) for path, text in texts.items())
    for answer in client.add(to.source, asked, origin=to.origin, force=force):
        if answer.outcome == "wanted":
            wanted.append(answer.path)
        else:
            yield _receipt(answer)
    sent = (pb.NewDocument(path=path, text=texts[path]) for path in wanted)
    progress(0, len(wanted))
    for done, answer in enumerate(client.add(to.source, sent, origin=to.origin, force=force), 1):
        progress(done, len(wanted))
        yield _receipt(answer)


def remove_the_gone(client: KnowledgeClient, source: str, there: set[str]) -> Iterator[Receipt]:
    """`there` holds the paths that stay. That of a folder ends with `/`, and keeps all within it."""
    closed = tuple(path for path in there if path.endswith("/"))
    stored = map(Document.model_validate_json, client.documents(pb.ListDocumentsRequest(source=source)))
    gone = {
        each.id: each
        for each in stored
        if not (each.by_hand or each.path in there or each.path.startswith(closed))
    }
    for key in client.remove(list(gone), "gone"):
        yield Receipt(gone[key].path, "removed", "its file has gone, or is skipped", key, gone[key].revision)


def _receipt(answer: pb.AddedDocument) -> Receipt:
    return Receipt(**{field.name: getattr(answer, field.name) for field in answer.DESCRIPTOR.fields})
