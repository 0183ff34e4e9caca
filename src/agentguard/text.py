"""Text for people: made safe for a terminal, cut to size, and counted."""

from collections.abc import Collection, Iterable, Sequence


def printable(text: str) -> str:
    """Spells out whatever could move the cursor, or hide or reorder text. Keeps line breaks and tabs."""
    return "".join(
        char if char.isprintable() or char in "\n\t" else char.encode("unicode_escape").decode()
        for char in text
    )


def one_line(text: str, width: int = 200) -> str:
    line = printable(" ".join(text[: width * 4].split()))
    return line if len(line) <= width and len(text) <= width * 4 else line[: width - 1] + "…"


def clipped(text: str, width: int) -> str:
    """Keeps the start."""
    return text if len(text) <= width else text[: width - 1] + "…"


def shortened(text: str, size: int) -> str:
    """Keeps both ends."""
    if len(text) <= size:
        return text
    return f"{text[: size // 2]}\n[{len(text) - size:,} characters are left out]\n{text[-size // 2 :]}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def first_few(names: Sequence[str], most: int = 5) -> str:
    """As in `a, b and 3 more`."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def misspelling(words: Iterable[str], names: Collection[str]) -> str:
    """Empty if no word could pass for one of the names.

    Go's JSON reader takes `Method` for `method`, and a string in C ends at its first NUL.
    """
    meant = {name.casefold(): name for name in names}
    for word in words:
        if word not in names and (name := meant.get(word.partition("\0")[0].strip().casefold())):
            return f"spells {name!r} as {word[:80]!r}"
    return ""
