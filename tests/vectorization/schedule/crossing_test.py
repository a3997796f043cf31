"""Values whose size differs by row enter and leave a loop that has to stay."""

import numpy as np
import pytest
import tensorflow as tf

from tests.support import running
from tests.support.scheduling import Map, numbers

LENGTHS = np.array([3, 1, 6, 2], np.int32)
WHOLE = ["--memory_budget=0"]


def left_in_loop(loop):
    bodies = [f for f in loop.rewritten.library.function if "leftover" in f.signature.name]
    return {node.op for f in bodies for node in f.node_def}


def stays(x):
    """It has a gradient, and no converter where the last axis varies."""
    return tf.math.real(tf.signal.fft(tf.complex(x, 0.0)))


def much_work(x):
    for _ in range(4):
        x = tf.sin(x) * tf.tanh(x) + 1
    return x


@pytest.mark.parametrize("form", running.FORMS)
@pytest.mark.parametrize("axes", [1, 2])
def test_both_ways(axes, form):
    def body(x, n):
        part = x[:n, 0] if axes == 1 else x[:n, : n + 1]
        return [tf.reduce_sum(tf.exp(stays(tf.tanh(part)) / 9))]

    arrays = numbers(4, 6, 6), LENGTHS
    loop = Map(body, *arrays, flags=WHOLE, loop=running.FORMS[form])
    assert "FFT" in left_in_loop(loop)
    assert not {"Tanh", "Exp", "Sum"} & left_in_loop(loop)
    loop.assert_agrees(*arrays, gradients=form == "map_fn")
    loop.assert_agrees(numbers(0, 6, 6), LENGTHS[:0], gradients=False)


def test_only_where_that_saves_enough():
    arrays = numbers(4, 6), LENGTHS
    little = Map(lambda x, n: [tf.reduce_sum(tf.sin(stays(x[:n]))) * 2], *arrays)
    assert "Sin" in left_in_loop(little)
    much = Map(lambda x, n: [tf.reduce_sum(much_work(stays(much_work(x[:n]))))], *arrays)
    assert "Sin" not in left_in_loop(much)
    for loop in (little, much):
        loop.assert_agrees(*arrays)


@pytest.mark.parametrize("flags", [[], WHOLE], ids=str)
def test_decoded_images_are_padded_only_on_request(flags):
    pixels = np.random.default_rng(0).integers(0, 256, (9, 9, 3), np.uint8)
    files = np.array([tf.io.encode_png(pixels[: 2 + i, i:]).numpy() for i in range(4)], object)

    def body(file):
        return [tf.image.resize(tf.io.decode_png(file, 3), [4, 4]) / 255]

    loop = Map(body, files, flags=flags)
    assert ("ResizeBilinear" in left_in_loop(loop)) == (not flags)
    loop.assert_agrees(files)
