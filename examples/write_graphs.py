"""Has TensorFlow write the example graphs.

Usage: tools/bazel run //examples:write_graphs -- "$PWD/examples"
"""

import pathlib
import sys
from collections.abc import Callable

import tensorflow as tf


def normalize(rows: tf.Tensor) -> tf.Tensor:
    """A MapDefun that scales each row to a sum of 1."""
    body = tf.function(lambda row: row / tf.reduce_sum(row, 0), autograph=False)
    f = body.get_concrete_function(tf.TensorSpec([4]))
    return tf.raw_ops.MapDefun(
        arguments=[rows], captured_inputs=[], f=f, output_types=[tf.float32], output_shapes=[[4]]
    )[0]


def branches(rows: tf.Tensor) -> tf.Tensor:
    """A tf.map_fn in which each row takes its own branch."""
    return tf.map_fn(lambda x: tf.cond(x[0] > 0, lambda: x / x[0], lambda: -x), rows)


def leftover(rows: tf.Tensor) -> tf.Tensor:
    """A tf.map_fn with one op that has to stay in a loop."""
    return tf.map_fn(lambda x: tf.tanh(tf.random.shuffle(tf.abs(x), seed=1)), rows)


def graph_text(function: Callable[[tf.Tensor], tf.Tensor]) -> str:
    traced = tf.function(function, autograph=False)
    concrete = traced.get_concrete_function(tf.TensorSpec([None, 4], name="rows"))
    return str(concrete.graph.as_graph_def())


if __name__ == "__main__":
    for example in (normalize, branches, leftover):
        pathlib.Path(sys.argv[1], f"{example.__name__}.pbtxt").write_text(graph_text(example))
