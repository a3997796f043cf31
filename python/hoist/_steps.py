"""Tiny graphs as a list of ops.

TensorFlow runs a function on another thread, and a single op on the caller's. Up to a few small
ops, waking that thread takes longer than running them one by one.
"""

from typing import Any, NamedTuple

import tensorflow as tf

_MAX_OPS = 4
_MAX_ELEMENTS = 1 << 12
_PLAIN_ATTRS = {"bool", "float", "int", "list(int)", "string", "type"}


class Step(NamedTuple):
    op: str
    inputs: tuple[int, ...]
    # Names and values in turn.
    attrs: tuple[Any, ...]
    output_count: int


class Steps(NamedTuple):
    """Positions are among the inputs, then the constants, then the outputs of each step."""

    constants: tuple[Any, ...]
    steps: tuple[Step, ...]
    results: tuple[int, ...]


def _is_plain(op: Any) -> bool:
    sizes = [y.shape.num_elements() for y in op.outputs]
    if op.device or None in sizes or sum(sizes) > _MAX_ELEMENTS:
        return False
    return op.type in ("Const", "Placeholder", "ReadVariableOp") or (
        not op.op_def.is_stateful
        and all(attr.type in _PLAIN_ATTRS for attr in op.op_def.attr)
        and "_kernel" not in op.node_def.attr
    )


def _attrs(op: Any) -> tuple[Any, ...]:
    """Each attr costs time, so defaults are left out. An op with a list of tensors needs all."""
    has_list = any(arg.number_attr for arg in [*op.op_def.input_arg, *op.op_def.output_arg])
    given = [
        attr.name
        for attr in op.op_def.attr
        if has_list or op.node_def.attr[attr.name] != attr.default_value
    ]
    return tuple(part for name in given for part in (name, op.get_attr(name)))


def as_steps(graph: Any, results: list[Any], distinct: int) -> Steps | None:
    """None unless `graph` is tiny. Its first `distinct` results get tensors of their own."""
    ops = graph.get_operations()
    work = [op for op in ops if op.type not in ("Const", "Identity", "NoOp", "Placeholder")]
    has_own_placeholder = sum(op.type == "Placeholder" for op in ops) != len(graph.inputs)
    if len(work) > _MAX_OPS or has_own_placeholder or not all(map(_is_plain, ops)):
        return None
    constants = [op.outputs[0] for op in ops if op.type == "Const"]
    tensors = [*graph.inputs, *constants, *(y for op in work for y in op.outputs)]
    positions = {id(x): i for i, x in enumerate(tensors)}

    def position(x: Any) -> int:
        return position(x.op.inputs[0]) if x.op.type == "Identity" else positions[id(x)]

    steps = [
        Step(op.type, tuple(map(position, op.inputs)), _attrs(op), len(op.outputs)) for op in work
    ]
    # A tape tells tensors apart by identity.
    taken = set(range(len(graph.inputs) + len(constants)))
    final = list(map(position, results))
    for i, y in enumerate(results[:distinct]):
        if final[i] in taken:
            steps.append(Step("Identity", (final[i],), ("T", y.dtype), 1))
            final[i] = len(tensors)
            tensors.append(y)
        taken.add(final[i])
    if len(steps) > _MAX_OPS:
        return None
    values = [tf.constant(tf.get_static_value(x), x.dtype) for x in constants]
    return Steps(tuple(values), tuple(steps), tuple(final))
