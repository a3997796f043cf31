"""The gradient of a tf.custom_gradient is Python code that refers to tensors of one trace.

To outlive that trace it becomes a function, and what it refers to becomes further inputs of its
IdentityN. graph/ops/custom_gradient.h describes the attrs that tell the optimizer so.
"""

import contextlib
import functools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NamedTuple

import tensorflow as tf

from hoist import _bodies, _library, _loading, _tensorflow

_OVERRIDE = "_gradient_op_type"
_BACKWARD = "_hoist_backward"
_POSITIONS = ("_hoist_incoming", "_hoist_saved", "_hoist_outgoing")
# A gradient may hold custom gradients, and even itself. Those of this depth stay in their loop.
_DEEPEST = 2


class UntraceableError(Exception):
    def __init__(self, function: str, node: str) -> None:
        super().__init__(function, node)
        self.function, self.node = function, node


class _Gradient(NamedTuple):
    """Of any IdentityN that has these inputs."""

    # From the gradients of the `incoming` outputs and the `saved` inputs to the gradients of the
    # `outgoing` inputs.
    backward: Callable[[list[Any]], list[Any]]
    incoming: list[int]
    saved: list[int]
    outgoing: list[int]

    def __call__(self, op: Any, *gradients: Any) -> list[Any]:
        incoming = [
            tf.zeros_like(op.outputs[i]) if gradients[i] is None else gradients[i]
            for i in self.incoming
        ]
        arguments = [*map(tf.convert_to_tensor, incoming), *(op.inputs[i] for i in self.saved)]
        found = dict(zip(self.outgoing, self.backward(arguments), strict=True))
        return [found.get(i) for i in range(len(op.inputs))]


def _is_custom(node: Any) -> bool:
    return _OVERRIDE in node.attr and node.attr[_OVERRIDE].s.startswith(b"CustomGradient")


def _new_name() -> str:
    return f"CustomGradient-hoist-{_tensorflow.unique_number()}"


def _trace_backward(op: Any) -> tuple[Any, list[int], list[int]]:
    """It takes gradients of the outputs at the first positions, for the inputs at the second."""
    if not hasattr(op, "_hoist_backward"):
        op._hoist_backward = _trace_gradient(op)
    traced: tuple[Any, list[int], list[int]] = op._hoist_backward
    return traced


def _trace_gradient(op: Any) -> tuple[Any, list[int], list[int]]:
    candidates = [i for i, y in enumerate(op.outputs) if y.dtype.is_floating or y.dtype.is_complex]
    outgoing: list[int] = []

    def backward(incoming: dict[int, Any]) -> list[Any]:
        gradients = _tensorflow.gradient_function(op.get_attr(_OVERRIDE))(
            op, *map(incoming.get, range(len(op.outputs)))
        )
        if len(gradients) != len(op.inputs):
            raise ValueError("It does not return a gradient for each input.")
        outgoing[:] = [i for i in candidates if gradients[i] is not None]
        return [tf.convert_to_tensor(gradients[i], op.inputs[i].dtype) for i in outgoing]

    specs = {i: tf.TensorSpec(op.outputs[i].shape, op.outputs[i].dtype) for i in candidates}
    return _tensorflow.trace(backward, specs), candidates, outgoing


def capture_for_gradients(graph: Any) -> None:
    """Gives a graph that is being traced the variables that only its custom gradients use."""
    for op in graph.get_operations():
        if op.type == "IdentityN" and _is_custom(op.node_def):
            # Whatever is wrong with the gradient is told later, if it matters.
            with contextlib.suppress(Exception):
                for tensor in _trace_backward(op)[0].captured_inputs:
                    if not tf.is_symbolic_tensor(tensor):
                        graph.capture(tensor)


def _drop_unused(function: Any, incoming: list[int]) -> list[int]:
    """Those of its first arguments that `function` uses. It loses the others."""
    edges = {edge.lstrip("^") for node in function.node_def for edge in node.input}
    edges.update(function.ret.values())
    arguments = list(enumerate(function.signature.input_arg))
    kept = [(i, x) for i, x in arguments if i >= len(incoming) or x.name in edges]
    attrs = {i: function.arg_attr.pop(i, None) for i, _ in arguments}
    del function.signature.input_arg[:]
    function.attr.pop("_input_shapes", None)
    for position, (i, argument) in enumerate(kept):
        function.signature.input_arg.append(argument)
        if attrs[i] is not None:
            function.arg_attr[position].CopyFrom(attrs[i])
    return [incoming[i] for i, _ in kept if i < len(incoming)]


def _add_inputs(node: Any, body: _bodies.Body, tensors: list[Any]) -> list[int]:
    """Returns their positions."""
    first = len(node.attr["T"].list.type)
    node.input[first:first] = map(body.edge, tensors)
    node.attr["T"].list.type.extend(x.dtype.as_datatype_enum for x in tensors)
    if "_output_shapes" in node.attr:
        node.attr["_output_shapes"].list.shape.extend(x.shape.as_proto() for x in tensors)
    return list(range(first, first + len(tensors)))


def _prevent(node: Any, function: Any, reason: str) -> None:
    """For a gradient that is there to refuse, as that of tf.recompute_grad's gradient is."""
    del node.attr[_OVERRIDE]
    for i, dtype in enumerate(node.attr["T"].list.type):
        if tf.as_dtype(dtype).is_floating or tf.as_dtype(dtype).is_complex:
            guard = function.node_def.add(name=f"{node.name}/refusal_{i}", op="PreventGradient")
            guard.input.append(node.input[i])
            guard.attr["T"].type, guard.attr["message"].s = dtype, reason.encode()
            node.input[i] = f"{guard.name}:output:0"


def _spell_out(node: Any, body: _bodies.Body, library: Any, depth: int, batches: bool) -> None:
    try:
        backward, incoming, outgoing = _trace_backward(body.op(node))
    except NotImplementedError as error:
        return _prevent(node, body.definition, str(error))
    inside = [body.find(x) for x in backward.captured_inputs]
    saved = _add_inputs(node, body, [x for x in inside if x is not None])
    if batches and all(x is not None for x in inside):
        functions = _loading.export(backward)
        spell_out(functions, backward, depth + 1)
        incoming = _drop_unused(_library.by_name(functions)[backward.name.decode()], incoming)
        _library.merge(library, functions)
        node.attr[_BACKWARD].func.name = backward.name
        for attr, positions in zip(_POSITIONS, (incoming, saved, outgoing), strict=True):
            node.attr[attr].list.i[:] = positions
        return
    # What only the gradient uses is no input of the forward function, so it stays a closure.
    fixed = [
        x if y is None else None for x, y in zip(backward.captured_inputs, inside, strict=True)
    ]
    if not all(x is None or body.is_outside(x) for x in fixed):
        raise ValueError("It uses a tensor of another function.")

    def call(arguments: list[Any]) -> list[Any]:
        rest = iter(arguments[len(incoming) :])
        captured = [next(rest) if x is None else x for x in fixed]
        return list(_tensorflow.call(backward, arguments[: len(incoming)] + captured))

    node.attr[_OVERRIDE].s = (name := _new_name()).encode()
    tf.RegisterGradient(name)(_Gradient(call, incoming, saved, outgoing))


def spell_out(library: Any, concrete: Any, depth: int = 0) -> None:
    """Frees the custom gradients in `library`, which `concrete` was exported as, from its graphs.

    Raises:
      UntraceableError: For one that does not allow that.
    """
    definitions = _library.by_name(library)
    for executable in _tensorflow.functions_of(concrete):
        function = definitions[executable.name.decode()]
        # No map lies around the trace itself.
        batches = depth < _DEEPEST and (depth > 0 or executable.name != concrete.name)
        if custom := list(filter(_is_custom, function.node_def)):
            body = _bodies.Body(executable, function, concrete)
        for node in custom:
            try:
                _spell_out(node, body, library, depth, batches)
            except UntraceableError as error:
                raise UntraceableError(function.signature.name, node.name) from error.__cause__
            except Exception as error:
                # It is the user's code, and need not work unless a gradient is taken.
                raise UntraceableError(function.signature.name, node.name) from error


def only_for_gradients(library: Any, root: str) -> set[str]:
    """The functions that do not run unless `root` is differentiated."""
    return set(_library.by_name(library)) - set(_library.reachable(library, root, but=_BACKWARD))


def erase(library: Any) -> None:
    """For functions that nothing will differentiate."""
    for node in _library.nodes(library):
        for attr in (_OVERRIDE, _BACKWARD, *_POSITIONS):
            node.attr.pop(attr, None)


def _take_handles(node: Any, function: Any) -> dict[int, str]:
    """Takes the variables out of the saved inputs, and gives the argument for each position.

    A loaded SavedModel would hand the gradient of such an input to the backward function.
    """
    identities = {f"{n.name}:output:0": n.input[0] for n in function.node_def if n.op == "Identity"}
    edges = [*function.ret.values(), *(edge for n in function.node_def for edge in n.input)]
    used = [int(edge.split(":")[-1]) for edge in edges if edge.startswith(f"{node.name}:")]
    dtypes, handles = node.attr["T"].list.type, {}
    for i in reversed(range(max(used, default=0) + 1, len(dtypes))):
        edge = node.input[i]
        while edge in identities:
            edge = identities[edge]
        if dtypes[i] == tf.resource.as_datatype_enum and ":" not in edge:
            handles[i] = f"{edge}:0"
            del dtypes[i], node.input[i]
            if "_output_shapes" in node.attr:
                del node.attr["_output_shapes"].list.shape[i]
    return handles


def _register(
    name: str, gradient: Callable[..., Any], loaded: Any, node: str, handles: dict[int, str]
) -> None:
    def with_handles(op: Any, *incoming: Any) -> list[Any]:
        # To save a gradient, TensorFlow calls it without its op.
        own = op or loaded.graph.get_operation_by_name(node)
        inputs, outputs, gradients = list(own.inputs), list(own.outputs), list(incoming)
        for i in sorted(handles):
            handle = own.graph.get_tensor_by_name(handles[i])
            inputs.insert(i, handle if op else _bodies.origin(handle))
            outputs.insert(i, None)
            gradients.insert(i, None)
        results = gradient(SimpleNamespace(inputs=inputs, outputs=outputs), *gradients)
        return [result for i, result in enumerate(results) if i not in handles]

    tf.RegisterGradient(name)(with_handles)


def load(library: Any) -> dict[str, Any]:
    """Its concrete functions, in which custom gradients are Python code again."""
    pending = []
    for function in library.function:
        for node in filter(_is_custom, function.node_def):
            attrs = [node.attr.pop(key) for key in (_BACKWARD, *_POSITIONS) if key in node.attr]
            old, new = node.attr[_OVERRIDE].s, _new_name()
            node.attr[_OVERRIDE].s = new.encode()
            handles = _take_handles(node, function)
            pending.append((function.signature.name, node.name, handles, old, new, attrs))
    functions = _loading.load(library)
    for owner, node, handles, old, new, attrs in pending:
        if attrs:
            function = _loading.function_of(functions[attrs[0].func.name].graph)
            backward = functools.partial(_tensorflow.call, function)
            gradient: Any = _Gradient(backward, *(list(attr.list.i) for attr in attrs[1:]))
        else:
            gradient = _tensorflow.gradient_function(old)
        _register(new, gradient, functions[owner], node, handles)
    return functions
