"""Writing a TFLite file directly, which takes a second where a converter takes minutes."""

from collections.abc import Mapping
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

Op = schema.BuiltinOperator
Tensor = int
_TYPES = {
    np.dtype(np.float32): schema.TensorType.FLOAT32,
    np.dtype(np.int32): schema.TensorType.INT32,
    np.dtype(np.int8): schema.TensorType.INT8,
}
_INT8_LEVELS = 127
_ALIGNMENT = 16


class _Buffer(schema.BufferT):
    """Kernels read constants in place, so these need an alignment that `BufferT` does not give."""

    def Pack(self, builder: flatbuffers.Builder) -> int:
        builder.Prep(_ALIGNMENT, 0 if self.data is None else len(self.data))
        return super().Pack(builder)


class TFLiteFile:
    """Named functions, which LiteRT calls signatures."""

    def __init__(self) -> None:
        self.model: Any = schema.ModelT(
            version=3, operatorCodes=[], subgraphs=[], buffers=[_Buffer()], signatureDefs=[]
        )

    def operator_index(self, operator: int) -> int:
        codes = [code.builtinCode for code in self.model.operatorCodes]
        if operator not in codes:
            short = min(operator, Op.PLACEHOLDER_FOR_GREATER_OP_CODES)
            code = schema.OperatorCodeT(builtinCode=operator, deprecatedBuiltinCode=short)
            self.model.operatorCodes.append(code)
            codes.append(operator)
        return codes.index(operator)

    def to_bytes(self) -> bytearray:
        size = sum(len(buffer.data) for buffer in self.model.buffers[1:])
        builder = flatbuffers.Builder(size + size // 16 + (1 << 20))
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return builder.Output()


class Function:
    """One signature, over float32 tensors of shape (tokens, width) with any number of tokens."""

    def __init__(self, file: TFLiteFile, name: str) -> None:
        self._file, self._name = file, name
        self._graph: Any = schema.SubGraphT(name=name, tensors=[], operators=[])
        self._inputs: dict[str, Tensor] = {}

    def input(self, name: str, width: int) -> Tensor:
        self._inputs[name] = self._variable(width)
        return self._inputs[name]

    def returns(self, tensor: Tensor) -> None:
        """Add the function to its file. The result is called `output`."""
        model = self._file.model
        self._graph.inputs, self._graph.outputs = list(self._inputs.values()), [tensor]
        signature = schema.SignatureDefT(
            signatureKey=self._name,
            inputs=_tensor_maps(self._inputs),
            outputs=_tensor_maps({"output": tensor}),
            subgraphIndex=len(model.subgraphs),
        )
        model.subgraphs.append(self._graph)
        model.signatureDefs.append(signature)

    def dense(self, x: Tensor, kernel: np.ndarray, bias: np.ndarray) -> Tensor:
        """`kernel` is (outputs, inputs), and is overwritten, since it may be most of a model.

        It is stored in int8, with a scale for each output.
        """
        largest = np.maximum(kernel.max(axis=1), -kernel.min(axis=1))
        scales = np.maximum(largest, 1e-12) / _INT8_LEVELS
        kernel /= scales[:, None]
        weights = self.constant(np.rint(kernel, out=kernel).astype(np.int8))
        self._graph.tensors[weights].quantization = schema.QuantizationParametersT(
            scale=scales.astype(np.float32), zeroPoint=np.zeros(len(scales), np.int64)
        )
        options = schema.FullyConnectedOptionsT(asymmetricQuantizeInputs=True)
        inputs = [x, weights, self.constant(bias.astype(np.float32))]
        return self._apply(Op.FULLY_CONNECTED, inputs, options, len(kernel))

    def balanced_dense(self, x: Tensor, kernel: np.ndarray, bias: np.ndarray) -> Tensor:
        """As `dense`, with each input scaled by how much it matters before it is rounded.

        Transformers keep huge values in inputs that they hardly read, which would else use up
        the range of int8.
        """
        importance = np.maximum(np.sqrt(np.einsum("oi,oi->i", kernel, kernel)), 1e-12)
        kernel /= importance
        return self.dense(self.multiply(x, self.constant(importance)), kernel, bias)

    def unit_scale(self, x: Tensor, epsilon: float) -> Tensor:
        """Each row divided by its root mean square."""
        inputs = [self.multiply(x, x), self.constant(np.array([1], np.int32))]
        mean_square = self._apply(Op.MEAN, inputs, schema.ReducerOptionsT(keepDims=True), 1)
        padded = self.add(mean_square, self.constant(np.array([epsilon], np.float32)))
        return self.multiply(x, self._apply(Op.RSQRT, [padded]))

    def add(self, x: Tensor, y: Tensor) -> Tensor:
        return self._apply(Op.ADD, [x, y], schema.AddOptionsT())

    def multiply(self, x: Tensor, y: Tensor) -> Tensor:
        return self._apply(Op.MUL, [x, y], schema.MulOptionsT())

    def gelu(self, x: Tensor) -> Tensor:
        return self._apply(Op.GELU, [x], schema.GeluOptionsT(approximate=True))

    def silu(self, x: Tensor) -> Tensor:
        return self.multiply(x, self._apply(Op.LOGISTIC, [x]))

    def softmax(self, x: Tensor) -> Tensor:
        return self._apply(Op.SOFTMAX, [x], schema.SoftmaxOptionsT(beta=1.0))

    def constant(self, array: np.ndarray) -> Tensor:
        buffers = self._file.model.buffers
        buffers.append(_Buffer(data=np.ascontiguousarray(array).reshape(-1).view(np.uint8)))
        return self._tensor(
            shape=list(array.shape), type=_TYPES[array.dtype], buffer=len(buffers) - 1
        )

    def _variable(self, width: int) -> Tensor:
        return self._tensor(shape=[1, width], shapeSignature=[-1, width])

    def _tensor(self, **fields: Any) -> Tensor:
        tensors = self._graph.tensors
        tensors.append(schema.TensorT(name=f"{self._name}/{len(tensors)}", **fields))
        return len(tensors) - 1

    def _apply(
        self, operator: int, inputs: list[Tensor], options: Any = None, width: int | None = None
    ) -> Tensor:
        """The result is as wide as the first input, unless `width` says otherwise."""
        output = self._variable(width or self._graph.tensors[inputs[0]].shape[1])
        applied = schema.OperatorT(
            opcodeIndex=self._file.operator_index(operator), inputs=inputs, outputs=[output]
        )
        if options is not None:
            kind = type(options).__name__.removesuffix("T")
            applied.builtinOptionsType = getattr(schema.BuiltinOptions, kind)
            applied.builtinOptions = options
        self._graph.operators.append(applied)
        return output


def _tensor_maps(tensors: Mapping[str, Tensor]) -> list[schema.TensorMapT]:
    return [schema.TensorMapT(name=name, tensorIndex=index) for name, index in tensors.items()]
