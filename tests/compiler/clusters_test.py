"""Row programs for graphs that are batched already."""

import numpy as np
import pytest
import tensorflow as tf

from tests.compiler import checks
from tests.compiler.checks import floats, rng
from tests.support import running, tool


def normal(*shape):
    return rng.standard_normal(shape).astype(np.float32)


def fuse(function, *arrays, shapes, programs=1):
    original = running.graph_of(function, *arrays, shapes=shapes)
    fused, summary = tool.optimize(original, "--target=hoist")
    assert checks.count_programs(fused) == programs, summary
    assert tool.optimize(fused, "--target=hoist")[0] == fused
    running.assert_agree(original, fused, *arrays)
    return original, fused, summary


def blend(x, y):
    return tf.where(x > y, tf.tanh(x) * y, x - y) + 1


@pytest.mark.parametrize("shapes", ["static", "rank"])
@pytest.mark.parametrize(
    "other", [(7, 5, 300), (300,), (7, 1, 1), (5, 1), (7, 1, 300), (1, 5, 300), (1,), ()]
)
def test_operands_broadcast(other, shapes):
    x, y = normal(7, 5, 300), normal(*other)
    original = running.graph_of(blend, x, y, shapes=shapes)
    fused, summary = tool.optimize(original, "--target=hoist")
    assert checks.count_programs(fused) == 1, summary
    running.assert_agree(original, fused, x, y)


def test_shapes_that_only_the_run_knows():
    original, fused, _ = fuse(blend, normal(2, 3), normal(2, 3), shapes="rank")
    for x, y in [((4, 1), (1, 9)), ((0, 3), (1, 3)), ((1, 1), (70, 700))]:
        running.assert_agree(original, fused, normal(*x), normal(*y))
    with pytest.raises(tf.errors.InvalidArgumentError, match="do not broadcast"):
        running.evaluate(fused, normal(2, 3), normal(3, 2))


def test_shapes_that_differ_are_unequal():
    def compare(x, y):
        return tf.cast(x + 1 == y * 2, tf.float32) + 1

    original = running.graph_of(compare, normal(2, 3), normal(2, 3), shapes="rank")
    # TensorFlow records that the result has two axes.
    original = running.load(original).as_graph_def(add_shapes=True)
    fused, _ = tool.optimize(original, "--target=hoist")
    for graph in (original, fused):
        with running.session(running.load(graph), grappler=False) as session:
            feeds = {"input_0:0": normal(2, 3), "input_1:0": normal(2, 4)}
            assert session.run("output_0:0", feeds) == 1


def test_work_along_the_last_axis():
    gain = normal(6)

    def normalize(x):
        x = x - tf.reduce_mean(x, -1, keepdims=True)
        x = x * tf.math.rsqrt(tf.reduce_mean(x * x, 2, keepdims=True) + 1e-5) * gain
        return tf.sqrt(tf.reduce_max(tf.nn.softmax(x), -1))

    _, _, summary = fuse(normalize, floats(4, 6), shapes="batch")
    assert "Outside of maps, compiled: AddV2, Max, Mean x2" in summary


def test_a_reduction_that_meets_its_rows_the_other_way():
    fuse(
        lambda x: tf.exp(x * 2 + 1) * tf.reduce_sum(tf.sin(x) * x, 1),
        normal(40, 40),
        shapes="static",
        programs=2,
    )


@pytest.mark.parametrize(("size", "shapes"), [(20000, "static"), (10, "rank")])
def test_a_map_whose_rows_do_not_suit_a_tile(size, shapes):
    def standardize(x):
        return tf.tanh((x - tf.reduce_mean(x)) * 2 + 1) * x

    fuse(lambda xs: tf.map_fn(standardize, xs), normal(3, size), shapes=shapes)
