"""Names that are written as one word."""

import re

_HUMP = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|_")


def spaced(name: str) -> str:
    """`KubeAPIDown` as `Kube API Down`, which a model reads as words."""
    return _HUMP.sub(" ", name)
