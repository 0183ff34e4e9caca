"""The little Markdown that the pages need."""

from collections.abc import Iterable, Sequence


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Nothing if it has no rows, and without the columns that no row fills."""
    cells = [[flowed(cell).replace("|", "\\|") for cell in row] for row in rows]
    filled = [index for index in range(len(headings)) if any(row[index] for row in cells)]
    lines = [headings, ["---"] * len(headings), *cells] if cells else []
    return "\n".join(f"| {' | '.join(line[index] for index in filled)} |" for line in lines)


def flowed(text: str) -> str:
    return " ".join(text.split())


def code(*words: object) -> str:
    return ", ".join(f"`{word}`" for word in words)


def fenced(text: str) -> str:
    return f"```text\n{text.rstrip()}\n```"
