"""Finds out what an exporter takes, by exporting samples and comparing with TensorFlow."""

import dataclasses
import functools
import multiprocessing
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from tools.targets import exporters
from tools.targets.kernel import Kernel, names_of
from tools.targets.samples import ROWS, SAMPLES, Inputs

_DTYPES = ["float32", "int32", "int64", "bool", "float64", "float16", "uint8", "string"]
_EXPORT: dict[str, Callable[[Any], exporters.Exported]] = {
    "tflite": functools.partial(exporters.tflite, freezes=True),
    "onnx": exporters.onnx,
}


@dataclasses.dataclass(frozen=True)
class Probe:
    dtype: str
    rank: int
    # Which sizes are not known.
    unknown: str = "kRows"
    # The argument that is fed, where the sample has a constant.
    fed: int | None = None
    has_wide_indices: bool = False
    rows: int = ROWS


@dataclasses.dataclass
class Finding:
    """What the nodes of the op were like in a probe that has passed."""

    types: dict[str, frozenset[str]]
    rank: int
    constants: set[int]


def _vary(node: Any, probe: Probe, inputs: Inputs) -> None:
    """Changes the integer constants that `node` takes."""
    operands = list(node.inputs)
    attrs = {attr.name: attr for attr in node.op_def.attr}
    for i, (x, position, arg) in enumerate(_operands(node)):
        allowed = attrs[arg.type_attr].allowed_values.list.type if arg.type_attr else []
        is_index = len(allowed) <= 5 and {3, 9} <= set(allowed) and arg.type_attr != "T"
        if probe.has_wide_indices and is_index:
            known = tf.get_static_value(x)
            operands[i] = tf.cast(x, tf.int64) if known is None else tf.constant(np.int64(known))
        elif probe.fed == position and x.op.type == "Const":
            operands[i] = inputs.fed(np.asarray(tf.get_static_value(x)), has_rows=False)
    attr_values = dict(node.node_def.attr)
    for x, (_, _, arg) in zip(operands, _operands(node), strict=True):
        if arg.type_attr:
            attr_values[arg.type_attr] = tf.compat.v1.AttrValue(type=x.dtype.as_datatype_enum)
    twin = node.graph.create_op(node.type, operands, attrs=attr_values)
    for old, new in zip(node.outputs, twin.outputs, strict=True):
        for user in old.consumers():
            user._update_input(list(user.inputs).index(old), new)


def _operands(node: Any) -> list[tuple[Any, int, Any]]:
    """Each input, with the position and the definition of the argument that it belongs to."""
    inputs = iter(node.inputs)
    return [
        (next(inputs), position, arg)
        for position, arg in enumerate(node.op_def.input_arg)
        for _ in range(node.get_attr(arg.number_attr) if arg.number_attr else 1)
    ]


def _agree(actual: Any, expected: Any) -> bool:
    actual, expected = np.asarray(actual), np.asarray(expected)
    if actual.shape != expected.shape:
        return False
    if expected.dtype.kind in "OS":
        return [tf.compat.as_bytes(x) for x in actual.flat] == list(expected.flat)
    tolerance = {"float16": 2e-2, "float32": 1e-4, "float64": 1e-9}.get(expected.dtype.name, 0)
    return actual.dtype == expected.dtype and np.allclose(
        actual, expected, tolerance, tolerance, equal_nan=True
    )


def _run(target: str, op: str, probe: Probe) -> Finding | None:
    sample = SAMPLES[op]
    inputs = Inputs(tf.as_dtype(probe.dtype), probe.rank, probe.unknown, sample.is_wild)
    with tf.Graph().as_default() as graph:
        results = tf.nest.flatten(sample.build(inputs))
        outputs = [tf.identity(y) for y in results]
        if probe.has_wide_indices or probe.fed is not None:
            for node in dict.fromkeys(y.op for y in results):
                _vary(node, probe, inputs)
    nodes = [y.op.inputs[0].op for y in outputs]
    names = [x.name for x, _, _ in inputs.feeds], [y.name for y in outputs]
    function = exporters.as_function(graph.as_graph_def(), *names)
    arrays = [x[: probe.rows] if has_rows else x for _, x, has_rows in inputs.feeds]
    expected = function(*arrays)
    if not all(map(_agree, _EXPORT[target](function).run(*arrays), expected)):
        return None
    return Finding(
        {
            attr.name: names_of(node.get_attr(attr.name) for node in nodes)
            for attr in op_def_registry.get(op).attr
            if attr.type == "type"
        },
        max(x.shape.rank or 0 for node in nodes for x in [*node.inputs, *node.outputs]),
        {
            position
            for node in nodes
            for x, position, _ in _operands(node)
            if x.op.type == "Const" and x.dtype == tf.int32
        },
    )


def _describe(target: str, op: str, run: Callable[[Probe], Finding | None]) -> Kernel | None:
    ranks = SAMPLES[op].ranks
    for unknown in ("kRows", "kNone"):
        probes = [Probe(dtype, ranks[0], unknown) for dtype in _DTYPES]
        is_hopeless = unknown == "kNone" and not any(map(run, probes[:2]))
        if not is_hopeless and (passed := list(filter(run, probes))):
            break
    else:
        return None

    def varied(**changes: Any) -> Finding | None:
        return run(dataclasses.replace(passed[0], **changes))

    # An exporter may take a batch of one for no batch.
    if unknown != "kNone" and any(
        varied(rank=rank) and not varied(rank=rank, rows=1) for rank in (2, ranks[0])
    ):
        return None
    findings = [f for f in [*map(run, passed), varied(has_wide_indices=True)] if f]
    types = {a: frozenset().union(*(f.types[a] for f in findings)) for a in findings[0].types}
    limits = {"max_rank": str(next(f.rank for r in reversed(ranks) if (f := varied(rank=r))))}
    if unknown == "kNone" or not varied(unknown="kAny"):
        limits["unknown_sizes"] = unknown
    if constants := [i for i in sorted(findings[0].constants) if not varied(fed=i)]:
        limits["constant_inputs"] = bin(sum(1 << i for i in constants))
    # TensorFlow Lite prepares both branches of an If, so no guard would help it.
    if target != "tflite" and not (varied(rows=0) and unknown != "kNone"):
        limits["needs_rows"] = "true"
    return Kernel(op, types, limits)


def _work(target: str, op: str, known: dict[Probe, Finding | None], pipe: Any) -> None:
    def run(probe: Probe) -> Finding | None:
        if probe not in known:
            pipe.send((probe, None))
            try:
                known[probe] = _run(target, op, probe)
            except Exception:  # Each exporter has its own.
                known[probe] = None
            pipe.send((probe, known[probe]))
        return known[probe]

    pipe.send((None, _describe(target, op, run)))


def kernel_of(target: str, op: str) -> Kernel | None:
    """Probes run in another process. One that crashes it has failed, and the rest go on."""
    known: dict[Probe, Finding | None] = {}
    while True:
        pipe, their_end = multiprocessing.Pipe(duplex=False)
        worker = multiprocessing.get_context("fork").Process(
            target=_work, args=(target, op, known, their_end)
        )
        worker.start()
        their_end.close()
        tried = len(known)
        try:
            while (message := pipe.recv())[0]:
                known.update([message])
            kernel: Kernel | None = message[1]
            return kernel
        except EOFError:
            if len(known) == tried:
                raise
        finally:
            worker.kill()
            worker.join()
