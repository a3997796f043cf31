"""The kernels that TensorFlow registers for a device."""

import collections

import tensorflow as tf
from tensorflow.python.framework import kernels

from tools.targets.kernel import Kernel, names_of


def _merged(rows: list[Kernel], attr: str) -> list[Kernel]:
    """Joins the rows that differ only in `attr`."""
    joined: dict[object, Kernel] = {}
    for row in rows:
        others = frozenset((k, k == attr or v) for k, v in row.types.items())
        first = joined.setdefault(others, row)
        if attr in row.types:
            first.types[attr] |= row.types[attr]
    return list(joined.values())


def kernels_of(*devices: str) -> list[Kernel]:
    # XLA registers its own when it is first used.
    tf.function(tf.negative, jit_compile=True)(1)
    by_op = collections.defaultdict(list)
    for kernel in kernels.get_all_registered_kernels().kernel:
        types = {c.name: names_of(c.allowed_values.list.type) for c in kernel.constraint}
        if kernel.device_type in devices and not kernel.label and all(types.values()):
            by_op[kernel.op].append(Kernel(kernel.op, types))
    table = []
    for _, rows in sorted(by_op.items()):
        for attr in sorted({attr for row in rows for attr in row.types}):
            rows = _merged(rows, attr)
        table += sorted(rows, key=str)
    return table
