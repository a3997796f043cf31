"""A row of a target's table. It mirrors `Kernel` in graph/target/kernel.h."""

import dataclasses
from collections.abc import Iterable
from typing import Any

import tensorflow as tf

# Those that have a name in Hoist.
_DTYPES = {
    tf.as_dtype(name.lower()): name
    for name in """Float Double Int32 Uint8 Int16 Int8 String Complex64 Int64 Bool Bfloat16 Uint16
        Complex128 Half Resource Variant Uint32 Uint64""".split()  # noqa: SIM905
    if name != "Float"
} | {tf.float32: "Float"}


def names_of(dtypes: Iterable[Any]) -> frozenset[str]:
    return frozenset(_DTYPES[d] for d in map(tf.as_dtype, dtypes) if d in _DTYPES)


@dataclasses.dataclass
class Kernel:
    op: str
    # By attr. One that is missing may be anything.
    types: dict[str, frozenset[str]] = dataclasses.field(default_factory=dict)
    # Further fields, as C++.
    limits: dict[str, str] = dataclasses.field(default_factory=dict)

    def __str__(self) -> str:
        types = ", ".join(
            f'{{"{attr}", {{{", ".join(f"k{name}" for name in sorted(names))}}}}}'
            for attr, names in sorted(self.types.items())
        )
        limits = ", ".join(f".{field} = {value}" for field, value in self.limits.items())
        return f'{{"{self.op}", {{{types}}}{limits and f", {{{limits}}}"}}},'
