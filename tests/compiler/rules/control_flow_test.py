"""Branches and loops in which rows go different ways."""

import numpy as np
import pytest
import tensorflow as tf

from tests.compiler import checks
from tests.compiler.checks import assert_agrees, assert_both_fail, floats, ints
from tests.support import running, tool


def test_carries_that_swap_places():
    def body(x, n):
        def step(i, a, b, c):
            return i + 1, b, a + b, c[::-1]

        ragged = tf.while_loop(lambda i, *_: i < n, step, (0, x[0], x[1], x))
        return [*ragged, *tf.while_loop(lambda i, *_: i < 5, step, (0, x[0], x[1], x))]

    assert_agrees(body, floats(3), ints(0, 9))


def test_nested_loops_and_branches():
    def body(x, n):
        def step(i, y):
            def inner():
                return tf.while_loop(lambda j, _: j < i, lambda j, z: (j + 1, z * 0.5 + x), (0, y))[
                    1
                ]

            cases = [inner, lambda: -y, lambda: tf.cond(y[0] > 0, lambda: y + 1, lambda: x)]
            return i + 1, tf.switch_case((i + n) % 4, cases)

        return tf.while_loop(lambda i, _: i < n, step, (0, x))[1]

    assert_agrees(body, floats(2), ints(0, 9))


def test_scans_and_inner_maps():
    def body(x):
        running_mean = tf.scan(lambda mean, y: 0.9 * mean + 0.1 * y, x, tf.zeros([3]))
        backwards = tf.scan(lambda total, y: total * y, x[:, 0], reverse=True)
        return [running_mean, backwards, tf.map_fn(tf.nn.softmax, x), tf.foldl(tf.maximum, x)]

    assert_agrees(body, floats(7, 3))


def test_a_row_that_has_left_keeps_its_list():
    def body(x, n):
        def step(i, items, y):
            return i + 1, items.write(i % 4, y), tf.tensor_scatter_nd_add(y, [[i % 2]], [1.0])

        empty = tf.TensorArray(tf.float32, 4, element_shape=[2])
        _, items, y = tf.while_loop(lambda i, *_: i < n, step, (0, empty, x))
        return [items.stack(), y, x]

    assert_agrees(body, floats(2), ints(0, 7))


def test_gradients_of_each_row():
    def body(x, n):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = tf.cond(x[0] > 0, lambda: tf.sin(x) * x, lambda: tf.exp(x))
            y = tf.while_loop(
                lambda i, _: i < n,
                lambda i, z: (i + 1, tf.tanh(z) * x),
                (0, y),
                maximum_iterations=6,
            )[1]
            loss = tf.reduce_sum(y * y)
        return tape.gradient(loss, x)

    assert_agrees(body, floats(3), ints(0, 6))


def test_idle_rows_never_fail():
    def body(x, i):
        def step(j, total):
            return j - 1, total + x[j] + tf.cast(12 // j, tf.float32)

        inside = tf.logical_and(i >= 0, i < 5)
        return tf.cond(
            inside, lambda: tf.while_loop(lambda j, _: j > 0, step, (i, 0.0))[1], lambda: 0.0
        )

    assert_agrees(body, floats(5), ints(-3, 9))


def test_idle_rows_never_loop():
    def body(n):
        def count_down():
            return tf.while_loop(lambda i: tf.not_equal(i, 0), lambda i: [i - 1], [n])[0]

        return tf.cond(n >= 0, count_down, lambda: n)

    assert_agrees(body, ints(-5, 5, dtype=np.int64))


def test_an_assertion_fails_for_a_live_row():
    def body(x):
        def checked():
            with tf.control_dependencies([tf.debugging.assert_less(x, 5.0, "too large")]):
                return x * 2

        return tf.cond(x < 9, checked, lambda: x)

    assert_agrees(body, np.float32([1, 10]))
    assert_both_fail("too large", body, np.float32([1, 7, 10]))


def test_an_endless_loop_can_be_cancelled():
    def body(x):
        return tf.while_loop(lambda y: y > 0, lambda y: [y + 1], [x])

    rows = np.float32([-1, 1])
    _, compiled, _ = checks.graphs(body, rows)
    assert tool.optimize(compiled, "--target=hoist", "--strict")[0] == compiled
    options = tf.compat.v1.RunOptions(timeout_in_ms=100)
    with running.session(running.load(compiled)) as session:
        assert session.run("output_0:0", {"input_0:0": -rows * rows}).tolist() == [-1, -1]
        with pytest.raises(tf.errors.DeadlineExceededError):
            session.run("output_0:0", {"input_0:0": rows}, options)
