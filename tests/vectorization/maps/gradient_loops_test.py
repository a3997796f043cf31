"""A map and its gradient in one graph."""

import numpy as np
import pytest
import tensorflow as tf

from tests.support import running, tool
from tests.support.scheduling import numbers

X, W, TABLE, FILTER = (
    numbers(5, 12),
    numbers(12, 12, seed=1) / 3,
    numbers(40, 12),
    numbers(2, 2, 3, 8),
)


def branch(x, w, *_):
    return tf.cond(x[0] > 0, lambda: tf.tanh(x[None] @ w)[0], lambda: x * w[0])


def recurrence(x, w, *_):
    return tf.while_loop(lambda i, _: i < 3, lambda i, h: (i + 1, tf.tanh(h @ w)), (0, x[None]))[1]


BODIES = {
    "dense": lambda x, w, *_: tf.tanh(tf.tanh(x[None] @ w) @ w)[0],
    "sequence": lambda x, w, *_: tf.sin(tf.stack([x, x * x]) @ w),
    "embedding": lambda x, w, table, _: tf.gather(table, tf.argsort(x)[:3]) ** 2 * x,
    "convolution": lambda x, w, table, f: tf.tanh(
        tf.nn.conv2d(tf.reshape(x, [1, 2, 2, 3]), f, 1, "SAME")
    ),
    "branch": branch,
    "recurrence": recurrence,
    "inner_map": lambda x, w, *_: tf.map_fn(lambda line: tf.reduce_sum(tf.sin(line * x)), w),
}


def gradients(loss, sources):
    found = tf.gradients(loss, sources, unconnected_gradients="zero")
    return [tf.convert_to_tensor(gradient) for gradient in found]


def mapped(body):
    return lambda x, *shared: tf.map_fn(lambda row: body(row, *shared), x)


def first_order(function):
    def step(x):
        sources = [x, *map(tf.constant, (W, TABLE, FILTER))]
        loss = tf.reduce_sum(tf.sin(function(*sources)))
        return loss, gradients(loss, sources)

    return step


def check(step, *batches, shapes="batch"):
    original = running.graph_of(step, X, shapes=shapes)
    rewritten, summary = tool.optimize(original)
    assert tool.optimize(rewritten)[0] == rewritten
    for x in batches:
        running.assert_agree(original, rewritten, x)
    return rewritten, summary


@pytest.mark.parametrize("name", BODIES)
def test_both_loops_are_hoisted(name):
    _, summary = check(first_order(mapped(BODIES[name])), X, shapes="static")
    assert summary.count("'map/while': fully hoisted") == 1, summary
    assert "while_grad': fully hoisted" in summary, summary


@pytest.mark.parametrize("name", ["dense", "sequence", "embedding", "convolution"])
def test_any_number_of_rows(name):
    rewritten, summary = check(first_order(mapped(BODIES[name])), X, X[:1], X[:0])
    assert tool.count_loops(rewritten) == 0, summary


def test_what_differs_in_shape_is_computed_again():
    body = mapped(lambda x, w, *_: tf.reduce_sum(tf.exp(x * w[0])[: tf.argmax(x) + 1]))
    assert "'map/while': fully hoisted" in check(first_order(body), X)[1]


def test_no_row_gets_a_gradient_of_the_weights():
    rewritten, _ = check(first_order(mapped(BODIES["dense"])), X)
    assert tool.count_ops(rewritten, "BatchMatMulV2", "Einsum") == 0


def test_second_derivative():
    def step(x):
        w = tf.constant(W)
        (slopes,) = gradients(mapped(BODIES["dense"])(x, w), [x])
        return gradients(tf.reduce_sum(slopes**2), [x, w])

    rewritten, summary = check(step, X, X[:1])
    assert tool.count_loops(rewritten) == 0, summary


def test_a_loop_that_indexes_and_sums():
    def total(x, w, *_):
        return tf.while_loop(
            lambda i, _: i < 5,
            lambda i, s: (i + 1, s + tf.tanh(x[i][None] @ w)),
            (0, tf.zeros([1, 12])),
        )[1]

    rewritten, summary = check(first_order(total), X, shapes="static")
    assert tool.count_loops(rewritten) == 0, summary


def test_the_gradient_gets_the_numbers_that_were_drawn():
    def step(x):
        y = tf.map_fn(lambda row: row * tf.random.uniform([12]), x)
        return y, gradients(y, [x])

    rewritten, summary = tool.optimize(running.graph_of(step, X))
    assert tool.count_loops(rewritten) == 0, summary
    y, slopes = running.evaluate(rewritten, X)
    running.assert_same(slopes * X, y)
    assert len(np.unique(slopes, axis=0)) == len(X)


def test_the_gradient_of_a_recurrence_stays():
    _, summary = check(first_order(lambda x, w, *_: tf.scan(lambda h, v: tf.sin(h + v), x)), X)
    assert "and that is no map" in summary
