"""Nested structures, as in `tf.nest`, but native. It does not need TensorFlow."""

from hoist._native import (
    assert_same_structure,
    flatten,
    is_mapping,
    is_nested,
    map_structure,
    pack_sequence_as,
    register_type,
)

__all__ = [
    "assert_same_structure",
    "flatten",
    "is_mapping",
    "is_nested",
    "map_structure",
    "pack_sequence_as",
    "register_type",
]
