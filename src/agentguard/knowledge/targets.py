"""Which document a link means. Wikis and sites bend case, suffixes and folders, and so does this."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self
from urllib.parse import unquote

_URL = re.compile(r"(?:https?:)?//[^/]*", re.IGNORECASE)
_PAGE_SUFFIX = re.compile(r"\.(md|markdown|mdx|mdown|html?)$")
_SPACING = re.compile(r"[\s_-]+")
_FRONT_PAGES = ("index", "readme")
_LONGEST_NAME = 200


@dataclass(frozen=True, slots=True)
class Page:
    id: str
    source: str
    path: str
    names: Iterable[str] = ()


@dataclass(frozen=True, slots=True)
class Target:
    written_in: Page
    path: str
    """As it would be in the same source, if the link is exact."""
    parts: tuple[str, ...]
    anchor: str
    on_a_site: bool

    @classmethod
    def of(cls, link: str, written_in: Page) -> Self:
        address, _, anchor = link.partition("#")
        site = _URL.match(address)
        address = unquote(address[site.end() if site else 0 :].partition("?")[0]).strip().replace("\0", "")
        path = posixpath.normpath(posixpath.join("/", posixpath.dirname(written_in.path), address))
        parts = _parts(address) or (_parts(path) if address and not site else ())
        return cls(written_in, path.lstrip("/"), parts, unquote(anchor), bool(site))

    @property
    def name(self) -> str:
        return self.parts[-1] if self.parts else ""

    def among(self, pages: Iterable[Page]) -> Page | None:
        """None if two fit equally well."""
        fits = [(fit, page) for page in pages if self.name in page.names and (fit := self._fit(page))]
        best = max((fit for fit, _ in fits), default=None)
        chosen = [page for fit, page in fits if fit == best]
        return chosen[0] if len(chosen) == 1 else None

    def _fit(self, page: Page) -> tuple[int, ...] | None:
        parts, at_home = _parts(page.path), page.source == self.written_in.source
        beside = at_home and not self.on_a_site and parts == _parts(self.path)
        tail = _shared(reversed((_plain(page.source), *parts)), reversed(self.parts))
        # A link that names a folder, or another site, is not satisfied by any file of the same name.
        if not beside and tail < 2 and (self.on_a_site or len(self.parts) > 1):
            return None
        nearness = _shared(parts[:-1], _parts(self.written_in.path)) if at_home else 0
        return at_home and page.path == self.path, beside, tail, at_home, nearness


def names_of(path: str, title: str) -> list[str]:
    """What a link may call a document."""
    return sorted({*_parts(path)[-1:], _plain(title)} - {""})


def _parts(path: str) -> tuple[str, ...]:
    parts = [_plain(part) for part in path.split("/") if part.strip(".")]
    return tuple(parts[:-1] if len(parts) > 1 and parts[-1] in _FRONT_PAGES else parts)


def _plain(name: str) -> str:
    return _SPACING.sub("", _PAGE_SUFFIX.sub("", name.casefold()))[:_LONGEST_NAME]


def _shared(some: Iterable[str], others: Iterable[str]) -> int:
    return len(posixpath.commonprefix([list(some), list(others)]))
