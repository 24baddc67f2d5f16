"""MiniLM with frozen weights and trained low-rank adjustments, in torch, and the same as an ONNX file."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn
from torch.nn import functional

from everwhen.extractors.facts.judge.inputs import MARKS

_LAYERS, _WIDTH, _HEADS, _RANK, _EPSILON = 6, 384, 12, 24, 1e-12
_DROPOUT = 0.1
_DENSE = ("attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense")
_DENSE += ("intermediate.dense", "output.dense")


class Base:
    """The quantised model that users download."""

    def __init__(self, file: Path) -> None:
        graph = onnx.load(file).graph
        self.file, self._bytes = file, file.read_bytes()
        self.tensors = {each.name: each for each in graph.initializer}
        # The matrices have numbers for names. "/encoder/layer.0/output/dense/MatMul_quant" says which one it reads.
        self.matrices = {
            node.name[1:].rpartition("/")[0].replace("/", "."): node.input[1].removesuffix("_quantized")
            for node in graph.node
            if node.op_type == "MatMulInteger"
        }

    def plain(self, name: str) -> torch.Tensor:
        return torch.tensor(numpy_helper.to_array(self.tensors[name]).astype(np.float32))

    def dequantised(self, name: str) -> torch.Tensor:
        return (self.plain(f"{name}_quantized") - self.plain(f"{name}_zero_point")) * self.plain(f"{name}_scale")

    def reference(self, name: str) -> TensorProto:
        """The tensor without its data, and where in the file that lies."""
        whole = self.tensors[name]
        place = {"location": self.file.name, "offset": self._bytes.index(whole.raw_data), "length": len(whole.raw_data)}
        tensor = TensorProto(name=name, dims=whole.dims, data_type=whole.data_type, data_location=TensorProto.EXTERNAL)
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        return tensor


class _Dense(nn.Module):
    def __init__(self, base: Base, name: str) -> None:
        super().__init__()
        self.matrix = base.matrices[name]
        self.frozen = base.dequantised(self.matrix)
        inputs, outputs = self.frozen.shape
        self.down = nn.Parameter(torch.randn(inputs, _RANK) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(_RANK, outputs))
        self.bias = nn.Parameter(base.plain(f"{name}.bias"))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.addmm(torch.addmm(self.bias, x, self.frozen), x @ self.down, self.up)


def _norm(base: Base, name: str) -> nn.LayerNorm:
    norm = nn.LayerNorm(_WIDTH, _EPSILON)
    norm.load_state_dict({part: base.plain(f"{name}.LayerNorm.{part}") for part in ("weight", "bias")})
    return norm


class _Layer(nn.Module):
    def __init__(self, base: Base, name: str) -> None:
        super().__init__()
        self.dense = nn.ModuleList(_Dense(base, f"{name}.{part}") for part in _DENSE)
        self.norms = nn.ModuleList(_norm(base, f"{name}.{part}") for part in ("attention.output", "output"))

    def forward(self, x: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
        *projections, attended, widen, narrow = self.dense
        heads = (each(x).view(*present.shape, _HEADS, -1).transpose(1, 2) for each in projections)
        seen = functional.scaled_dot_product_attention(*heads, attn_mask=present[:, None, None])
        x = self.norms[0](x + attended(seen.transpose(1, 2).reshape(x.shape)))
        return self.norms[1](x + narrow(functional.gelu(widen(x))))


class Network(nn.Module):
    """It gives `outputs` scores for each token. Only the top `tuned_layers` are adjusted."""

    def __init__(self, base: Base, outputs: int, tuned_layers: int = _LAYERS) -> None:
        super().__init__()
        self.base = base
        self.words, self.positions, types = (
            base.dequantised(f"embeddings.{name}_embeddings.weight") for name in ("word", "position", "token_type")
        )
        self.marks = nn.Parameter(types[0].repeat(MARKS, 1) + 0.02 * torch.randn(MARKS, _WIDTH))
        self.norm = _norm(base, "embeddings")
        self.layers = nn.ModuleList(_Layer(base, f"encoder.layer.{number}") for number in range(_LAYERS))
        self.head = nn.Linear(_WIDTH, outputs)
        if tuned_layers < _LAYERS:
            for frozen in (self.marks, self.norm, *self.layers[: _LAYERS - tuned_layers]):
                frozen.requires_grad_(False)

    def forward(self, ids: torch.Tensor, marks: torch.Tensor) -> torch.Tensor:
        x = self.norm(self.words[ids] + self.positions[: ids.shape[1]] + functional.embedding(marks, self.marks))
        x = functional.dropout(x, _DROPOUT, self.training).flatten(0, 1)
        for layer in self.layers:
            x = layer(x, ids > 0)
        return self.head(functional.dropout(x, _DROPOUT, self.training)).view(*ids.shape, -1)


def export(network: Network, file: Path) -> None:
    graph = _Graph(network.base)
    places = graph.node("Range", graph.whole(0), graph.node("Size", "ids"), graph.whole(1))
    x = graph.node("Add", graph.embedding("word", "ids"), graph.embedding("position", places))
    x = graph.norm(network.norm, x, graph.node("Gather", graph.trained(network.marks), "marks"))
    for layer in network.layers:
        *projections, attended, widen, narrow = layer.dense
        query, key, value = (
            graph.node("Transpose", graph.reshaped(graph.dense(each, x), -1, _HEADS, _WIDTH // _HEADS), perm=order)
            for each, order in zip(projections, ([1, 0, 2], [1, 2, 0], [1, 0, 2]), strict=True)
        )
        scale = graph.trained(torch.tensor((_WIDTH // _HEADS) ** -0.5))
        weights = graph.node("Softmax", graph.node("Mul", graph.node("MatMul", query, key), scale))
        seen = graph.reshaped(graph.node("Transpose", graph.node("MatMul", weights, value), perm=[1, 0, 2]), -1, _WIDTH)
        x = graph.norm(layer.norms[0], x, graph.dense(attended, seen))
        wide = graph.node("Gelu", graph.dense(widen, x), domain="com.microsoft")
        x = graph.norm(layer.norms[1], x, graph.dense(narrow, wide))
    scores = graph.node("Gemm", x, graph.trained(network.head.weight.T), graph.trained(network.head.bias))
    onnx.save(graph.model(scores), file)


class _Graph:
    def __init__(self, base: Base) -> None:
        self._base = base
        self._nodes: list[onnx.NodeProto] = []
        self._tensors: list[TensorProto] = []

    def node(self, operator: str, *inputs: str, **attributes) -> str:
        self._nodes.append(helper.make_node(operator, inputs, [f"n{len(self._nodes)}"], **attributes))
        return self._nodes[-1].output[0]

    def whole(self, numbers) -> str:
        return self._constant(np.array(numbers, dtype=np.int64))

    def trained(self, tensor: torch.Tensor) -> str:
        """Stored at half precision, which halves the file."""
        return self.node("Cast", self._constant(tensor.detach().numpy().astype(np.float16)), to=TensorProto.FLOAT)

    def reshaped(self, x: str, *shape: int) -> str:
        return self.node("Reshape", x, self.whole(shape))

    def embedding(self, table: str, places: str) -> str:
        rows, *scaling = self._quantised(f"embeddings.{table}_embeddings.weight")
        return self.node("DequantizeLinear", self.node("Gather", rows, places), *scaling)

    def dense(self, dense: _Dense, x: str) -> str:
        weights = (*self._quantised(dense.matrix), self.trained(dense.bias))
        frozen = self.node("DynamicQuantizeMatMul", x, *weights, domain="com.microsoft")
        return self.node("Gemm", self.node("MatMul", x, self.trained(dense.down)), self.trained(dense.up), frozen)

    def norm(self, norm: nn.LayerNorm, x: str, added: str) -> str:
        parts = (self.trained(norm.weight), self.trained(norm.bias))
        return self.node("LayerNormalization", self.node("Add", x, added), *parts, epsilon=_EPSILON)

    def model(self, output: str) -> onnx.ModelProto:
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, ["tokens"]) for name in ("ids", "marks")]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        graph = helper.make_graph(self._nodes, "judge", inputs, outputs, self._tensors)
        return helper.make_model(graph, opset_imports=versions, ir_version=8)

    def _constant(self, array: np.ndarray) -> str:
        self._tensors.append(numpy_helper.from_array(array, f"t{len(self._tensors)}"))
        return self._tensors[-1].name

    def _quantised(self, name: str) -> list[str]:
        scaling = [self._base.tensors[f"{name}_{part}"] for part in ("scale", "zero_point")]
        self._tensors += [self._base.reference(f"{name}_quantized"), *scaling]
        return [each.name for each in self._tensors[-3:]]
