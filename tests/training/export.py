"""A trained network as files: its adjustments, and the ONNX graph of each stage, which all networks share."""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import save_file
from torch import nn

from everwhen.extractors.facts.judge.base import EPSILON, HEADS, WIDTH
from everwhen.extractors.facts.judge.stages import STAGES, adjustments_file, stage_file

from .network import SCALE, Dense, Network


def export(network: Network, folder: Path, name: str) -> None:
    save_adjustments(network, folder / adjustments_file(name))
    for stage, head in zip(STAGES, network.heads, strict=True):
        onnx.save(_stage(network, stage, head), folder / stage_file(stage))


def save_adjustments(network: nn.Module, file: Path) -> None:
    """Matrices in bytes and the rest at half precision, so that all of them stay under 5 MB."""
    tensors = {}
    for name, parameter in network.named_parameters():
        values = parameter.detach().numpy()
        if values.ndim == 1:
            tensors[name] = values.astype(np.float16)
        else:
            scale = np.abs(values).max() / np.float32(127)
            tensors |= {name: np.rint(values / scale).astype(np.int8), f"{name}.scale": np.array([scale])}
    save_file(tensors, file)
    file.chmod(0o644)


def _stage(network: Network, stage: range, head: nn.Linear) -> onnx.ModelProto:
    graph, x = _Graph(network), "words"
    if stage.start == 0:
        x = graph.norm(network.norm, x, graph.node("Gather", graph.given(network.marks), "kinds"))
    for place, number in enumerate(stage):
        layer = network.layers[number]
        *projections, attended, widen, narrow = layer.dense
        query, key, value = (
            graph.node("Transpose", graph.reshaped(graph.dense(each, x), -1, HEADS, WIDTH // HEADS), perm=[1, 0, 2])
            for each in projections
        )
        scores = graph.node("MatMul", query, graph.swapped(key))
        scores = graph.node("Add", scores, graph.by_distance(query, 2 * place + 1))
        scores = graph.node("Add", scores, graph.swapped(graph.by_distance(key, 2 * place)))
        weights = graph.node("Softmax", graph.node("Mul", scores, graph.constant(np.float32(SCALE))))
        seen = graph.reshaped(graph.node("Transpose", graph.node("MatMul", weights, value), perm=[1, 0, 2]), -1, WIDTH)
        x = graph.norm(layer.norms[0], x, graph.dense(attended, seen))
        wide = graph.node("Gelu", graph.dense(widen, x), domain="com.microsoft")
        x = graph.norm(layer.norms[1], x, graph.dense(narrow, wide))
    return graph.model(x, graph.node("Gemm", x, graph.given(head.weight), graph.given(head.bias), transB=1))


class _Graph:
    """It holds no weights. It names the base's matrices, and takes a network's adjustments as inputs."""

    def __init__(self, network: Network) -> None:
        self._base = network.base
        self._names = {parameter: name for name, parameter in network.named_parameters()}
        self._nodes: list[onnx.NodeProto] = []
        self._tensors: list[TensorProto] = []
        self._inputs = [
            helper.make_tensor_value_info("words", TensorProto.FLOAT, ["tokens", WIDTH]),
            helper.make_tensor_value_info("kinds", TensorProto.INT64, ["tokens"]),
            helper.make_tensor_value_info("distances", TensorProto.FLOAT, None),
        ]
        self._length = self.node("Shape", "kinds")
        self._rows = self.node("Concat", self.whole([HEADS]), self._length, self.whole([-1]), axis=0)

    def node(self, operator: str, *inputs: str, **attributes) -> str:
        self._nodes.append(helper.make_node(operator, inputs, [f"n{len(self._nodes)}"], **attributes))
        return self._nodes[-1].output[0]

    def constant(self, values) -> str:
        self._tensors.append(numpy_helper.from_array(np.asarray(values), f"t{len(self._tensors)}"))
        return self._tensors[-1].name

    def whole(self, numbers) -> str:
        return self.constant(np.array(numbers, dtype=np.int64))

    def given(self, parameter: nn.Parameter) -> str:
        self._inputs.append(helper.make_tensor_value_info(self._names[parameter], TensorProto.FLOAT, None))
        return self._names[parameter]

    def reshaped(self, x: str, *shape: int) -> str:
        return self.node("Reshape", x, self.whole(shape))

    def swapped(self, x: str) -> str:
        return self.node("Transpose", x, perm=[0, 2, 1])

    def by_distance(self, words: str, table: int) -> str:
        scores = self.node("MatMul", words, self.node("Gather", "distances", self.whole(table)))
        moved = self.node("Slice", self.reshaped(scores, HEADS, -1), self._length, self.whole([2**31]), self.whole([1]))
        return self.node(
            "Slice", self.node("Reshape", moved, self._rows), self.whole([0]), self._length, self.whole([2])
        )

    def dense(self, dense: Dense, x: str) -> str:
        """Each token is scaled by itself before it is cut to bytes, since a few have far larger values."""
        matrix, scale = (self._named(name) for name in (dense.matrix, f"{dense.matrix}.scale"))
        largest = self.node("ReduceMax", self.node("Abs", x), axes=[1])
        frozen = self.node("DynamicQuantizeMatMul", self.node("Div", x, largest), matrix, scale, domain="com.microsoft")
        low = self.node("MatMul", x, self.given(dense.down))
        adjusted = self.node("Gemm", low, self.given(dense.up), self.given(dense.bias))
        return self.node("Add", self.node("Mul", frozen, largest), adjusted)

    def norm(self, norm: nn.LayerNorm, x: str, added: str) -> str:
        parts = (self.given(norm.weight), self.given(norm.bias))
        return self.node("LayerNormalization", self.node("Add", x, added), *parts, epsilon=EPSILON)

    def model(self, *names: str) -> onnx.ModelProto:
        outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]
        versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        graph = helper.make_graph(self._nodes, "judge", self._inputs, outputs, self._tensors)
        return helper.make_model(graph, opset_imports=versions, ir_version=8)

    def _named(self, name: str) -> str:
        array = self._base.tensors[name].numpy().T
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, dims=array.shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        tensor.external_data.add(key="location", value="given")
        self._tensors.append(tensor)
        return name
