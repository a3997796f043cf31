"""The cost of a call through hoist.function, and of hoist.nest, beside their peers."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import optree
import tensorflow as tf

import hoist
from benchmarks import timing


def product(a: Any, b: Any) -> Any:
    return a @ b


def with_gradient(function: Callable[..., Any], x: Any) -> Any:
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = function(x, x)
    return tape.gradient(y, x)


def calls() -> None:
    x = tf.constant([[1.0, 2.0], [3.0, 4.0]])
    functions = {"tf": tf.function(product), "hoist": hoist.function(product)}
    uses: dict[str, Callable[[Any], Any]] = {
        "Call": lambda f: f(x, x),
        "Forward and backward": lambda f: with_gradient(f, x),
    }
    timing.print_header("2x2 matmul", "tf.function")
    for name, use in uses.items():
        tf.debugging.assert_equal(use(functions["hoist"]), use(functions["tf"]))
        seconds = timing.race(
            {k: functools.partial(use, f) for k, f in functions.items()}, rounds=31
        )
        timing.print_row(name, seconds["tf"] / seconds["hoist"])


def structures() -> None:
    nested = {
        f"layer{i}": {"weights": [1, 2, 3, 4], "state": (5, [6, 7], {"a": 8, "b": 9}), "step": 0}
        for i in range(10)
    }
    leaves = hoist.nest.flatten(nested)
    assert len(leaves) == 100
    jax_tree, optree_tree = jax.tree_util.tree_structure(nested), optree.tree_structure(nested)
    rows: dict[str, list[Callable[[], object]]] = {
        "flatten": [
            functools.partial(f, nested)
            for f in (
                hoist.nest.flatten,
                tf.nest.flatten,
                jax.tree_util.tree_leaves,
                optree.tree_leaves,
            )
        ],
        "pack_sequence_as": [
            lambda: hoist.nest.pack_sequence_as(nested, leaves),
            lambda: tf.nest.pack_sequence_as(nested, leaves),
            lambda: jax_tree.unflatten(leaves),
            lambda: optree_tree.unflatten(leaves),
        ],
    }
    names = ["hoist", "tf.nest", "jax.tree_util", "optree"]
    timing.print_header("100 leaves", *names[1:])
    for name, runs in rows.items():
        assert all(run() == runs[0]() for run in runs)
        seconds = timing.race(dict(zip(names, runs, strict=True)))
        timing.print_row(name, *(seconds[peer] / seconds["hoist"] for peer in names[1:]))


if __name__ == "__main__":
    calls()
    structures()
