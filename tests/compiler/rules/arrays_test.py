"""Layouts, indices, reductions and linear algebra, on whole tiles and on each SIMD target."""

import numpy as np
import pytest
import tensorflow as tf

from tests.compiler.checks import assert_agrees, assert_both_fail, floats, ints, rng

TABLE = rng.standard_normal((9, 20)).astype(np.float32)
DTYPES = [np.float32, np.float64, np.int32, np.int64, np.uint8, bool]


@pytest.mark.parametrize("dtype", DTYPES)
def test_rows_of_each_width_go_in_and_out(dtype):
    arrays = [
        ints(0, 2 if dtype is bool else 200, n, dtype=dtype) for n in (1, 2, 3, 4, 7, 8, 16, 21)
    ]

    def body(*xs):
        return [tf.where(tf.equal(x[0], x[-1]), x, x[::-1]) for x in xs]

    assert_agrees(body, *arrays, exact=True)


@pytest.mark.parametrize("dtype", DTYPES)
def test_positions_of_each_row(dtype):
    table = (TABLE * 50).astype(np.int64).astype(dtype)

    def body(x, i, js):
        own = x[::-1]
        return [
            tf.gather(table, i),
            tf.gather(table, js, axis=1),
            tf.gather_nd(table, tf.stack([js, js + i], 1)),
            tf.slice(x, [i, js[0]], [2, 5]),
            tf.gather(tf.concat([own, own], 0), js),
            tf.roll(x, i - 2, 1),
            x[i - 4, js[1]],
        ]

    assert_agrees(
        body, ints(0, 2 if dtype is bool else 99, 5, 11, dtype=dtype), ints(0, 4), ints(0, 7, 3)
    )


def test_scatters():
    def body(x, i, js):
        return [
            tf.tensor_scatter_nd_update(x, [[i]], x[:1] * 2),
            tf.tensor_scatter_nd_add(x, js[:, None], x[:3]),
            tf.scatter_nd(tf.stack([js, js // 2], 1), x[0, :3], [4, 2]),
            tf.math.unsorted_segment_sum(x[:3], js - 1, 3),
            x,
        ]

    assert_agrees(body, floats(4, 3), ints(0, 4), ints(0, 4, 3))


@pytest.mark.parametrize(
    "body",
    [
        lambda x, i: tf.gather(TABLE, i),
        lambda x, i: x[i],
        lambda x, i: tf.slice(x, [i - 2], [3]),
        lambda x, i: tf.tensor_scatter_nd_update(x, [[i]], [1.0]),
    ],
)
def test_a_bad_index_fails(body):
    indices = np.full(37, 3, np.int32)
    indices[33] = 9
    assert_both_fail(r"not in \[0, \d+\) \(in row 33\)", body, floats(9), indices)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32])
def test_reductions(dtype):
    def body(x):
        turned = tf.transpose(x, [2, 0, 1])[::-1]
        return [
            *(tf.reduce_sum(turned, axes) for axes in ([0], [0, 2], [1, 2], None)),
            tf.reduce_sum(x * x, [0, 1]),
            tf.reduce_mean(x, 1),
            tf.reduce_max(x, [0, 2]),
            tf.argmin(x, 1),
            tf.cumsum(x, 1, exclusive=True, reverse=True),
        ]

    assert_agrees(body, (floats(3, 19, 4) * 9).astype(dtype))


def test_extremes_among_nans_and_infinities():
    values = rng.choice(np.float32([np.nan, np.inf, -np.inf, 0, 1]), (200, 3))

    def body(x):
        return [tf.reduce_max(x), tf.reduce_min(x), tf.argmax(x), tf.argmin(x)]

    assert_agrees(body, values, exact=True)


@pytest.mark.parametrize("size", [1, 2, 5, 16, 23])
@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32])
def test_sorts_keep_equals_in_order(size, dtype):
    def body(x):
        return [*tf.math.top_k(x, size), *tf.math.top_k(x, (size + 7) // 8), tf.sort(x)]

    assert_agrees(body, ints(-4, 5, 2, size, dtype=dtype), exact=True)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_products(dtype):
    weights = TABLE.astype(dtype)

    def body(a, b):
        return [
            a @ b,
            a @ weights,
            tf.matmul(weights, a, transpose_a=True, transpose_b=True),
            tf.linalg.matvec(a, b[:, 0]),
            tf.einsum("ij,ji", a, b[:, :3]),
            tf.einsum("...j,jk->k...", a, weights[:, :1]),
        ]

    assert_agrees(body, floats(3, 9, dtype=dtype), floats(9, 13, dtype=dtype))


@pytest.mark.parametrize("size", [1, 2, 5])
def test_solvers(size):
    def body(a, b):
        square = tf.matmul(a, a, transpose_b=True) + tf.eye(size, dtype=a.dtype)
        lower = tf.linalg.cholesky(square)
        return [
            tf.linalg.solve(a, b),
            tf.linalg.inv(a, adjoint=True),
            tf.linalg.det(a),
            tf.linalg.cholesky_solve(lower, b),
            # Where it fails, TensorFlow leaves anything above the diagonal.
            tf.linalg.band_part(tf.linalg.cholesky(a + tf.transpose(a)), -1, 0),
        ]

    assert_agrees(body, floats(size, size, dtype=np.float64), floats(size, 2, dtype=np.float64))


def test_a_singular_matrix_fails():
    matrices = np.float32([[[1, 0], [0, 1]], [[1, 2], [2, 4]]])
    assert_both_fail("not invertible", tf.linalg.inv, matrices)


def test_a_search_of_a_row_that_is_not_sorted():
    def body(x, y):
        return [tf.searchsorted(x, y), tf.searchsorted(x, y, "right")]

    assert_agrees(body, ints(0, 9, 11), ints(0, 9, 4))
