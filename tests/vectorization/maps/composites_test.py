"""A tf.map_fn takes and returns ragged and sparse tensors."""

import numpy as np
import pytest
import tensorflow as tf

from tests.support import tool
from tests.support.scheduling import Map, numbers

WRAPPING = {"RaggedTensorToVariant", "RaggedTensorFromVariant", "SerializeManySparse"}
WRAPPING |= {"SerializeSparse", "DeserializeSparse"}


def spec(*shape, ragged_rank=0, dtype=tf.float32):
    return tf.RaggedTensorSpec([None, *shape], dtype, ragged_rank)


def ragged(values, *lengths):
    return tf.RaggedTensor.from_nested_row_lengths(values, lengths, validate=False)


def whole(function, *arrays, **options):
    """A graph of any function of whole arrays."""

    def loop(_, inputs):
        return tf.nest.flatten(function(*inputs), expand_composites=True)

    return Map(None, *arrays, loop=loop, **options)


def batches(*item):
    """Values and lengths: with empty rows, with only those, and with one that is very long."""
    for lengths in ([3, 0, 1, 5], [2], [0, 0], [1, 2, 3] * 100 + [3000] + [2, 0] * 20):
        yield numbers(sum(lengths), *item), np.array(lengths)


BODIES = {
    "to_dense": (lambda x: tf.reduce_sum(tf.tanh(x), 0), tf.float32),
    "same_length": (lambda x: x - tf.reduce_sum(x, 0), spec(2)),
    "unchanged": (lambda x: x, spec(2)),
    "shorter": (lambda x: tf.boolean_mask(x[:, 0], x[:, 1] > 0), spec()),
    "sorted": (lambda x: tf.sort(x[:, 0]) / 2, spec()),
    "one_length": (lambda x: tf.reduce_sum(x, 0), spec()),
    "constant": (lambda x: tf.ones([2]), spec()),
    "both": (lambda x: (x[1:], tf.reduce_sum(x)), (spec(2), tf.float32)),
    "attention": (
        lambda x: tf.nn.softmax(tf.matmul(x[:40], x[:40], transpose_b=True)) @ x[:40],
        spec(2),
    ),
    "two_levels": (
        lambda x: ragged(x, tf.stack([tf.shape(x, tf.int64)[0], 0])),
        spec(None, 2, ragged_rank=1),
    ),
}


@pytest.mark.parametrize("flags", [(), ("--max_batch=3",)], ids=str)
@pytest.mark.parametrize("name", BODIES)
def test_ragged_rows(name, flags):
    body, signature = BODIES[name]
    loop = whole(
        lambda x, n: tf.map_fn(body, ragged(x, n), fn_output_signature=signature),
        *next(batches(2)),
        flags=flags,
    )
    assert "fully hoisted" in loop.summary
    for values, lengths in batches(2):
        # TensorFlow has no gradient for sorting nothing.
        loop.assert_agrees(values, lengths, gradients=name != "sorted" or all(lengths))


def test_nothing_is_wrapped():
    arrays = numbers(600), np.full([200], 3)
    loop = whole(lambda x, n: tf.map_fn(tf.tanh, ragged(x, n)), *arrays)
    assert not WRAPPING & set(loop.shapes_by_op(*arrays))


def test_no_rows():
    loop = whole(lambda x, n: tf.map_fn(tf.nn.softmax, ragged(x, n)), *next(batches()))
    loop.assert_agrees(numbers(0), np.zeros([0], np.int64), gradients=False)


def test_one_long_row_pads_no_other():
    *_, arrays = batches()
    loop = whole(lambda x, n: tf.map_fn(tf.sort, ragged(x, n)), *arrays)
    shapes = loop.shapes_by_op(*arrays)
    assert sorted(shapes["TopKV2"])[0] == [1, 3000]
    assert len(shapes["TopKV2"]) < 10
    assert loop.most_elements(*arrays) < 10_000


def test_heavy_rows_take_the_loop_without_a_gradient_for_the_whole():
    def function(x, n):
        return tf.map_fn(lambda row: tf.matmul(row, row, transpose_b=True) @ row, ragged(x, n))

    arrays = numbers(900, 4), np.array([500, 0, 400])
    loop = whole(function, *arrays)
    shapes = loop.shapes_by_op(*arrays)
    assert len(shapes["MatMul"]) == 6
    assert [500, 4] not in shapes["Slice"]
    loop.assert_agrees(*arrays)


def test_two_ragged_axes():
    arrays = numbers(7), np.array([2, 0, 3]), np.array([1, 0, 3, 2, 1])

    def function(x, outer, inner):
        rows = ragged(x, outer, inner)
        sums = tf.map_fn(lambda row: tf.reduce_sum(row, 1), rows, fn_output_signature=spec())
        return tf.map_fn(lambda row: row * 2, rows), sums

    loop = whole(function, *arrays)
    assert loop.summary.count("fully hoisted") == 2
    loop.assert_agrees(*arrays)


@pytest.mark.parametrize("signature", [tf.float32, spec()], ids=["dense", "ragged"])
def test_one_map_inside_another(signature):
    def document(sentences):
        sums = tf.map_fn(
            tf.reduce_sum, tf.map_fn(tf.tanh, sentences), fn_output_signature=tf.float32
        )
        return sums if signature != tf.float32 else tf.reduce_sum(sums * sums)

    def function(x, outer, inner):
        return tf.map_fn(document, ragged(x, outer, inner), fn_output_signature=signature)

    inner = np.array([1, 0, 3, 2, 1] * 20)
    arrays = numbers(140), np.array([2, 1, 2] * 20), inner
    loop = whole(function, *arrays)
    assert "TensorListSetItem" not in loop.shapes_by_op(*arrays)
    loop.assert_agrees(*arrays, gradients=loop.has_gradients(*arrays))
    loop.assert_agrees(numbers(2), np.array([0, 2]), np.array([2, 0]), gradients=False)


def test_one_map_after_another():
    def function(x, n):
        return tf.map_fn(tf.sort, tf.map_fn(lambda row: row[1:] * 2, ragged(x, n)))

    loop = whole(function, *next(batches()))
    assert loop.summary.count("fully hoisted") == 2
    loop.assert_agrees(*next(batches()), gradients=False)


def test_text():
    def function(lines):
        return tf.map_fn(tf.strings.split, lines, fn_output_signature=spec(dtype=tf.string))

    lines = np.array([b"a b c", b"", b" d"], object)
    loop = whole(function, lines)
    assert "fully hoisted" in loop.summary
    loop.assert_agrees(lines)


def test_around_an_op_that_stays():
    def body(x):
        return tf.tanh(tf.math.real(tf.signal.fft(tf.complex(tf.concat([x, [1.0]], 0), 0.0))))

    loop = whole(lambda x, n: tf.map_fn(body, ragged(x, n)), *next(batches()))
    assert "FFT" in loop.summary
    for arrays in batches():
        loop.assert_agrees(*arrays, gradients=False)


def test_variants_that_are_results_stay_variants():
    def function(x):
        wrapped = tf.map_fn(
            lambda row: tf.raw_ops.RaggedTensorToVariant(
                rt_nested_splits=[], rt_dense_values=tf.tanh(row[row > 0]), batched_input=False
            ),
            x,
            fn_output_signature=tf.variant,
        )
        return tf.RaggedTensor._from_variant(wrapped[::-1], tf.float32, 1)

    loop = whole(function, numbers(4, 3))
    assert tool.count_ops(loop.rewritten, "RaggedTensorToVariant")
    loop.assert_agrees(numbers(4, 3), gradients=False)


SPARSE_BODIES = {
    "product": (lambda x: tf.sparse.sparse_dense_matmul(x, numbers(4, 2)), tf.float32),
    "scaled": (
        lambda x: x.with_values(x.values / tf.reduce_sum(x.values)),
        tf.SparseTensorSpec([3, 4]),
    ),
    "own_shape": (
        lambda x: tf.sparse.from_dense(tf.nn.relu(x.values - 1)),
        tf.SparseTensorSpec([None]),
    ),
    "to_ragged": (lambda x: x.values, spec()),
}


@pytest.mark.parametrize("name", SPARSE_BODIES)
def test_sparse_rows(name):
    body, signature = SPARSE_BODIES[name]
    x = np.maximum(numbers(40, 3, 4), 0)
    x[1] = x[-1] = 0

    def function(x):
        return tf.map_fn(body, tf.sparse.from_dense(x), fn_output_signature=signature)

    loop = whole(function, x)
    assert "fully hoisted" in loop.summary
    assert not WRAPPING & set(loop.shapes_by_op(x))
    for batch in (x, x[:1], x[1:2]):
        loop.assert_agrees(batch, gradients=False)


def test_sparse_rows_out_of_order_are_rejected():
    def function(indices):
        rows = tf.SparseTensor(indices, [1.0, 2.0], [2, 2])
        return tf.map_fn(tf.sparse.to_dense, rows, fn_output_signature=tf.float32)

    loop = whole(function, np.array([[0, 1], [1, 0]]))
    with pytest.raises(tf.errors.InvalidArgumentError, match="out of order"):
        loop.run(np.array([[1, 1], [0, 0]]))
