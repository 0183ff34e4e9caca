"""The configured models. Each is loaded when first wanted, and a search does not wait long for it."""

import asyncio
import os
import threading
import time
from collections.abc import Callable
from typing import Generic, Self, TypeVar

from agentguard.errors import UnavailableError
from agentguard.retrieval.breaker import Breaker
from agentguard.retrieval.onnx import FILES, CrossEncoder, Embedder
from agentguard.text import one_line

EMBEDDING_SETTING = "AGENTGUARD_EMBEDDING_MODEL"
RERANKING_SETTING = "AGENTGUARD_RERANKING_MODEL"
DEFAULT_EMBEDDING = "Xenova/all-MiniLM-L6-v2"
NONE = "none"
PATIENCE = 10.0
RETRY_AFTER = 60.0

Model = TypeVar("Model", Embedder, CrossEncoder)


class Loader(Generic[Model]):
    def __init__(self, kind: Callable[[str], Model], source: str, setting: str) -> None:
        self.source = source
        self._kind: Callable[[str], Model] = kind
        self._model: Model | None = None
        self._loading: threading.Thread | None = None
        self._patient_until = self._next_attempt = 0.0
        self._problem = f"The model {source} is still being fetched or loaded"
        self._fix = (
            f"If that lasts, set {setting} to a name that can be fetched from the Hugging Face Hub, "
            f"to the full path of a folder with {' and '.join(FILES)}, or to {NONE}."
        )

    @property
    def loading(self) -> bool:
        """It has neither loaded nor failed yet."""
        return self._busy() and not (self._model or self._next_attempt)

    async def get(self) -> Model:
        if not (self._model or self._busy()) and time.monotonic() >= self._next_attempt:
            self._patient_until = self._patient_until or time.monotonic() + PATIENCE
            # A daemon, since an executor's thread would keep the process alive until a download ends.
            self._loading = threading.Thread(target=self._load, daemon=True)
            self._loading.start()
        if self._loading and self._busy():
            await asyncio.to_thread(self._loading.join, max(0, self._patient_until - time.monotonic()))
        if not self._model:
            raise UnavailableError(self._problem, fix=self._fix)
        return self._model

    def wait(self) -> Model:
        """For a caller that cannot do without it, however long it takes to fetch."""
        if not self._model and time.monotonic() >= self._next_attempt:
            self._load()
        if not self._model:
            raise UnavailableError(self._problem, fix=self._fix)
        return self._model

    def _busy(self) -> bool:
        return bool(self._loading and self._loading.is_alive())

    def _load(self) -> None:
        try:
            self._model = self._kind(self.source)
        except Exception as error:  # of the hub, the tokenizer or onnxruntime
            self._problem = f"The model {self.source} could not be loaded ({one_line(str(error), 300)})"
            self._next_attempt = time.monotonic() + RETRY_AFTER


class Models:
    """Each is a name on the hub, a folder, or `none`."""

    def __init__(self, embedding: str = NONE, reranking: str = NONE) -> None:
        self.embedder = None if embedding.lower() == NONE else Loader(Embedder, embedding, EMBEDDING_SETTING)
        self.cross_encoder = (
            None if reranking.lower() == NONE else Loader(CrossEncoder, reranking, RERANKING_SETTING)
        )
        self.breaker = Breaker()
        """The cross-encoder's."""

    @classmethod
    def from_environment(cls) -> Self:
        return cls(
            os.environ.get(EMBEDDING_SETTING, "").strip() or DEFAULT_EMBEDDING,
            os.environ.get(RERANKING_SETTING, "").strip() or NONE,
        )
