"""Ragged and sparse rows through hoist.vectorized_map, hoist.function and SavedModels."""

import numpy as np
import pytest
import tensorflow as tf

import hoist

ROWS = [[1.0, 2.0, 3.0], [], [4.0], [5.0, -6.0]]
RAGGED = tf.RaggedTensorSpec([None, None], tf.float32, 1)


def batched(body, elems, **options):
    return hoist.vectorized_map(body, elems, fallback_to_while_loop=False, **options)


def test_an_eager_result_is_ragged_only_where_it_must_be():
    rows = tf.ragged.constant(ROWS)
    assert batched(lambda x: x[::-1], rows).to_list() == [row[::-1] for row in ROWS]
    filled = batched(lambda x: tf.pad(x, [[0, 3 - tf.size(x)]]), rows)
    assert isinstance(filled, tf.Tensor)
    np.testing.assert_array_equal(filled, rows.to_tensor())


def test_ragged_results_on_request():
    positive = tf.function(lambda x: batched(lambda row: row[row > 0], x, ragged=True))
    assert positive(tf.constant([[1.0, -1.0], [2.0, 3.0]])).to_list() == [[1.0], [2.0, 3.0]]
    assert positive(tf.constant([[1.0, -1.0], [-2.0, 3.0]])).to_list() == [[1.0], [3.0]]


def test_a_trace_gives_dense_results_unless_asked():
    doubled = tf.function(lambda x: batched(lambda row: row * 2, x), [RAGGED])
    np.testing.assert_array_equal(doubled(tf.ragged.constant([[1.0], [2.0]])), [[2.0], [4.0]])
    with pytest.raises(tf.errors.InvalidArgumentError, match="differ in shape"):
        doubled(tf.ragged.constant(ROWS))


@pytest.mark.parametrize(("rows", "sums"), [(ROWS, [6, 0, 12, -4]), (ROWS[:1], [6, 12, 18, 24])])
def test_one_ragged_row_stands_for_all(rows, sums):
    def function(ragged, factors):
        return batched(lambda row: tf.reduce_sum(row[0]) * row[1], (ragged, factors))

    arguments = tf.ragged.constant(rows), tf.constant([1.0, 2.0, 3.0, 4.0])
    traced = tf.function(function, [RAGGED, tf.TensorSpec([None])])
    np.testing.assert_array_equal(traced(*arguments), sums)
    np.testing.assert_array_equal(hoist.vectorized_map(tf.reduce_sum, arguments[0])[0], 6)


def test_sparse_rows_with_dense_ones():
    matrices = np.maximum(np.random.default_rng(0).standard_normal([5, 3, 3], np.float32), 0)

    def function(sparse, dense):
        return batched(
            lambda row: (row[0] * 2, tf.sparse.sparse_dense_matmul(*row)), (sparse, dense)
        )

    traced = tf.function(function, [tf.SparseTensorSpec([None, 3, 3]), tf.TensorSpec([None, 3, 3])])
    for run in (function, traced):
        doubled, products = run(tf.sparse.from_dense(matrices), tf.constant(matrices))
        np.testing.assert_array_equal(tf.sparse.to_dense(doubled), matrices * 2)
        np.testing.assert_allclose(products, matrices @ matrices, rtol=1e-5)


class Model(tf.Module):
    def __init__(self, function):
        self.scale = tf.Variable(0.5)
        table = tf.lookup.KeyValueTensorInitializer(["a", "b"], [1.0, 2.0])
        self.table = tf.lookup.StaticHashTable(table, -1.0)
        self.centred = function(self._centred, [RAGGED])
        self.scores = function(self._scores, [tf.TensorSpec([None], tf.string)])

    def _centred(self, rows):
        return tf.map_fn(lambda x: tf.tanh(x * self.scale - tf.reduce_sum(x) / 9), rows)

    def _scores(self, lines):
        def score(line):
            return tf.reduce_sum(self.table.lookup(tf.strings.split(line)))

        return tf.map_fn(score, lines, fn_output_signature=tf.float32)


def results(model):
    rows = tf.ragged.constant(ROWS)
    with tf.GradientTape() as tape:
        tape.watch(rows.values)
        y = model.centred(rows)
    gradients = tape.gradient(y.values, [rows.values, model.scale])
    scores = model.scores(tf.constant(["a b b", "", "c"]))
    return [y.row_splits, y.values, *map(tf.convert_to_tensor, gradients), scores]


def test_functions_and_saved_models(tmp_path):
    plain = Model(tf.function)
    tf.saved_model.save(plain, tmp_path / "plain")
    report = hoist.optimize_saved_model(tmp_path / "plain", tmp_path / "fast")
    assert report.loops
    assert not report.has_loops
    # TensorFlow has no gradient for a call of such a function, so this one is eager.
    eager = Model(lambda function, _: function)
    for model in (Model(hoist.function), tf.saved_model.load(tmp_path / "fast")):
        for got, want in zip(results(model), results(eager), strict=True):
            np.testing.assert_allclose(got, want, rtol=1e-5, atol=1e-6)
