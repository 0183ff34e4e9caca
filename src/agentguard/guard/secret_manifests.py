"""Finds the values of Kubernetes Secrets in printed manifests, whatever their keys are called.

No parser would do: the text is often cut short, or sits in a command or inside another string.
"""

from collections.abc import Iterator

import re2

SECTIONS = ("data", "stringData")

_OPTIONS = re2.Options()
_OPTIONS.encoding = re2.Options.Encoding.LATIN1
_KIND = re2.compile(rb"""kind\\?"?: *\\?["']?Secret\b""", _OPTIONS)
_JSON_SECTION = re2.compile(rb'"(?:data|stringData)\\?":\s*\{([^{}]*)', _OPTIONS)
_JSON_VALUE = re2.compile(rb'":\s*"((?:[^"\\]|\\.)+)|\\":\s*\\"([^"\\]+)', _OPTIONS)
_YAML_HEADINGS = {f"{name}:".encode() for name in SECTIONS}
_SEPARATOR = b"\n---"


def secret_values(data: bytes) -> Iterator[tuple[int, int]]:
    """The start and end of each. In a List that holds a Secret, a ConfigMap's values go too."""
    if not _KIND.search(data):
        return
    offset = 0
    for document in data.split(_SEPARATOR):
        if b"Secret" in document and _KIND.search(document):
            yield from _in_json(document, offset)
            yield from _in_yaml(document, offset)
        offset += len(document) + len(_SEPARATOR)


def _in_json(document: bytes, offset: int) -> Iterator[tuple[int, int]]:
    for section in _JSON_SECTION.finditer(document):
        for value in _JSON_VALUE.finditer(section[1]):
            start, end = value.span(value.lastindex or 0)
            yield offset + section.start(1) + start, offset + section.start(1) + end


def _in_yaml(document: bytes, offset: int) -> Iterator[tuple[int, int]]:
    heading_indent: int | None = None
    key_indent = 0
    for line in document.splitlines(keepends=True):
        text, indent = line.strip(), len(line) - len(line.lstrip())
        if text and heading_indent is not None and indent > heading_indent:
            key_indent = key_indent or indent
            value = text if indent > key_indent else text.partition(b": ")[2].lstrip()
            if value.strip(b"|>+-"):  # which only announce the lines below
                yield offset + indent + len(text) - len(value), offset + indent + len(text)
        elif text:
            heading_indent, key_indent = indent if text in _YAML_HEADINGS else None, 0
        offset += len(line)
