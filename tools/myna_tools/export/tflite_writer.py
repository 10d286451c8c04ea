"""Writes TFLite graphs with LiteRT's schema classes, and reads their weights back."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import NDArray

from myna.base.arrays import Floats

INT8_VERSIONS = {
    "CONV_2D": 3,
    "DEPTHWISE_CONV_2D": 3,
    "ADD": 2,
    "CONCATENATION": 2,
    "STRIDED_SLICE": 2,
    "FULLY_CONNECTED": 5,
}
ACTIVATIONS = {False: schema.ActivationFunctionType.NONE, True: schema.ActivationFunctionType.RELU}


@dataclass(frozen=True)
class Quantisation:
    scale: float
    zero_point: int

    @staticmethod
    def covering(lowest: float, highest: float) -> Quantisation:
        scale = max(max(highest, 0) - min(lowest, 0), 1e-6) / 255
        return Quantisation(scale, round(-128 - min(lowest, 0) / scale))


@dataclass(frozen=True)
class Activation:
    """A tensor of shape 1, steps, 1, channels."""

    index: int
    steps: int
    channels: int
    quantisation: Quantisation


def _options(name: str, /, **values: Any) -> Any:
    options = getattr(schema, f"{name}T")()
    vars(options).update(values)
    return options


class _Writer:
    def __init__(self) -> None:
        self._graph = _options("SubGraph", tensors=[], operators=[], inputs=[], outputs=[])
        self._model = _options(
            "Model", version=3, buffers=[schema.BufferT()], operatorCodes=[], subgraphs=[self._graph]
        )
        self._operators: list[str] = []

    def _tensor(
        self, shape: Sequence[int], kind: int, quantisation: Any = None, data: NDArray[Any] | None = None
    ) -> int:
        tensor = _options("Tensor", name=str(len(self._graph.tensors)), shape=list(shape), type=kind)
        tensor.quantization = quantisation
        if data is not None:
            tensor.buffer = len(self._model.buffers)
            self._model.buffers.append(_options("Buffer", data=np.frombuffer(data.tobytes(), np.uint8)))
        self._graph.tensors.append(tensor)
        return len(self._graph.tensors) - 1

    def _constant(self, values: NDArray[Any], scales: Floats | None = None, axis: int = 0) -> int:
        parameters = None
        if scales is not None:
            zeros = np.zeros(len(scales), np.int64)
            parameters = _options("QuantizationParameters", scale=scales, zeroPoint=zeros, quantizedDimension=axis)
        kind = getattr(schema.TensorType, values.dtype.name.upper())
        return self._tensor(values.shape, kind, parameters, values)

    def _add_operator(
        self, name: str, version: int, inputs: Sequence[int], output: int, options: str | None, **values: Any
    ) -> None:
        if name not in self._operators:
            code = getattr(schema.BuiltinOperator, name)
            old_code = min(code, schema.BuiltinOperator.PLACEHOLDER_FOR_GREATER_OP_CODES)
            self._operators.append(name)
            self._model.operatorCodes.append(
                _options("OperatorCode", builtinCode=code, deprecatedBuiltinCode=old_code, version=version)
            )
        operator = _options("Operator", opcodeIndex=self._operators.index(name), inputs=list(inputs), outputs=[output])
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, options)
            operator.builtinOptions = _options(options, **values)
        self._graph.operators.append(operator)

    def _int8_weights(self, kernel: Floats, axis: int = 0) -> tuple[int, Floats]:
        """Each output channel, along `axis` of the kernel, has a scale of its own."""
        others = tuple(each for each in range(kernel.ndim) if each != axis)
        # The lower bound keeps the bias of a nearly dead channel within 32 bits.
        scales = (np.maximum(np.abs(kernel).max(axis=others, keepdims=True), 1e-4) / 127).astype(np.float32)
        return self._constant(np.rint(kernel / scales).astype(np.int8), scales.ravel(), axis), scales.ravel()

    def _pack(self, outputs: Sequence[int]) -> bytes:
        self._graph.outputs = list(outputs)
        builder = flatbuffers.Builder(0)
        builder.Finish(self._model.Pack(builder), b"TFL3")
        return bytes(builder.Output())


class GraphWriter(_Writer):
    """For graphs that are int8 throughout."""

    def _activation(self, steps: int, channels: int, quantisation: Quantisation) -> Activation:
        parameters = _options("QuantizationParameters", scale=[quantisation.scale], zeroPoint=[quantisation.zero_point])
        index = self._tensor([1, steps, 1, channels], schema.TensorType.INT8, parameters)
        return Activation(index, steps, channels, quantisation)

    def _operate(self, name: str, inputs: list[int], output: Activation, options: str, **values: Any) -> Activation:
        self._add_operator(name, INT8_VERSIONS[name], inputs, output.index, options, **values)
        return output

    def input(self, steps: int, channels: int, quantisation: Quantisation) -> Activation:
        activation = self._activation(steps, channels, quantisation)
        self._graph.inputs.append(activation.index)
        return activation

    def join(self, earlier: Activation, later: Activation) -> Activation:
        joined = self._activation(earlier.steps + later.steps, later.channels, later.quantisation)
        return self._operate("CONCATENATION", [earlier.index, later.index], joined, "ConcatenationOptions", axis=1)

    def steps(self, source: Activation, start: int, stop: int | None) -> Activation:
        """As a Python slice, so that bounds counted from the end hold when the input is resized."""
        bounds = ([0, start, 0, 0], [0, stop or 0, 0, 0], [1, 1, 1, 1])
        inputs = [source.index, *(self._constant(np.array(each, "<i4")) for each in bounds)]
        part = self._activation(len(range(source.steps)[start:stop]), source.channels, source.quantisation)
        masks = {"beginMask": 0b1101, "endMask": 0b1111 if stop is None else 0b1101}
        return self._operate("STRIDED_SLICE", inputs, part, "StridedSliceOptions", **masks)

    def add(self, first: Activation, second: Activation, quantisation: Quantisation) -> Activation:
        total = self._activation(first.steps, first.channels, quantisation)
        return self._operate("ADD", [first.index, second.index], total, "AddOptions")

    def _weighted(self, source: Activation, kernel: Floats, bias: Floats, axis: int = 0) -> list[int]:
        """A layer's inputs."""
        weights, scales = self._int8_weights(kernel, axis)
        bias_scales = scales * np.float32(source.quantisation.scale)
        return [source.index, weights, self._constant(np.rint(bias / bias_scales).astype("<i4"), bias_scales)]

    def dense(
        self, source: Activation, weights: Floats, bias: Floats, quantisation: Quantisation, relu: bool
    ) -> Activation:
        inputs, output = self._weighted(source, weights, bias), self._activation(source.steps, len(bias), quantisation)
        values = {"keepNumDims": True, "fusedActivationFunction": ACTIVATIONS[relu]}
        return self._operate("FULLY_CONNECTED", inputs, output, "FullyConnectedOptions", **values)

    def convolve(
        self, source: Activation, weights: Floats, bias: Floats, quantisation: Quantisation, relu: bool = False
    ) -> Activation:
        """Over time, unpadded. `weights` is output, tap, input; or output, tap when each channel keeps to itself."""
        output = self._activation(source.steps - weights.shape[1] + 1, len(bias), quantisation)
        values = {
            "padding": schema.Padding.VALID,
            "strideW": 1,
            "strideH": 1,
            "fusedActivationFunction": ACTIVATIONS[relu],
        }
        if weights.ndim == 2:
            inputs = self._weighted(source, weights.T[None, :, None, :], bias, axis=3)
            return self._operate(
                "DEPTHWISE_CONV_2D", inputs, output, "DepthwiseConv2DOptions", depthMultiplier=1, **values
            )
        return self._operate(
            "CONV_2D", self._weighted(source, weights[:, :, None, :], bias), output, "Conv2DOptions", **values
        )

    def finish(self, outputs: Sequence[Activation]) -> bytes:
        return self._pack([each.index for each in outputs])


class FloatGraphWriter(_Writer):
    """For graphs with int8 weights between float tensors. A tensor is its index, and is written for one token."""

    def _shape(self, tensor: int) -> list[int]:
        return list(self._graph.tensors[tensor].shape)

    def _operate(
        self, name: str, inputs: Sequence[int], shape: Sequence[int], options: str | None = None, **values: Any
    ) -> int:
        output = self._tensor(shape, schema.TensorType.FLOAT32)
        self._add_operator(name, 12 if name == "FULLY_CONNECTED" else 1, inputs, output, options, **values)
        return output

    def _integers(self, *values: int) -> int:
        return self._constant(np.array(values, "<i4"))

    def input(self, *token_shape: int) -> int:
        self._graph.inputs.append(self._tensor([1, *token_shape], schema.TensorType.FLOAT32))
        return int(self._graph.inputs[-1])

    def constant(self, values: Sequence[float]) -> int:
        return self._constant(np.array(values, "<f4"))

    def apply(self, name: str, *inputs: int) -> int:
        """An operator that works element by element."""
        options = f"{name.title()}Options" if name in ("ADD", "SUB", "MUL", "GELU") else None
        return self._operate(name, inputs, np.broadcast_shapes(*map(self._shape, inputs)), options)

    def dense(self, source: int, weights: Floats, bias: Floats) -> int:
        inputs = source, self._int8_weights(weights)[0], self._constant(bias)
        shape = self._shape(source)[0], len(bias)
        return self._operate("FULLY_CONNECTED", inputs, shape, "FullyConnectedOptions", asymmetricQuantizeInputs=True)

    def mean(self, rows: int) -> int:
        shape = self._shape(rows)[0], 1
        return self._operate("MEAN", [rows, self._integers(1)], shape, "ReducerOptions", keepDims=True)

    def reshape(self, source: int, *row_shape: int) -> int:
        shape = math.prod(self._shape(source)) // math.prod(row_shape), *row_shape
        return self._operate("RESHAPE", [source, self._integers(-1, *row_shape)], shape)

    def transpose(self, source: int) -> int:
        """Swaps the first two of three axes."""
        first, second, third = self._shape(source)
        return self._operate("TRANSPOSE", [source, self._integers(1, 0, 2)], [second, first, third])

    def multiply_matrices(self, left: int, right: int, transposed: bool = False) -> int:
        shape = *self._shape(left)[:2], self._shape(right)[1 if transposed else 2]
        return self._operate("BATCH_MATMUL", [left, right], shape, "BatchMatMulOptions", adjY=transposed)

    def softmax(self, source: int) -> int:
        return self._operate("SOFTMAX", [source], self._shape(source), "SoftmaxOptions", beta=1.0)

    def finish(self, output: int) -> bytes:
        return self._pack([output])


def dequantised_layers(flatbuffer: bytes) -> Iterator[tuple[Floats, Floats]]:
    """The weights, a row for each output, and the bias of each layer in order."""
    model = schema.ModelT.InitFromPackedBuf(flatbuffer)
    graph = model.subgraphs[0]

    def real(index: int) -> Floats:
        tensor = graph.tensors[index]
        dtype = {schema.TensorType.INT8: "i1", schema.TensorType.INT32: "<i4"}.get(tensor.type, "<f4")
        values = model.buffers[tensor.buffer].data.view(dtype).reshape(tensor.shape)
        if not (quantisation := tensor.quantization):
            return values.astype(np.float32)
        rows = np.moveaxis(values, quantisation.quantizedDimension, 0).reshape(len(quantisation.scale), -1)
        return (rows * quantisation.scale[:, None]).astype(np.float32)

    for operator in graph.operators:
        if len(operator.inputs) == 3:
            yield real(operator.inputs[1]), real(operator.inputs[2]).ravel()
