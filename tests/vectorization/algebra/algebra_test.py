"""The identities give the loop's values and gradients, and its large intermediate is gone."""

import numpy as np
import pytest
import tensorflow as tf

from tests.support import scheduling, tool
from tests.support.scheduling import numbers

ROWS, LENGTH = 40, 600
VECTOR, MATRIX = numbers(LENGTH), numbers(LENGTH, 3, seed=1)
PLACES = np.arange(ROWS, dtype=np.int32) * 15
SCALES = numbers(ROWS, seed=2)


def hot(i):
    return tf.one_hot(i, LENGTH)


def put(table, i, value, scatter=tf.tensor_scatter_nd_update):
    return scatter(table, [[i]], tf.fill([1, *table.shape[1:]], value))


ONE_HOTS = {
    "sum": lambda i, _, v, m: tf.reduce_sum(v * hot(i)),
    "sum_of_lines": lambda i, _, v, m: tf.reduce_sum(hot(i)[:, None] * m, 0),
    "several": lambda i, _, v, m: tf.reduce_sum(hot([i, i // 2]) * v, -1),
    "matmul": lambda i, _, v, m: hot([i, i + 1]) @ m,
    "tensordot": lambda i, _, v, m: tf.tensordot(hot(i), m, 1),
    "matvec": lambda i, _, v, m: tf.linalg.matvec(m, hot(i), transpose_a=True),
    "on_the_right": lambda i, _, v, m: tf.matmul(m, hot([i, 3]), True, True),
    "einsum": lambda i, _, v, m: tf.einsum("ab,bc->ac", hot([i, 3]), m),
}
SELECTIONS = {
    "slice": lambda i, s, v, m: tf.tanh(m * s + v[:, None])[5:9, 1],
    "index": lambda i, s, v, m: (tf.exp(m * s) + m[0] * s)[i],
    "pairs": lambda i, s, v, m: tf.abs(v[:, None] * s - m[:1] * s)[i : i + 1][0],
    "gather": lambda i, s, v, m: tf.gather(tf.sin(v * s), [i, 0]),
    "roll": lambda i, s, v, m: tf.roll(m, i - 300, 0)[:4],
    "roll_and_scale": lambda i, s, v, m: (tf.roll(v, [i], [0]) * s)[-1],
    "update": lambda i, s, v, m: put(m, i, s)[28:32],
    "add_and_gather": lambda i, s, v, m: tf.gather(put(v, i, s, tf.tensor_scatter_nd_add), [i, 30]),
}
UPDATES = {
    f"updated_{f.__name__}": lambda i, s, v, m, f=f: f(put(v, i, s)) + f(put(m, i, s), 0)
    for f in (tf.reduce_sum, tf.reduce_mean, tf.reduce_max, tf.reduce_min)
}
AVOIDED = {**ONE_HOTS, **SELECTIONS, **UPDATES}


def mapped(body):
    return scheduling.Map(body, PLACES, SCALES, VECTOR, MATRIX, shared=2, shapes="static")


@pytest.mark.parametrize("name", AVOIDED)
def test_no_row_gets_a_table_of_its_own(name):
    work = mapped(AVOIDED[name])
    work.assert_agrees(PLACES, SCALES, VECTOR, MATRIX)
    assert work.most_elements(PLACES, SCALES, VECTOR, MATRIX) <= MATRIX.size, work.summary
    work.assert_agrees_in_xla(PLACES, SCALES, VECTOR, MATRIX)


@pytest.mark.parametrize("name", AVOIDED)
def test_a_table_that_is_not_finite(name):
    work = mapped(AVOIDED[name])
    for odd in ([np.inf], [-np.inf], [np.nan], [np.inf, -np.inf], [np.nan, np.nan]):
        vector, matrix = VECTOR.copy(), MATRIX.copy()
        vector[30 : 30 + len(odd)] = matrix[30 : 30 + len(odd), 1] = odd
        work.assert_agrees(PLACES, SCALES, vector, matrix, gradients=False)


@pytest.mark.parametrize("name", ONE_HOTS)
def test_an_index_out_of_range_picks_nothing(name):
    mapped(ONE_HOTS[name]).assert_agrees(PLACES * 2 - 30, SCALES, VECTOR, MATRIX)


@pytest.mark.parametrize("name", UPDATES)
def test_an_update_of_the_best_item_or_of_one_that_ties(name):
    work = mapped(UPDATES[name])
    scales = np.round(SCALES * 2) * 4
    for vector in (np.zeros_like(VECTOR), np.clip(np.round(VECTOR * 9), -4, 4), VECTOR.copy()):
        work.assert_agrees(PLACES, scales, vector, MATRIX)
        vector[[15, 30]] = 8, -8
        work.assert_agrees(PLACES, scales, vector, MATRIX)


def test_a_huge_item_that_is_replaced_leaves_no_trace_in_the_sum():
    vector = VECTOR.copy()
    vector[15] = 1e30
    total = mapped(lambda i, s, v, m: tf.reduce_sum(put(v, i, s))).run(
        PLACES, SCALES, vector, MATRIX
    )[0][1]
    assert total == pytest.approx(VECTOR.sum() - VECTOR[15] + SCALES[1], abs=1e-3)


@pytest.mark.parametrize("name", ["update", "updated_reduce_max"])
def test_an_update_out_of_range_still_fails(name):
    with pytest.raises(tf.errors.InvalidArgumentError):
        mapped(AVOIDED[name]).run(PLACES + 15, SCALES, VECTOR, MATRIX)


def test_a_one_hot_with_other_values_is_no_gather():
    def body(i, _, v, m):
        return tf.reduce_sum(tf.one_hot(i, LENGTH, 0.9, 0.1) * v)

    mapped(body).assert_agrees(PLACES, SCALES, VECTOR, MATRIX)


def test_a_check_still_sees_what_a_slice_leaves_out():
    work = mapped(lambda i, s, v, m: tf.debugging.check_numerics(v * s, "odd")[:2])
    with pytest.raises(tf.errors.InvalidArgumentError, match="odd"):
        work.run(PLACES, SCALES, np.append(VECTOR[1:], np.nan), MATRIX)


MASKED = {
    **{
        f.__name__: lambda x, mask, f=f: f(tf.boolean_mask(x, mask), 0)
        for f in (tf.reduce_sum, tf.reduce_mean, tf.reduce_max, tf.reduce_min, tf.reduce_prod)
    },
    "all_axes": lambda x, mask: tf.reduce_mean(tf.boolean_mask(x, mask), keepdims=True),
    "logic": lambda x, mask: tf.reduce_any(tf.boolean_mask(x, mask) > 1),
    "logarithm": lambda x, mask: tf.reduce_sum(tf.math.log(tf.boolean_mask(x, mask) + 9)),
    "difference": lambda x, mask: tf.reduce_sum(
        tf.square(tf.boolean_mask(x, mask) - 2 * tf.boolean_mask(x[::-1], mask))
    ),
}


@pytest.mark.parametrize("name", MASKED)
def test_a_reduction_over_a_mask_finds_no_positions(name):
    x, mask = numbers(6, 5, 2), numbers(6, 5, seed=1) > 0
    mask[0], mask[1] = False, True
    if name != "difference":
        x[~mask] = np.nan
    work = scheduling.Map(MASKED[name], x, mask)
    assert not tool.count_ops(work.rewritten, "Where")
    work.assert_agrees(x, mask)


@pytest.mark.parametrize("reduce", [tf.reduce_sum, tf.reduce_mean])
def test_a_sum_by_group_is_a_product(reduce):
    def body(key, keys, table):
        return reduce(tf.boolean_mask(table, tf.equal(keys, key)), 0)

    wanted, keys, table = np.arange(ROWS), np.arange(LENGTH) % 30, MATRIX.copy()
    work = scheduling.Map(body, wanted, keys, table, shared=2, shapes="static")
    assert (tool.count_ops(work.rewritten, "Where"), tool.count_loops(work.rewritten)) == (0, 0)
    work.assert_agrees(wanted, keys, table)
    table[[1, 2, 3, 4, 34], 0] = np.inf, -np.inf, np.nan, np.inf, -np.inf
    work.assert_agrees(wanted, keys, table, gradients=False)


def test_two_masks_are_not_taken_for_one():
    def body(x, mask):
        return tf.reduce_sum(tf.boolean_mask(x, mask) * tf.boolean_mask(x, mask[::-1]))

    x, mask = numbers(6, 5), numbers(6, 5, seed=1) > 0
    scheduling.Map(body, x, mask).assert_agrees(x, mask)
