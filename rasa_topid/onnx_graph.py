"""Builds int8 ONNX graphs from weights at load time.

So they use ONNX Runtime's fused integer operators, and one file serves both reading and further training.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnxruntime
from onnx import NodeProto, TensorProto, helper, numpy_helper

from rasa_topid.weights import NORM_EPSILON, TRANSFORMER_HEADS, Weights

_FUSED = "com.microsoft"


def start_session(network: bytes) -> onnxruntime.InferenceSession:
    """An ONNX Runtime session on one thread: for a chat message, more threads only add waiting."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])


class Graph:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node and return its output's name. An input is a name, or a constant."""
        output = f"{kind}_{len(self._nodes)}"
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._nodes.append(helper.make_node(kind, names, [output], name=output, **attributes))
        return output

    def dense(self, rows: str, name: str) -> str:
        matrix, scale = self._weights.quantised(f"{name}.kernel")
        bias = self._weights[f"{name}.bias"]
        return self.op("DynamicQuantizeMatMul", rows, matrix, scale, "", bias, domain=_FUSED)

    def exact_dense(self, rows: str, name: str) -> str:
        return self.op("Gemm", rows, self._weights[f"{name}.kernel"], self._weights[f"{name}.bias"])

    def gelu(self, rows: str) -> str:
        return self.op("Gelu", rows, domain=_FUSED)

    def norm(self, rows: str, name: str) -> str:
        gain, bias = self._weights[f"{name}.gain"], self._weights[f"{name}.bias"]
        return self.op("LayerNormalization", rows, gain, bias, epsilon=NORM_EPSILON)

    def attend(self, projected: str, name: str, heads: int) -> tuple[str, str]:
        width = len(self._weights[f"{name}.bias"]) // 3
        split = self.op("Transpose", self.op("Reshape", projected, [0, 3, heads, -1]), perm=[1, 2, 0, 3])
        query, key, value = (self.op("Gather", split, part) for part in range(3))
        match = self.op("FusedMatMul", query, key, transB=1, alpha=(width / heads) ** -0.5, domain=_FUSED)
        attention = self.op("Softmax", match)
        mixed = self.op("Transpose", self.op("MatMul", attention, value), perm=[1, 0, 2])
        return self.op("Flatten", mixed), attention

    def transformer_layer(self, states: str, name: str) -> str:
        mixed, _ = self.attend(self.dense(states, f"{name}.attend"), f"{name}.attend", TRANSFORMER_HEADS)
        states = self.norm(self.op("Add", states, self.dense(mixed, f"{name}.mix")), f"{name}.mix_norm")
        wide = self.gelu(self.dense(states, f"{name}.widen"))
        return self.norm(self.op("Add", states, self.dense(wide, f"{name}.narrow")), f"{name}.narrow_norm")

    def bilstm(self, rows: str, name: str) -> str:
        kernel, kernel_scale = self._weights.quantised(f"{name}.kernel")
        loop, loop_scale = self._weights.quantised(f"{name}.loop")
        bias = self._weights[f"{name}.bias"]
        zeros = np.zeros(bias.shape, np.int8)
        states = self.op(
            "DynamicQuantizeLSTM",
            *(self.op("Unsqueeze", rows, [1]), kernel, loop, np.hstack([bias, 0 * bias]), "", "", "", ""),
            *(kernel_scale, zeros, loop_scale, zeros),
            direction="bidirectional",
            hidden_size=loop.shape[1],
            domain=_FUSED,
        )
        return self.op("Flatten", states)

    def serialise(self, inputs: Mapping[str, type], outputs: list[str]) -> bytes:
        graph = helper.make_graph(
            self._nodes,
            "rasa_topid",
            [
                helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), None)
                for name, kind in inputs.items()
            ],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return bytes(helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString())

    def _constant(self, value: Any) -> str:
        array = value if isinstance(value, np.ndarray) else np.array(value, np.int64)
        self._constants.append(numpy_helper.from_array(array, f"constant_{len(self._constants)}"))
        return str(self._constants[-1].name)
