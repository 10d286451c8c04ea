"""Writes int8 TFLite graphs with LiteRT's schema classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import NDArray

from myna.base.arrays import Floats

OPERATOR_VERSIONS = {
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


class GraphWriter:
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

    def _activation(self, steps: int, channels: int, quantisation: Quantisation) -> Activation:
        parameters = _options("QuantizationParameters", scale=[quantisation.scale], zeroPoint=[quantisation.zero_point])
        index = self._tensor([1, steps, 1, channels], schema.TensorType.INT8, parameters)
        return Activation(index, steps, channels, quantisation)

    def _constant(self, values: NDArray[Any], scales: Floats | None = None, axis: int = 0) -> int:
        parameters = None
        if scales is not None:
            zeros = np.zeros(len(scales), np.int64)
            parameters = _options("QuantizationParameters", scale=scales, zeroPoint=zeros, quantizedDimension=axis)
        kind = schema.TensorType.INT8 if values.dtype == np.int8 else schema.TensorType.INT32
        return self._tensor(values.shape, kind, parameters, values)

    def _operate(self, name: str, inputs: list[int], output: Activation, options: str, **values: Any) -> Activation:
        if name not in self._operators:
            code = getattr(schema.BuiltinOperator, name)
            self._operators.append(name)
            self._model.operatorCodes.append(
                _options("OperatorCode", builtinCode=code, deprecatedBuiltinCode=code, version=OPERATOR_VERSIONS[name])
            )
        operator = _options("Operator", opcodeIndex=self._operators.index(name), inputs=inputs, outputs=[output.index])
        operator.builtinOptionsType = getattr(schema.BuiltinOptions, options)
        operator.builtinOptions = _options(options, **values)
        self._graph.operators.append(operator)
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
        """A layer's inputs. Each output channel, along `axis` of the kernel, has a scale of its own."""
        others = tuple(each for each in range(kernel.ndim) if each != axis)
        # The lower bound keeps the bias of a nearly dead channel within 32 bits.
        scales = (np.maximum(np.abs(kernel).max(axis=others, keepdims=True), 1e-4) / 127).astype(np.float32)
        bias_scales = scales.ravel() * np.float32(source.quantisation.scale)
        return [
            source.index,
            self._constant(np.rint(kernel / scales).astype(np.int8), scales.ravel(), axis),
            self._constant(np.rint(bias / bias_scales).astype("<i4"), bias_scales),
        ]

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
        self._graph.outputs = [each.index for each in outputs]
        builder = flatbuffers.Builder(0)
        builder.Finish(self._model.Pack(builder), b"TFL3")
        return bytes(builder.Output())
