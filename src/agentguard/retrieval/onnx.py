"""Text models in ONNX form, from a folder or by their name on the Hugging Face Hub."""

import hashlib
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agentguard.errors import UnavailableError
from agentguard.text import one_line

FILES = ("tokenizer.json", "onnx/model.onnx")
MAX_TOKENS = 256
MAX_DIMENSIONS = 2000  # of pgvector's HNSW
_IN_NO_VOCABULARY = "\U00030edd"
_MOST_UNKNOWN = 0.15

Vector = NDArray[np.float32]


class _Model:
    """Reads one text at a time: on a CPU, a batch saves less than its padding costs."""

    def __init__(self, source: str) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        self.source = source
        files = vocabulary, graph = [_file(source, name) for name in FILES]
        tokenizer = Tokenizer.from_file(vocabulary)
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # by default it takes the node's cores, whatever the pod's limit
        options.log_severity_level = 4  # its errors are raised as well
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self.fingerprint = _fingerprint(files)
        """Of its files, since a name or a folder may come to hold another model."""

    def _run(self, text: str | tuple[str, str]) -> NDArray[np.float32]:
        encoded = self._tokenizer.encode(text)
        offered: dict[str, Any] = {
            "input_ids": encoded.ids,
            "attention_mask": encoded.attention_mask,
            "token_type_ids": encoded.type_ids,
        }
        inputs = {name: np.array([offered[name]], dtype=np.int64) for name in self._inputs}
        output = np.asarray(self._session.run(None, inputs)[0][0], dtype=np.float32)
        if not np.isfinite(output).all():
            raise ValueError("it gave something that is not a number")
        return output


class Embedder(_Model):
    def __init__(self, source: str) -> None:
        super().__init__(source)
        shape = self._run("a trial").shape
        if len(shape) != 2 or shape[1] > MAX_DIMENSIONS:
            raise ValueError(f"it does not give a vector of at most {MAX_DIMENSIONS} numbers for each token")
        self.dimensions: int = shape[1]
        self._unknown = self._tokenizer.encode(_IN_NO_VOCABULARY).ids[-2]

    def embed(self, text: str) -> Vector:
        """The mean of its tokens' vectors, of length 1."""
        mean: Vector = self.tokens(text).mean(axis=0)
        return mean / (np.linalg.norm(mean) or np.float32(1))

    def tokens(self, text: str) -> NDArray[np.float32]:
        """A vector for each."""
        try:
            return self._run(text)
        except Exception as error:  # onnxruntime's errors share no base class
            raise UnavailableError(f"The model {self.source} failed ({one_line(str(error))})") from error

    def knows(self, text: str) -> bool:
        """Whether its vocabulary has the text's script. Two texts that it cannot read look alike to it."""
        tokens = list(self._tokenizer.encode(text).ids)
        return tokens.count(self._unknown) <= _MOST_UNKNOWN * len(tokens)


class CrossEncoder(_Model):
    def __init__(self, source: str) -> None:
        super().__init__(source)
        if self._run(("a trial", "a trial")).shape != (1,):
            raise ValueError("it does not give one score for a pair of texts")

    def score(self, query: str, text: str) -> float:
        return float(self._run((query, text))[0])


def _file(source: str, name: str) -> Path:
    if source.startswith(("/", "~", ".")):
        path = Path(source, name).expanduser()
        if not path.is_file():
            raise FileNotFoundError(f"there is no file {path}")
        return path
    import huggingface_hub as hub

    cached = hub.try_to_load_from_cache(source, name)  # or each start would ask the hub for a newer one
    if isinstance(cached, str):
        return Path(cached)
    if hub.is_offline_mode():
        raise FileNotFoundError("HF_HUB_OFFLINE forbids fetching it; an image has only what MODELS built in")
    return Path(hub.hf_hub_download(source, name))


def _fingerprint(files: list[Path]) -> str:
    whole = hashlib.sha256(f"mean of {MAX_TOKENS}".encode())
    for path in files:
        with path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()[:16]
