"""Whoever loads a rewritten graph may compile it, and must get what XLA made of the loop."""

import numpy as np
import pytest
import tensorflow as tf

from tests.support import running, tool
from tests.support.inputs import floats, ints

SEEDS = ints(0, 99, 2)


def assert_agree_in_xla(original, rewritten, x):
    (want,), (got,) = (
        running.compiled(graph, ["input_0:0"], ["output_0:0"])(x) for graph in (original, rewritten)
    )
    running.assert_same(got, want)


@pytest.mark.parametrize("count", [3, 4, 6, 7, 8])
def test_chunks_lose_no_rows(count):
    x = np.arange(1, count * 3 + 1, dtype=np.float32).reshape(count, 3)
    original = running.graph_of(lambda x: tf.map_fn(lambda r: r / tf.reduce_sum(r), x), x)
    assert_agree_in_xla(original, tool.optimize(original, "--max_batch=4")[0], x)


DRAWS = {
    "normal": lambda seed: tf.random.stateless_normal([3], seed),
    "uniform": lambda seed: tf.random.stateless_uniform([3], seed),
    "integers": lambda seed: tf.random.stateless_uniform([3], seed, 0, 1000, tf.int32),
    "version_1": lambda seed: tf.raw_ops.StatelessRandomUniform(shape=[3], seed=seed),
}


@pytest.mark.parametrize("name", DRAWS)
def test_stateless_draws_are_those_of_each_executor(name):
    original = running.graph_of(lambda seeds: running.map_fn(DRAWS[name], [seeds]), SEEDS)
    rewritten, _ = tool.optimize(original, "--strict")
    running.assert_agree(original, rewritten, SEEDS)
    assert_agree_in_xla(original, rewritten, SEEDS)


@pytest.mark.parametrize(
    "trips", [[1, 1, 1, 1, 2, 3, 0], [2, 0, 1, 1, 0, 0, 3], [0, 1, 0, 0, 0, 3, 0]]
)
def test_a_compacted_loop_drops_the_rows_that_have_finished(trips):
    def count(n):
        # The lookup could fail, so finished rows must leave the loop.
        def step(i, total):
            return i + 1, total + tf.gather([1, 10, 100], n - i - 1)

        return tf.while_loop(lambda i, _: i < n, step, (0, 0))[1]

    x = np.int32(trips)
    original = running.graph_of(lambda x: tf.map_fn(count, x), x, shapes="static")
    assert_agree_in_xla(original, tool.optimize(original)[0], x)


def test_the_guard_for_an_empty_batch_compiles():
    def body(x):
        return tf.reduce_sum(tf.reshape(x, [-1, 2]), 0)

    x = floats(4)
    for shapes in ("batch", "rank"):
        original = running.graph_of(lambda x: tf.map_fn(body, x), x, shapes=shapes)
        assert_agree_in_xla(original, tool.optimize(original)[0], x)
