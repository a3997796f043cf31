"""The flags, passes and Python names that have been released. Add to them; remove none."""

import dataclasses
import inspect
import re

import pytest
import tensorflow as tf

import hoist
from tests.support import tool

GRAPH = tf.compat.v1.GraphDef(node=[{"name": "nothing", "op": "NoOp"}]).SerializeToString()
FLAGS = """
    batch_function batch_seeded_random binary_streams dot feed fetch help input leftover list_ops
    list_passes max_batch message op_defs output overwrite passes report strict tensorflow
    uniform_args verify version
"""
PASSES = """
    default raise_loops batch_datasets vectorize outer_products drop_broadcasts choose_ops simplify
    fold_shapes tighten_loops common_nodes dead_nodes fuse_unary_ops
"""
# The parameters that may be given by position, and those that are keywords.
FUNCTIONS = {
    "enable_fast_kernels": ("", ""),
    "function": ("func input_signature", ""),
    "optimize": ("graph_def", "message"),
    "optimize_dataset": ("dataset", "warn batch_seeded_random"),
    "optimize_saved_model": ("src dst", "overwrite"),
    "vectorized_map": ("fn elems fallback_to_while_loop warn", "batch_seeded_random"),
}
OPTIONS = {
    "passes": ["default"],
    "fetch": [],
    "leftover": "map_defun",
    "max_batch": 8,
    "batch_seeded_random": True,
    "op_defs": b"",
    "strict": True,
    "dot": True,
}
FIELDS = {
    "Node": "name op function reason",
    "Loop": "name op function outcome hoisted left reason",
    "Report": "loops summary json dot",
}
NEST = """
    assert_same_structure flatten is_mapping is_nested map_structure pack_sequence_as register_type
"""


def test_flags():
    assert set(FLAGS.split()) <= set(re.findall(r"--(\w+)", tool.run("--help").stdout.decode()))


def test_passes():
    tool.run(*tool.STREAMS, "--passes=" + ",".join(PASSES.split()), stdin=GRAPH, check=True)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions(name):
    positional, keywords = (names.split() for names in FUNCTIONS[name])
    signature = inspect.signature(getattr(hoist, name))
    bound = signature.bind(*positional, **{keyword: keyword for keyword in keywords})
    assert list(bound.arguments.items()) == [(x, x) for x in positional + keywords]


def test_options():
    _, report = hoist.optimize(GRAPH, **OPTIONS)
    assert report.dot
    assert not report.has_loops
    with pytest.raises(ValueError, match="absent"):
        hoist.optimize(GRAPH, batch_function="absent", uniform_args=[0])


@pytest.mark.parametrize("name", FIELDS)
def test_fields(name):
    released = FIELDS[name].split()
    fields = [field.name for field in dataclasses.fields(getattr(hoist, name))]
    assert fields[: len(released)] == released


def test_targets_and_budgets():
    flags = [
        "--target=hoist",
        "--memory_budget=1024",
        "--passes=time_row_programs,fuse_row_programs",
    ]
    tool.run(*tool.STREAMS, *flags, stdin=GRAPH, check=True)
    assert "--plugin" in tool.run("--help").stdout.decode()
    assert not hoist.optimize(GRAPH, target="hoist", memory_budget=0)[1].has_loops
    assert hoist.function(tf.negative, compile=False)(1) == -1
    assert {"notes", "estimate", "preferred"} <= {f.name for f in dataclasses.fields(hoist.Loop)}


def test_other_names():
    assert issubclass(hoist.LoopWarning, Warning)
    assert all(callable(getattr(hoist.nest, name)) for name in NEST.split())
