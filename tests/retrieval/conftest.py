import shutil

import numpy as np
import onnx
import pytest
from huggingface_hub import hf_hub_download
from onnx import helper, numpy_helper
from safetensors.numpy import load_file

from agentguard.retrieval.models import DEFAULT_EMBEDDING, Models
from agentguard.retrieval.onnx import Embedder


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """On a busy machine, loading a model may take longer than a search would wait."""
    monkeypatch.setattr("agentguard.retrieval.models.PATIENCE", 120)


@pytest.fixture(scope="session")
def embedder():
    """The real one. The first use fetches it."""
    return Embedder(DEFAULT_EMBEDDING)


@pytest.fixture(scope="session")
def models(embedder):
    return Models(DEFAULT_EMBEDDING)


@pytest.fixture(scope="session")
def remake(embedder, tmp_path_factory):
    """Gives a folder with the default model, after `change` has edited its graph and named its output."""

    def make(change, tokenizer_of=DEFAULT_EMBEDDING):
        model = onnx.load(hf_hub_download(DEFAULT_EMBEDDING, "onnx/model.onnx"))
        output = change(model.graph)
        del model.graph.output[:]
        model.graph.output.append(helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, None))
        folder = tmp_path_factory.mktemp("model")
        (folder / "onnx").mkdir()
        onnx.save(model, folder / "onnx/model.onnx")
        shutil.copy(hf_hub_download(tokenizer_of, "tokenizer.json"), folder)
        return str(folder)

    return make


@pytest.fixture(scope="session")
def narrow_model(remake):
    """Another embedding model: the first 128 of the default's 384 dimensions."""

    def narrow(graph):
        graph.initializer.append(numpy_helper.from_array(np.arange(128), "kept"))
        graph.node.append(helper.make_node("Gather", ["last_hidden_state", "kept"], ["narrow"], axis=2))
        return "narrow"

    return remake(narrow)


@pytest.fixture(scope="session")
def cross_encoder(remake):
    """The real one's weights, in the default model's graph, which is the same BERT, with its head added."""
    name = "cross-encoder/ms-marco-MiniLM-L6-v2"
    weights = load_file(hf_hub_download(name, "model.safetensors"))

    def transplant(graph):
        layers = {node.input[1]: node.name for node in graph.node if node.op_type == "MatMul"}
        for tensor in graph.initializer:
            if layer := layers.get(tensor.name):
                values = weights[f"bert{layer.replace('/', '.').replace('MatMul', 'weight')}"].T
            else:
                values = weights[f"bert.{tensor.name}"]
            tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))
        pooler, classifier = (
            [f"{part}.weight", f"{part}.bias"] for part in ("bert.pooler.dense", "classifier")
        )
        graph.initializer.extend(numpy_helper.from_array(weights[each], each) for each in pooler + classifier)
        graph.initializer.append(numpy_helper.from_array(np.array(0), "first"))
        graph.node.extend(
            [
                helper.make_node("Gather", ["last_hidden_state", "first"], ["cls"], axis=1),
                helper.make_node("Gemm", ["cls", *pooler], ["dense"], transB=1),
                helper.make_node("Tanh", ["dense"], ["pooled"]),
                helper.make_node("Gemm", ["pooled", *classifier], ["logits"], transB=1),
            ]
        )
        return "logits"

    return remake(transplant, tokenizer_of=name)
