"""Small pieces of sentences."""

from collections.abc import Iterable


def listed(names: Iterable[str], most: int = 4) -> str:
    shown = list(dict.fromkeys(names))
    if len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def quoted(names: Iterable[str], most: int = 4) -> str:
    return listed((f"`{name}`" for name in names), most)


def sentence(text: str) -> str:
    return text if text.rstrip('"').endswith((".", "!", "?", "…")) else f"{text}."


def spaced(name: str) -> str:
    return name.replace("_", " ")
