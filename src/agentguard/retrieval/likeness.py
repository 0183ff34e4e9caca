"""Late interaction: each token of one text looks for its nearest in the other.

A text's one vector blurs the word that tells two near twins apart. This keeps it, and needs no second model.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from agentguard.errors import UnavailableError
from agentguard.retrieval.models import EMBEDDING_SETTING
from agentguard.retrieval.onnx import Embedder, Vector

_REMEMBERED = 256
"""Texts, at up to 200 KB each with the default model."""


class UnknownScriptError(UnavailableError):
    """The model works, but not for this text."""


@dataclass(frozen=True, slots=True)
class Likeness:
    """Each is a cosine, or a mean of them."""

    whole: float
    asked: float
    """How well the other text answers to each token of the query."""
    said: float
    """How well the query answers to each token of the other text."""


def compare(embedder: Embedder, text: str, others: Sequence[str]) -> list[Likeness]:
    if not embedder.knows(text):
        raise UnknownScriptError(
            f"The model {embedder.source} cannot read the query's language, so its words alone were matched",
            fix=f"Name a multilingual model in {EMBEDDING_SETTING}.",
        )
    mean, tokens = _read(embedder, text)
    likenesses = []
    for other in others:
        other_mean, other_tokens = _read(embedder, other)
        pairs = tokens.astype(np.float32) @ other_tokens.astype(np.float32).T
        asked, said = (float(pairs.max(axis=axis).mean()) for axis in (1, 0))
        likenesses.append(Likeness(float(mean @ other_mean), asked, said))
    return likenesses


@lru_cache(maxsize=_REMEMBERED)
def _read(embedder: Embedder, text: str) -> tuple[Vector, NDArray[np.float16]]:
    tokens = embedder.tokens(text)
    within = tokens[1:-1] if len(tokens) > 2 else tokens  # the marks of start and end are in every text
    return _unit(tokens.mean(axis=0)), _unit(within).astype(np.float16)


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    scaled: NDArray[np.float32] = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)
    return scaled
