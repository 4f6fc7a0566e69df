"""Writes an ONNX graph, sending its weights to disk as they come so that a large model needs little memory."""

from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

MICROSOFT = "com.microsoft"  # the domain of onnxruntime's own operators

_INLINE_BYTES = 1024
_ALIGNMENT = 4096


class GraphWriter:
    def __init__(self, data: IO[bytes]) -> None:
        self._data = data
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, element: int, shape: Sequence[int | str]) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def output(self, name: str, element: int, shape: Sequence[int | str]) -> str:
        self._outputs.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        if array.nbytes < _INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        self._data.write(bytes(-self._data.tell() % _ALIGNMENT))
        tensor = onnx.TensorProto(
            name=name,
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=onnx.TensorProto.EXTERNAL,
        )
        place = {"location": Path(self._data.name).name, "offset": self._data.tell(), "length": array.nbytes}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self._data.write(array.tobytes())
        self._constants.append(tensor)
        return name

    def node(self, operator: str, *inputs: str, more_outputs: Sequence[str] = (), **attributes: Any) -> str:
        """Returns the name of the first output."""
        result = f"{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [result, *more_outputs], **attributes))
        return result

    def assign(self, output: str, value: str) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [output]))

    def save(self, path: Path) -> None:
        graph = helper.make_graph(self._nodes, path.stem, self._inputs, self._outputs, self._constants)
        operator_sets = [helper.make_opsetid("", 21), helper.make_opsetid(MICROSOFT, 1)]
        path.write_bytes(helper.make_model(graph, ir_version=10, opset_imports=operator_sets).SerializeToString())
