"""Rows of their own lengths, in batches where one is so long that the graph packs them."""

import numpy as np
import pytest
import tensorflow as tf

from tests.support import scheduling
from tests.support.scheduling import numbers

ROWS, LENGTH = 100, 1500
X = numbers(ROWS, LENGTH, 3)
TABLE = numbers(LENGTH, 3, seed=1)
N = np.arange(ROWS, dtype=np.int32) % 4
N[7] = LENGTH - 2


def ramp(x):
    """A sum that tells the order of the items, and of the numbers in one."""
    items = tf.reshape(x, [tf.shape(x)[0], np.prod(x.shape[1:], dtype=int)])
    weights = tf.cast(tf.range(tf.shape(x)[0]) % 5 + 1, x.dtype)[:, None]
    return tf.reduce_mean(
        tf.concat([items * weights, tf.zeros([1, items.shape[1]], x.dtype)], 0), 0
    )


REDUCTIONS = [tf.reduce_sum, tf.reduce_mean, tf.reduce_max, tf.reduce_min]
BODIES = {
    **{f.__name__: lambda x, n, _, f=f: f(x[:n], 0) for f in REDUCTIONS},
    "product": lambda x, n, _: tf.reduce_prod(1 + x[:n] / 99, 0),
    "all_axes": lambda x, n, _: tf.reduce_mean(x[:n], keepdims=True),
    "other_axis": lambda x, n, _: ramp(tf.reduce_max(x[:n], 1)),
    "integers": lambda x, n, _: tf.reduce_max(tf.cast(9 * x[:n], tf.int32)),
    "logic": lambda x, n, _: (tf.reduce_any(x[:n] > 1, 0), tf.reduce_all(x[:n] > -1)),
    "tail": lambda x, n, _: ramp(x[LENGTH - n :]),
    "strided": lambda x, n, _: ramp(x[1 : n + 1 : 2]),
    "backwards": lambda x, n, _: ramp(x[n::-1]),
    "slice": lambda x, n, _: ramp(tf.slice(x, [1, 1], [n, 2])),
    "shared": lambda _, n, table: ramp(table[n % 3 : n]),
    "shared_slice": lambda _, n, table: ramp(tf.slice(table, [n % 3, 0], [n, 2])),
    "range": lambda x, n, _: ramp(tf.sqrt(tf.cast(tf.range(n), tf.float32)) * x[0, 0]),
    "range_down": lambda _, n, __: ramp(tf.cast(tf.range(2 * n, -1, -1 - n % 3), tf.float32)),
    "broadcasts": lambda x, n, table: ramp(x[:n] * x[0] + table[:1] - x[1:2] / table[2, 0]),
    "two_sources": lambda x, n, table: ramp(x[:n] * table[:n]),
    "one_stands_for_any": lambda x, n, _: ramp(x[:n] - x[: tf.where(n % 2 > 0, n, 1)]),
    "centred": lambda x, n, _: ramp(x[:n] - tf.reduce_sum(x[:n], 0) / LENGTH),
    "select": lambda x, n, _: ramp(tf.where(x[:n] > 0, x[:n], 0.5)),
    "layer": lambda x, n, table: ramp(tf.nn.bias_add(x[:n] @ table[:3], table[3])),
    "softmax": lambda x, n, _: ramp(tf.nn.softmax(x[:n, 0]) * x[:n, 1]),
    "log_softmax": lambda x, n, _: ramp(tf.nn.log_softmax(x[:n, 0])),
    "softmax_of_items": lambda x, n, _: ramp(tf.nn.softmax(x[:n])),
    "item_axes": lambda x, n, _: ramp(tf.transpose(tf.cumsum(x[:n], 1)[:, None, 1:], [0, 2, 1])),
    "unstack": lambda x, n, _: ramp(tf.unstack(x[:n], 3, 1)[1]),
    "one_hot": lambda x, n, _: ramp(tf.one_hot(tf.argmax(x[:n], 1), 3)),
    "join": lambda x, n, table: ramp(tf.concat([x[:n], x[:2], table[: n // 2]], 0)),
    "join_across": lambda x, n, table: ramp(tf.concat([x[:n], table[:n]], 1)),
    "size": lambda x, n, _: ramp(x[:n] * tf.cast(tf.size(x[:n]) % 7, tf.float32)),
    "own_gather": lambda x, n, _: ramp(tf.gather(x, tf.range(n) // 2)),
    "shared_gather": lambda _, n, table: ramp(tf.gather(table, tf.range(n) // 2)),
    "gather_nd": lambda x, n, _: ramp(tf.gather_nd(x, tf.range(n)[:, None] * [1, 0] + [0, 2])),
}


def is_packed(work, *arrays):
    return any(op.startswith("UnsortedSegment") for op in work.shapes_by_op(*arrays))


@pytest.mark.parametrize("name", BODIES)
def test_values_and_gradients(name):
    work = scheduling.Map(BODIES[name], X, N, TABLE, shared=1)
    assert is_packed(work, X, N, TABLE), work.summary
    work.assert_agrees(X, N, TABLE)
    work.assert_agrees(X[:0], N[:0], TABLE, gradients=False)


@pytest.mark.parametrize("reduce", [*REDUCTIONS, lambda x, _: tf.nn.softmax(x[:, 0])])
def test_items_that_are_not_finite(reduce):
    x = X.copy()
    x[1], x[2], x[3, 0], x[5, 0], x[6, 1], x[11, :2] = -np.inf, np.inf, np.nan, np.inf, np.nan, 9
    work = scheduling.Map(lambda x, n: tf.reduce_sum(reduce(x[:n], 0)), x, N)
    assert is_packed(work, x, N)
    work.assert_agrees(x, N, gradients=False)


@pytest.mark.parametrize(("reduce", "worst"), [(tf.reduce_max, -np.inf), (tf.reduce_min, np.inf)])
def test_ties_share_the_gradient(reduce, worst):
    x = np.round(X)
    x[3] = worst
    work = scheduling.Map(lambda x, n: reduce(x[:n], 0), x, N)
    assert is_packed(work, x, N)
    work.assert_agrees(x, N)


def test_a_long_sum_keeps_its_digits():
    n = np.ones(3000, np.int32)
    n[1] = 300_000
    work = scheduling.Map(lambda n: tf.reduce_sum(tf.cast(tf.range(n) * 0, tf.float32) + 0.1), n)
    assert is_packed(work, n)
    assert work.run(n)[0][1] == pytest.approx(30_000, rel=1e-6)


def test_lengths_that_do_not_broadcast_fail():
    work = scheduling.Map(lambda x, n: ramp(x[:n] + x[: n + 2]), X, N)
    with pytest.raises(tf.errors.InvalidArgumentError, match="do not broadcast"):
        work.run(X, N)


def test_a_mask_of_a_shared_table():
    keys, table = np.arange(600) % 300, numbers(600, 64)
    wanted = np.arange(ROWS) * 4

    def body(key, keys, table):
        return tf.reduce_sum(tf.boolean_mask(table, tf.equal(keys, key)), 0)

    keys[:200] = 8
    work = scheduling.Map(body, wanted, keys, table, shared=2, shapes="static")
    assert is_packed(work, wanted, keys, table), work.summary
    work.assert_agrees(wanted, keys, table)
