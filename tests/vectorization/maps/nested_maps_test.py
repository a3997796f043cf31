"""Maps inside of maps, around an op that stays: the rewrite ends, and its size grows gently."""

import itertools

import numpy as np
import pytest
import tensorflow as tf

from tests.support import running, tool


def stubborn(x):
    length = tf.strings.length(tf.io.serialize_tensor(x * 2))
    return tf.cast(length, tf.float32) + x


def map_fn(function):
    return lambda x: tf.map_fn(function, tf.tanh(x)) + 1


def map_defun(function):
    return lambda x: running.map_defun(function, [tf.tanh(x)])[0] + 1


def branch(function):
    return lambda x: tf.cond(tf.reduce_sum(x) > 0, lambda: function(x), lambda: -x)


def repeated(function):
    return lambda x: tf.while_loop(lambda i, _: i < 2, lambda i, y: (i + 1, function(y)), (0, x))[1]


def called(function):
    return tf.function(function, autograph=False)


def nested(layers):
    """A graph of these layers around `stubborn`, the outermost first, and an input for it."""
    function = stubborn
    for layer in reversed(layers):
        function = layer(function)
    rank = sum(layer in (map_fn, map_defun) for layer in layers)
    x = np.random.default_rng(0).standard_normal((2,) * min(rank, 3) + (1,) * (rank - 3))
    return running.graph_of(function, x := x.astype(np.float32)), x


MAPS = [map_fn, map_defun]
NESTS = [
    *itertools.product(MAPS, repeat=2),
    *itertools.product(MAPS, repeat=3),
    *((outer, between, map_fn) for outer in MAPS for between in (branch, repeated, called)),
]


@pytest.mark.parametrize("flag", ["--leftover=auto", "--leftover=map_defun", "--max_batch=1"])
@pytest.mark.parametrize("layers", NESTS, ids=lambda fs: "-".join(f.__name__ for f in fs))
def test_the_rewrite_ends_and_agrees(layers, flag):
    original, x = nested(layers)
    rewritten, summary = tool.optimize(original, flag)
    assert "no converter for SerializeTensor" in summary
    assert tool.optimize(rewritten, flag)[0] == rewritten
    running.assert_agree(original, rewritten, x)


@pytest.mark.parametrize("layer", MAPS)
def test_the_graph_grows_no_faster_than_the_square_of_the_depth(layer):
    shallow, deep = (
        len(tool.nodes_in(tool.optimize(nested([layer] * depth)[0])[0])) for depth in (4, 8)
    )
    assert deep <= 4 * shallow
