"""A trained network as an ONNX file for each stage. It holds the adjustments, and only names the base's matrices."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn

from everwhen.extractors.facts.judge.base import EPSILON, HEADS, LAYERS, WIDTH
from everwhen.extractors.facts.judge.networks import file_name

from .network import SCALE, Base, Dense, Network


def export(network: Network, folder: Path, name: str) -> None:
    for stage, head in zip(network.stages, network.heads, strict=True):
        onnx.save(_stage(network, stage, head), folder / file_name(name, stage))


def _stage(network: Network, stage: range, head: nn.Linear) -> onnx.ModelProto:
    graph, x = _Graph(network.base), "words"
    if stage.start == 0:
        x = graph.norm(network.norm, x, graph.node("Gather", graph.trained(network.marks), "marks"))
    for number in stage:
        layer = network.layers[number]
        *projections, attended, widen, narrow = layer.dense
        query, key, value = (
            graph.node("Transpose", graph.reshaped(graph.dense(each, x), -1, HEADS, WIDTH // HEADS), perm=[1, 0, 2])
            for each in projections
        )
        scores = graph.node("MatMul", query, graph.swapped(key))
        scores = graph.node("Add", scores, graph.by_distance(query, 2 * number + 1))
        scores = graph.node("Add", scores, graph.swapped(graph.by_distance(key, 2 * number)))
        weights = graph.node("Softmax", graph.node("Mul", scores, graph.trained(torch.tensor(SCALE))))
        seen = graph.reshaped(graph.node("Transpose", graph.node("MatMul", weights, value), perm=[1, 0, 2]), -1, WIDTH)
        x = graph.norm(layer.norms[0], x, graph.dense(attended, seen))
        wide = graph.node("Gelu", graph.dense(widen, x), domain="com.microsoft")
        x = graph.norm(layer.norms[1], x, graph.dense(narrow, wide))
    return graph.model(x, graph.node("Gemm", x, graph.trained(head.weight.T), graph.trained(head.bias)))


class _Graph:
    def __init__(self, base: Base) -> None:
        self._base = base
        self._nodes: list[onnx.NodeProto] = []
        self._tensors: list[TensorProto] = []
        self._length = self.node("Shape", "marks")
        self._rows = self.node("Concat", self.whole([HEADS]), self._length, self.whole([-1]), axis=0)
        self._distances = self.reshaped("distances", 2 * LAYERS, HEADS, WIDTH // HEADS, -1)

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

    def swapped(self, x: str) -> str:
        return self.node("Transpose", x, perm=[0, 2, 1])

    def by_distance(self, words: str, table: int) -> str:
        scores = self.node("MatMul", words, self.node("Gather", self._distances, self.whole(table)))
        moved = self.node("Slice", self.reshaped(scores, HEADS, -1), self._length, self.whole([2**31]), self.whole([1]))
        return self.node(
            "Slice", self.node("Reshape", moved, self._rows), self.whole([0]), self._length, self.whole([2])
        )

    def dense(self, dense: Dense, x: str) -> str:
        matrix, scale = (self._named(name) for name in (dense.matrix, f"{dense.matrix}.scale"))
        given = (x, matrix, scale, "", self.trained(dense.bias))
        frozen = self.node("DynamicQuantizeMatMul", *given, domain="com.microsoft")
        return self.node("Gemm", self.node("MatMul", x, self.trained(dense.down)), self.trained(dense.up), frozen)

    def norm(self, norm: nn.LayerNorm, x: str, added: str) -> str:
        parts = (self.trained(norm.weight), self.trained(norm.bias))
        return self.node("LayerNormalization", self.node("Add", x, added), *parts, epsilon=EPSILON)

    def model(self, *names: str) -> onnx.ModelProto:
        inputs = [
            helper.make_tensor_value_info("words", TensorProto.FLOAT, ["tokens", WIDTH]),
            helper.make_tensor_value_info("marks", TensorProto.INT64, ["tokens"]),
            helper.make_tensor_value_info("distances", TensorProto.FLOAT, None),
        ]
        outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]
        versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        graph = helper.make_graph(self._nodes, "judge", inputs, outputs, self._tensors)
        return helper.make_model(graph, opset_imports=versions, ir_version=8)

    def _constant(self, array: np.ndarray) -> str:
        self._tensors.append(numpy_helper.from_array(array, f"t{len(self._tensors)}"))
        return self._tensors[-1].name

    def _named(self, name: str) -> str:
        array = self._base.tensors[name].numpy().T
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, dims=array.shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        tensor.external_data.add(key="location", value="given")
        self._tensors.append(tensor)
        return name
