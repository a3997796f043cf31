"""Hands a graph to XLA, TensorFlow Lite or ONNX Runtime, as their users do."""

import dataclasses
import logging
import pathlib
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import onnxruntime
import tensorflow as tf
import tf2onnx
from tensorflow.core.protobuf import saved_model_pb2

OPSET = 17

# Their errors are raised, too.
logging.getLogger("tf2onnx").setLevel(logging.CRITICAL)
logging.getLogger("absl").setLevel(logging.ERROR)
onnxruntime.set_default_logger_severity(4)


@dataclasses.dataclass
class Exported:
    # From arrays to a list of them.
    run: Callable[..., list[Any]]
    # In the exporter's own names.
    ops: set[str]

    @property
    def has_loop(self) -> bool:
        return bool(self.ops & {"WHILE", "Loop"})


def as_function(graph_def: Any, inputs: Sequence[str], outputs: Sequence[str]) -> Any:
    """A tf.function from the placeholders `inputs` to the tensors `outputs`."""
    nodes = {f"{node.name}:0": node.attr for node in graph_def.node}
    specs = [
        tf.TensorSpec(nodes[name]["shape"].shape, nodes[name]["dtype"].type, f"x{i:02}")
        for i, name in enumerate(inputs)
    ]
    model = saved_model_pb2.SavedModel()
    model.meta_graphs.add(graph_def=graph_def).meta_info_def.tags.append("serve")
    with tempfile.TemporaryDirectory() as folder:
        pathlib.Path(folder, "saved_model.pb").write_bytes(model.SerializeToString())
        pruned = tf.saved_model.load(folder).prune(list(inputs), list(outputs))
    return tf.function(lambda *xs: pruned(*xs), specs, autograph=False)


def xla(function: Any) -> Exported:
    compiled = tf.function(function, jit_compile=True, autograph=False)
    return Exported(lambda *xs: [y.numpy() for y in compiled(*map(tf.constant, xs))], set())


def tflite(function: Any, threads: int = 1, *, freezes: bool = False) -> Exported:
    """With built-in ops only. The converter reads a SavedModel, or else `freezes` the function."""
    model = tf.Module()
    model.serve = tf.function(
        lambda *xs: {f"y{i:02}": y for i, y in enumerate(function(*xs))},
        function.input_signature,
        autograph=False,
    )
    converter = tf.lite.TFLiteConverter.from_concrete_functions(
        [model.serve.get_concrete_function()], None if freezes else model
    )
    with warnings.catch_warnings(action="ignore"):  # It is moving to another package.
        interpreter = tf.lite.Interpreter(model_content=converter.convert(), num_threads=threads)
    inputs, outputs = interpreter.get_input_details(), interpreter.get_output_details()
    if not freezes:
        signature = interpreter.get_signature_runner()
        inputs, outputs = (
            [named[name] for name in sorted(named)]
            for named in (signature.get_input_details(), signature.get_output_details())
        )
    shapes: list[Any] = []

    def read(index: int) -> Any:
        # Its Python interface cannot return a tensor that is empty.
        details = interpreter._get_tensor_details(index, 0)
        if 0 in details["shape"]:
            return np.zeros(details["shape"], details["dtype"])
        return interpreter.get_tensor(index)

    def run(*arrays: Any) -> list[Any]:
        if shapes != (wanted := [np.shape(x) for x in arrays]):
            for details, shape in zip(inputs, wanted, strict=True):
                interpreter.resize_tensor_input(details["index"], shape)
            interpreter.allocate_tensors()
            shapes[:] = wanted
        for details, x in zip(inputs, arrays, strict=True):
            if np.size(x):
                interpreter.set_tensor(details["index"], x)
        interpreter.invoke()
        return [read(details["index"]) for details in outputs]

    return Exported(run, {op["op_name"] for op in interpreter._get_ops_details()})


def _onnx_ops(graph: Any) -> Iterator[str]:
    for node in graph.node:
        yield node.op_type
        for attribute in node.attribute:
            yield from _onnx_ops(attribute.g)


def onnx(function: Any, threads: int = 1) -> Exported:
    specs = function.input_signature
    model, _ = tf2onnx.convert.from_function(function, specs, opset=OPSET)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    used = {x.name for x in session.get_inputs()}

    def run(*arrays: Any) -> list[Any]:
        given = zip(specs, arrays, strict=True)
        return list(session.run(None, {s.name: np.asarray(x) for s, x in given if s.name in used}))

    return Exported(run, set(_onnx_ops(model.graph)))


EXPORTERS: dict[str, Callable[[Any], Exported]] = {"xla": xla, "tflite": tflite, "onnx": onnx}
