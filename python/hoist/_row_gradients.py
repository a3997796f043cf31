"""Row programs under a tape.

The forward program saves nothing. The gradient is another program, which computes each row again
and goes back through it while it is in the cache.
"""

import copy
import functools
from collections.abc import Sequence
from typing import Any

import tensorflow as tf

from hoist import _compiled, _library, _loading, _plans, _tensorflow, _traces
from hoist._plans import Runner

# Stateful ops that give the same when they run again.
_REPEATABLE = {"Assert", "Case", "If", "ReadVariableOp", "StatefulPartitionedCall", "While"}
# With these beside the programs, running it again costs more than it saves.
_HEAVY = ("Conv", "Einsum", "MapDefun", "MatMul", "While")
_LOOPS = ("MapDefun", "While")


def _has(library: Any, ops: Sequence[str]) -> bool:
    return any(op in node.op for node in _library.nodes(library) for op in ops)


def _is_float(x: Any) -> bool:
    return bool(x.dtype.is_floating or x.dtype.is_complex)


def _with_calls_inlined(source: _traces.Source) -> Any:
    """A loop and that of its gradient have to be in one function."""
    library = copy.deepcopy(source.library)
    functions = _library.by_name(library)
    top = functions[source.name]
    # This goes on to the nodes that it adds.
    for node in top.node_def:
        if node.op.endswith("PartitionedCall"):
            _library.inline(top, node, functions[node.attr["f"].func.name])
    _library.prune(library, source.name)
    return library


def _gradient_of(source: _traces.Source, concrete: Any) -> tuple[Any, list[int]] | None:
    """From all inputs and the gradients of the float outputs to the gradients of those inputs."""
    graph = _traces.load(_with_calls_inlined(source), source.name).graph
    _loading.copy_types(graph, concrete)
    with graph.as_default():
        outputs = list(filter(_is_float, graph.outputs))
        incoming = [tf.compat.v1.placeholder(y.dtype, y.shape) for y in outputs]
        wanted = [i for i, x in enumerate(graph.inputs) if _tensorflow.is_trainable(x)]
        found = tf.gradients(outputs, [graph.inputs[i] for i in wanted], incoming)
        gradients = {i: g for i, g in zip(wanted, found, strict=True) if g is not None}
        is_dense = all(isinstance(g, tf.Tensor) for g in gradients.values())
        # A custom gradient may have used what is no input.
        if not gradients or not is_dense or graph.external_captures:
            return None
        graph.inputs = [*graph.inputs, *incoming]
        graph.outputs = list(map(tf.identity, gradients.values()))
    graph.control_outputs = []
    return _loading.function_of(graph), list(gradients)


class _Taped:
    def __init__(
        self, concrete: Any, forward: Runner, backward: Runner, gradient: Any, sources: list[int]
    ) -> None:
        self._forward, self._backward = forward, backward
        self._gradient, self._sources = gradient, sources
        self._variables = {
            i: dtype for i, x in enumerate(concrete.inputs) if (dtype := _tensorflow.held_dtype(x))
        }

    def __call__(self, inputs: list[Any]) -> list[Any] | None:
        with _tensorflow.unrecorded():
            # They share its memory until it is written.
            values = {
                i: tf.raw_ops.ReadVariableOp(resource=inputs[i], dtype=dtype)
                for i, dtype in self._variables.items()
            }
            outputs = self._forward(inputs)
        if outputs is not None:
            floats = list(filter(_is_float, outputs))
            backward = functools.partial(self._run_backward, inputs, values, floats)
            _tensorflow.record("HoistRows", floats, inputs, backward)
        return outputs

    @functools.cached_property
    def _stock(self) -> Any:
        return _traces.rewrite(self._gradient, {}).concrete

    def _run_backward(
        self, inputs: list[Any], values: dict[int, Any], outputs: list[Any], *incoming: Any
    ) -> list[Any]:
        with tf.init_scope(), _tensorflow.unrecorded():
            arguments = [
                _tensorflow.handle_of(values[i]) if i in values else x for i, x in enumerate(inputs)
            ]
        arguments += [
            tf.zeros_like(y) if g is None else tf.convert_to_tensor(g)
            for y, g in zip(outputs, incoming, strict=True)
        ]
        is_plain = _plans.DISPATCHER.is_plain_eager() and _tensorflow.Runtime.has_no_tape()
        found = (is_plain and self._backward(arguments)) or _tensorflow.call(self._stock, arguments)
        gradients = dict(zip(self._sources, found, strict=True))
        return [gradients.get(i) for i in range(len(inputs))]


def _compile(concrete: Any, options: _traces.Options) -> Runner | None:
    source = _traces.source_of(concrete, options)
    ops = {node.op for node in _library.nodes(source.library)}
    if any(map(_tensorflow.is_stateful, ops - _REPEATABLE)) or not _has(source.library, _LOOPS):
        return None
    library = _compiled.with_programs(source)
    if not library or _has(library, _HEAVY):
        return None
    forward = _compiled.runner_for(concrete, options)
    try:
        found = _gradient_of(source, concrete)
    except LookupError:
        # An op has no gradient, as TensorFlow will say.
        return None
    if not forward or not found:
        return None
    gradient, sources = found
    of_gradient = _traces.source_of(gradient, options)
    library = _compiled.with_programs(of_gradient)
    if not library or _has(library, _LOOPS):
        return None
    backward = _compiled.runner_of(library, of_gradient.name, gradient)
    return backward and _Taped(concrete, forward, backward, gradient, sources)


def runner_for(concrete: Any, options: _traces.Options) -> Runner | None:
    """One that leaves a first derivative on the tape. None if the stock ops are to run."""
    if vars(concrete).get("_hoist_taped", True) is None:
        return None
    if not _tensorflow.is_just_executed(concrete) or not _tensorflow.runs_on_first_cpu():
        return None
    if "_hoist_taped" not in vars(concrete):
        with _tensorflow.unrecorded():
            concrete._hoist_taped = _compile(concrete, options)
    runner: Runner | None = concrete._hoist_taped
    return runner
