"""Sparse tensors of which each row has its own entries, and sets."""

import numpy as np
import tensorflow as tf

from tests.support.differential import as_test
from tests.support.inputs import Uniform, between, floats, ints, rows
from tests.support.own_sizes import OTHERS, SOME, M, N, covering, digested

sparse = tf.sparse


def entries(x):
    places = tf.where(x > 1)
    return tf.SparseTensor(places, tf.gather_nd(x, places), tf.shape(x, tf.int64))


def other(x):
    return entries(x[::-1] + 0.25)


def with_empty_row():
    x = between(0, 2, 4, 4)
    x[1] = x[2, 1] = 0
    return x


OF_A_MATRIX = {
    "dense": lambda x: sparse.to_dense(entries(x), -1.0),
    "slice": lambda x: sparse.slice(entries(x), [1, 0], tf.shape(x, tf.int64) - [0, 1]),
    "flat": lambda x: sparse.reshape(entries(x), [-1]),
    "reshaped": lambda x: sparse.reshape(entries(x), [tf.shape(x)[1], 1, tf.shape(x)[0]]),
    "transposed": lambda x: sparse.transpose(entries(x)),
    "softmax": lambda x: sparse.softmax(entries(x)),
    "sum": lambda x: sparse.add(entries(x), other(x)),
    "plus_dense": lambda x: sparse.add(entries(x), x),
    "scaled": lambda x: entries(x) * tf.reduce_sum(x, 0),
    "divided": lambda x: entries(x) / (tf.reduce_sum(x, 1, True) + 1),
    "line_sums": lambda x: sparse.reduce_sum(entries(x), 1),
    "column_sums": lambda x: sparse.reduce_sum(entries(x), 0, True),
    "total": lambda x: sparse.reduce_sum(entries(x)),
    "retained": lambda x: sparse.retain(entries(x), entries(x).values > 1.5),
    "filled": lambda x: sparse.fill_empty_rows(entries(x), 7.0),
    "product": lambda x: sparse.sparse_dense_matmul(entries(x), tf.reduce_sum(x, 0)[:, None]),
    "adjoint": lambda x: sparse.sparse_dense_matmul(
        entries(x), tf.reduce_sum(x, 1, True), adjoint_a=True
    ),
}

WITHOUT_GRADIENTS = {
    "maximum": lambda x: sparse.maximum(entries(x), other(x)),
    "minimum": lambda x: sparse.minimum(entries(x), other(x)),
    "shifted": lambda x: tf.raw_ops.SparseDenseCwiseAdd(
        sp_indices=entries(x).indices,
        sp_values=entries(x).values,
        sp_shape=entries(x).dense_shape,
        dense=x[:1],
    ),
    "sparse_maxima": lambda x: sparse.reduce_max(entries(x), 1, True, output_is_sparse=True),
    "line_maxima": lambda x: sparse.reduce_max(entries(x), 1),
    "sparse_sums": lambda x: sparse.reduce_sum(entries(x), 0, output_is_sparse=True),
}


def ids(x):
    return entries(x).with_values(tf.cast(entries(x).values * 2, tf.int32))


TABLE = floats(4, 2)[0]
OF_ONE_SHAPE = {
    "adjoint_dense": lambda x: sparse.sparse_dense_matmul(entries(x), x, adjoint_b=True),
    "shared_dense": lambda x: sparse.sparse_dense_matmul(entries(x), TABLE),
    "embedded": lambda x: tf.nn.safe_embedding_lookup_sparse(TABLE * tf.reduce_sum(x), ids(x)),
    "weighted": lambda x: tf.nn.safe_embedding_lookup_sparse(TABLE, ids(x), entries(x)),
}

SETS = {
    **{
        name: lambda x, n, m, name=name: getattr(tf.sets, name)(x[:, :n], x[::-1, :m])
        for name in ("intersection", "union", "difference")
    },
    "with_sparse": lambda x, n, m: tf.sets.difference(x, tf.sets.union(x[:, :n], x[:, :m])),
    "sparse_with_sparse": lambda x, n, m: tf.sets.intersection(
        tf.sets.union(x[:, :n], x[:, :1]), tf.sets.union(x[:, m:], x[:, :0])
    ),
    "size": lambda x, n, m: tf.sets.size(tf.sets.union(x[:, :n], x[:, :m] + 1)),
    "regular": lambda x, n, m: tf.sets.intersection(x, x[::-1]),
}


def of_own_shape(functions):
    return {f"own_{k}": lambda x, n, m, f=f: f(x[:n, :m]) for k, f in functions.items()}


CASES = [
    *digested(OF_A_MATRIX | OF_ONE_SHAPE, with_empty_row()),
    *digested(of_own_shape(OF_A_MATRIX), with_empty_row(), SOME, OTHERS),
    *digested(
        WITHOUT_GRADIENTS | {"concat": lambda x: sparse.concat(1, [entries(x), other(x)])},
        with_empty_row(),
        gradients=False,
    ),
    *digested(of_own_shape(WITHOUT_GRADIENTS), with_empty_row(), SOME, OTHERS, gradients=False),
    *digested(
        {"of_a_shared": lambda x, at: sparse.slice(entries(x), [at, 1], [2, 9])},
        Uniform(between(0, 2, 4, 4)[0]),
        rows(3, 5, 0, dtype=np.int64),
    ),
    *digested(SETS, ints(0, 5, 2, 4), N, M),
]
covering(
    CASES,
    slice="SparseSlice",
    flat="SparseReshape",
    transposed="SparseReorder",
    softmax="SparseSoftmax",
    sum="SparseAdd",
    plus_dense="SparseTensorDenseAdd",
    scaled="SparseDenseCwiseMul",
    divided="SparseDenseCwiseDiv",
    shifted="SparseDenseCwiseAdd",
    total="SparseReduceSum",
    filled="SparseFillEmptyRows",
    maximum="SparseSparseMaximum",
    minimum="SparseSparseMinimum",
    line_maxima="SparseReduceMax",
    sparse_maxima="SparseReduceMaxSparse",
    sparse_sums="SparseReduceSumSparse",
    concat="SparseConcat",
    union="DenseToDenseSetOperation",
    with_sparse="DenseToSparseSetOperation",
    sparse_with_sparse="SparseToSparseSetOperation",
    size="SetSize",
)
test_case = as_test(CASES)
