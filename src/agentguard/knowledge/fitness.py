"""What is not taken as a document, and why. The command asks before it sends, and the gateway asks again."""

import re

from agentguard.errors import InvalidInputError
from agentguard.guard.secrets import find_secrets, is_plain_name
from agentguard.knowledge.documents import MAX_DOCUMENT_BYTES
from agentguard.shell.places import holds_secret

MAX_PATH = 500
MAX_SOURCE = 100
SECRET = "a file that holds secrets"
BINARY = "binary, or in UTF-16 and not UTF-8"
TOO_LARGE = f"larger than {MAX_DOCUMENT_BYTES >> 20} MiB"

_BY_NAME = {
    "a lock file": re.compile(
        r"(\.lockb?|[.-]lock\.(json|ya?ml|hcl)|\.lockfile|^go\.(work\.)?sum|^npm-shrinkwrap\.json)$"
    ),
    "minified": re.compile(r"[.-]min\.(m?js|css)$|\.(m?js|css)\.map$"),
    "generated": re.compile(r"_pb2(_grpc)?\.pyi?$|\.pb(\.gw)?\.(go|cc|h)$|^zz_generated|[._]generated\.\w+$"),
    "an image": re.compile(r"\.(svg|png|jpe?g|gif|ico|webp)$"),
}
_GENERATED = re.compile(
    r"^\s*(#|//|/?\*|--|;).{0,80}(@generated|generated\b.{0,120}\bdo not (edit|modify))",
    re.IGNORECASE | re.MULTILINE,
)
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_PROSE = (".md", ".markdown", ".mdx", ".mdown", ".txt", ".rst", ".log", ".diff", ".patch")
_MINIFIABLE = (".js", ".mjs", ".cjs", ".css")
_MINIFIED_LINE = 500  # on average
_OPENING = 600


def unfit_path(path: str) -> str:
    """Empty if it is fit."""
    if len(path) > MAX_PATH or not path.isprintable():
        return f"its path is not plain text of at most {MAX_PATH} characters"
    if {"", ".", ".."} & set(path.split("/")):
        return "its path is not one within the source, such as node/disk.md"
    if holds_secret(f"./{path}"):
        return SECRET
    if _shows_secret(path):
        return "its path holds a secret"
    name = path.rpartition("/")[2].lower()
    return next((reason for reason, pattern in _BY_NAME.items() if pattern.search(name)), "")


def unfit_text(path: str, text: str) -> str:
    if len(text.encode()) > MAX_DOCUMENT_BYTES:
        return TOO_LARGE
    if "\0" in text:
        return BINARY
    if not text.strip():
        return "empty"
    name = path.lower()
    if name.endswith(_MINIFIABLE) and len(text) > _MINIFIED_LINE * (text.count("\n") + 2):
        return "minified"
    # A generated page, such as an API's reference, is still worth reading.
    return "generated" if not name.endswith(_PROSE) and _GENERATED.search(text[:_OPENING]) else ""


def normalised(text: str) -> str:
    """The same, whichever system saved it. A log's colour codes would stick to the words that follow."""
    return _COLOUR.sub("", text.removeprefix("\ufeff")).replace("\r\n", "\n").replace("\r", "\n")


def check_source(name: str, place: str = "source") -> None:
    if not (name.strip(". ") and len(name) <= MAX_SOURCE and name.isprintable() and "/" not in name):
        raise InvalidInputError(
            f"should be a name of at most {MAX_SOURCE} characters, with no /", place=place
        )
    if _shows_secret(name):
        raise InvalidInputError(
            "holds a secret, which would be stored", place=place, fix="Choose another name."
        )


def _shows_secret(name: str) -> bool:
    """A document is known by its source and path, so no marker can stand in for a part of either."""
    return not is_plain_name(name) and bool(find_secrets(name.encode(), at_most=MAX_PATH))
