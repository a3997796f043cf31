"""Inputs for differential tests.

A plain array has ROWS rows along axis 0. It is tried both as an argument that
differs by row and, by its first row, as one that all rows share.
"""

import dataclasses

import numpy as np

# Sizes coincide on purpose: an op on the wrong axis still runs, with wrong values.
ROWS = 3

_rng = np.random.default_rng(0)


@dataclasses.dataclass
class Batched:
    """An array of ROWS rows that is never shared."""

    value: object


@dataclasses.dataclass
class Uniform:
    """A value for all rows: a constant if shapes are known, and otherwise fed."""

    value: object


@dataclasses.dataclass
class Constant:
    """A value for all rows that is always a constant."""

    value: object


def floats(*shape, dtype=np.float32):
    """Normal numbers, of `shape` in each row."""
    return _rng.standard_normal((ROWS, *shape)).astype(dtype)


def between(low, high, *shape, dtype=np.float32):
    return _rng.uniform(low, high, (ROWS, *shape)).astype(dtype)


def ints(low, high, *shape, dtype=np.int32):
    return _rng.integers(low, high, (ROWS, *shape)).astype(dtype)


def bools(*shape):
    return _rng.random((ROWS, *shape)) < 0.5


def complexes(*shape, dtype=np.complex64):
    return (floats(*shape) + 1j * floats(*shape)).astype(dtype)


def rows(*values, dtype=None):
    """The given rows. Python numbers become int32 or float32, and text becomes bytes."""
    return as_array(list(values) if dtype is None else np.array(values, dtype))


def as_array(value):
    if isinstance(value, np.ndarray | np.generic):
        array = np.asarray(value)
    else:
        array = np.array(value)
        narrow = {"i": np.int32, "f": np.float32 if array.size else np.int32}
        array = array.astype(narrow.get(array.dtype.kind, array.dtype))
    if array.dtype.kind == "U":
        array = np.char.encode(array)
    return array.astype(object) if array.dtype.kind == "S" else array
