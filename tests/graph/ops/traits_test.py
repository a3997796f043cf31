"""Each row of the table of op traits, against TensorFlow's registry and its kernels.

An op is run on the inputs of its converter's cases.
"""

import collections
import json
import subprocess
import types

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.eager import context, execute
from tensorflow.python.framework import op_def_registry

from tests.converters import cases
from tests.support import differential, running
from tests.support.inputs import Batched, Constant, Uniform, as_array

TABLE = [
    types.SimpleNamespace(**json.loads(line))
    for line in subprocess.check_output(["tests/graph/print_traits"]).splitlines()
]
POINTWISE = ("unary", "broadcasting", "same_shape")


def one_row(entry):
    if isinstance(entry, Uniform | Constant):
        return as_array(entry.value)
    return as_array(entry.value if isinstance(entry, Batched) else entry)[0, ...]


EXAMPLES = collections.defaultdict(list)
for case in cases.all_cases():
    if case.function.__module__ == differential.__name__ and case.inputs:
        EXAMPLES[case.name].append((case.function, [one_row(x) for x in case.inputs]))


def rows_where(holds, runnable=True):
    rows = [op for op in TABLE if holds(op) and (op.name in EXAMPLES or not runnable)]
    assert rows
    return pytest.mark.parametrize("op", rows, ids=[op.name for op in rows])


def run(function, arrays):
    results = tf.nest.flatten(function(*map(tf.constant, arrays)))
    return [np.asarray(y.numpy(), y.dtype.as_numpy_dtype) for y in results]


def is_inexact(x):
    return x.dtype.kind in "fc"


def test_the_rows_fit_the_registry():
    for op in TABLE:
        signature = op_def_registry.get(op.name)
        assert signature, op.name
        inputs = signature.input_arg
        takes_functions = any("func" in attr.type for attr in signature.attr)
        assert takes_functions or not op.calls, op.name
        if op.layout in POINTWISE:
            assert len(signature.output_arg) == 1, op.name
            assert (len(inputs) == 1 and not inputs[0].number_attr) == (op.layout == "unary"), (
                op.name
            )
        needed = {"like_input": 1, "from_shape": 1, "reduction": 2}.get(op.layout, 0)
        if op.failure in ("divisors", "indices"):
            needed = 2
        assert len(inputs) >= max(needed, op.index_vectors + 1), op.name
        if op.index_vectors >= 0:
            assert inputs[op.index_vectors].name == "indices", op.name
        if op.effects == "draws":
            assert {"seed", "seed2"} <= {attr.name for attr in signature.attr}, op.name
        assert not (op.effects != "unknown" and any(arg.is_ref for arg in inputs)), op.name


@rows_where(lambda op: op.layout in POINTWISE)
def test_a_pointwise_op_works_on_each_element_alone(op):
    for function, arrays in EXAMPLES[op.name]:
        (whole,) = run(function, arrays)
        spread = np.broadcast_arrays(*arrays)
        assert whole.shape == spread[0].shape
        for place in np.ndindex(whole.shape):
            (alone,) = run(function, [np.asarray(x[place], x.dtype) for x in spread])
            running.assert_same(np.asarray(alone, whole.dtype), whole[(*place, ...)])


@rows_where(lambda op: op.layout in ("broadcasting", "same_shape"))
def test_only_a_broadcasting_op_broadcasts(op):
    function, arrays = EXAMPLES[op.name][0]
    crossed = [np.resize(x, (3,) if i else (2, 1)) for i, x in enumerate(arrays)]
    if op.layout == "broadcasting":
        assert run(function, crossed)[0].shape == (2, 3)
    else:
        with pytest.raises(tf.errors.InvalidArgumentError):
            run(function, crossed)


@rows_where(lambda op: op.layout in ("like_input", "reduction", "from_shape", "scalar"))
def test_the_result_has_the_shape_of_the_layout(op):
    for function, arrays in EXAMPLES[op.name]:
        shape = np.shape(run(function, arrays)[0])
        if op.layout == "reduction":
            axes = tuple(np.ravel(arrays[1]))
            assert shape in [
                np.zeros(arrays[0].shape).sum(axes, keepdims=k).shape for k in (False, True)
            ]
        elif op.layout == "from_shape":
            assert shape == tuple(arrays[0])
        else:
            assert shape == (arrays[0].shape if op.layout == "like_input" else ())


def extremes(x):
    if is_inexact(x):
        return [np.nan, np.inf, -np.inf, 0, -1]
    if x.dtype.kind in "iu":
        return [0, np.iinfo(x.dtype).min, np.iinfo(x.dtype).max]
    return [b"", b"\xff"] if x.dtype == object else [False, True]


@rows_where(lambda op: op.failure != "may")
def test_no_other_values_make_it_fail(op):
    for function, arrays in EXAMPLES[op.name]:
        shapes = [np.shape(y) for y in run(function, arrays)]
        for i, x in enumerate(arrays):
            blamed = {"divisors": i == 1, "indices": i > 0, "shape": i == 0}.get(op.failure)
            if blamed and x.dtype.kind in "iu":
                continue
            for extreme in extremes(x):
                changed = [*arrays[:i], np.full_like(x, extreme), *arrays[i + 1 :]]
                assert [np.shape(y) for y in run(function, changed)] == shapes


@rows_where(lambda op: op.failure == "divisors" and op.name != "RealDiv")
def test_an_integer_divisor_can_make_it_fail(op):
    with pytest.raises(tf.errors.OpError):
        run(EXAMPLES[op.name][0][0], [np.int32([2, 2]), np.int32([0, -1])])


@rows_where(lambda op: op.smoothness != "wild")
def test_a_gradient_of_zero_stays_zero(op):
    values = [0, -1, 50] + ([np.nan, np.inf] if op.smoothness == "linear" else [])
    for function, arrays in EXAMPLES[op.name]:
        for value in values:
            inputs = [tf.constant(np.full_like(x, value) if is_inexact(x) else x) for x in arrays]
            sources = [x for x, array in zip(inputs, arrays, strict=True) if is_inexact(array)]
            with tf.GradientTape() as tape:
                tape.watch(sources)
                results = tf.nest.flatten(function(*inputs))
            results = [y for y in results if y.dtype.is_floating or y.dtype.is_complex]
            # The largest of nothing is infinite in live rows too.
            if op.smoothness == "tame" and all(x.size for x in arrays):
                assert all(np.isfinite(y).all() for y in results)
            if sources and results:
                zeros = [tf.zeros_like(y) for y in results]
                for gradient in tape.gradient(results, sources, zeros, "zero"):
                    assert not np.any(tf.convert_to_tensor(gradient))


def slice_all(op, x, *more):
    zeros, ones = [0] * x.ndim, [1] * x.ndim
    # A stride of 2 keeps the kernel from taking a short cut.
    return op(x, zeros, x.shape, [*ones[1:], 2], *more)


def margins(x):
    return [[1, 1]] * x.ndim


ON_RANK = {
    "ArgMax": lambda x: tf.raw_ops.ArgMax(input=x, dimension=0),
    "ArgMin": lambda x: tf.raw_ops.ArgMin(input=x, dimension=0),
    "ConcatV2": lambda x: tf.concat([x, x], 1),
    "MirrorPad": lambda x: tf.pad(x, margins(x), "REFLECT"),
    "MirrorPadGrad": lambda x: tf.raw_ops.MirrorPadGrad(
        input=x, paddings=[[0, 1]] * x.ndim, mode="SYMMETRIC"
    ),
    "Pad": lambda x: tf.pad(x, margins(x)),
    "PadV2": lambda x: tf.pad(x, margins(x), constant_values=1),
    "ReverseSequence": lambda x: tf.reverse_sequence(x, [1, 2], seq_axis=1, batch_axis=0),
    "ReverseV2": lambda x: tf.reverse(x, [0]),
    "Slice": lambda x: tf.slice(x, [1] * x.ndim, [1] * x.ndim),
    "Softmax": lambda x: tf.raw_ops.Softmax(logits=x),
    "StridedSlice": lambda x: slice_all(tf.strided_slice, x),
    "StridedSliceGrad": lambda x: tf.raw_ops.StridedSliceGrad(
        shape=x.shape,
        begin=[0] * x.ndim,
        end=x.shape,
        strides=[2] * x.ndim,
        dy=tf.ones([1] * x.ndim),
    ),
    "TensorStridedSliceUpdate": lambda x: tf.raw_ops.TensorStridedSliceUpdate(
        input=x, begin=[0] * x.ndim, end=x.shape, strides=[2] * x.ndim, value=tf.ones([1] * x.ndim)
    ),
}


def assert_is_limit(attempt, limit):
    attempt(limit)
    with pytest.raises(tf.errors.OpError):
        attempt(limit + 1)


@rows_where(lambda op: op.max_rank, runnable=False)
def test_the_highest_rank_of_the_kernel(op):
    if op.name == "StridedSliceGrad":
        # Past its limit it raises nothing, and leaves its result unwritten.
        assert np.sum(ON_RANK[op.name](tf.ones([2] * op.max_rank))) == 1
        return
    assert_is_limit(lambda rank: ON_RANK[op.name](tf.ones([2] * rank)), op.max_rank)


@rows_where(lambda op: op.max_gradient_rank, runnable=False)
def test_the_highest_rank_of_the_gradient(op):
    def differentiate(rank):
        with tf.Graph().as_default() as graph:
            x = tf.compat.v1.placeholder(tf.float32, [2] * rank)
            (gradient,) = tf.gradients(ON_RANK[op.name](x), x)
        running.session(graph, grappler=False).run(gradient, {x: np.ones(x.shape)})

    assert_is_limit(differentiate, op.max_gradient_rank)


@rows_where(lambda op: op.layout == "broadcasting")
def test_the_most_axes_that_broadcast(op):
    function, arrays = EXAMPLES[op.name][0]

    def alternate(rank):
        shapes = [[1 + (axis + min(i, 1)) % 2 for axis in range(rank)] for i in range(len(arrays))]
        run(function, [np.resize(x, shape) for x, shape in zip(arrays, shapes, strict=True)])

    assert_is_limit(alternate, op.max_broadcast_axes)


@rows_where(lambda op: op.composes != "none", runnable=False)
@pytest.mark.parametrize("dtype", [tf.half, tf.float32, tf.float64])
def test_the_stock_composition_has_it(op, dtype):
    def compose():
        attrs = ("T", dtype.as_datatype_enum, "op_names", [op.name])
        return execute.execute(b"_UnaryOpsComposition", 1, [x], attrs, context.context())[0]

    x = tf.constant([0.5, 1.5], dtype)
    if dtype == tf.half and op.composes == "above_half":
        with pytest.raises(tf.errors.InvalidArgumentError):
            compose()
    else:
        running.assert_same(compose(), EXAMPLES[op.name][0][0](x))


@rows_where(lambda op: op.keeps_order)
def test_it_keeps_the_order_of_the_elements(op):
    pairs = [(run(function, arrays)[0], arrays[0]) for function, arrays in EXAMPLES[op.name]]
    for result, source in pairs:
        assert np.size(result) != source.size or np.array_equal(np.ravel(result), source.ravel())


@rows_where(lambda op: op.fills)
def test_it_fills(op):
    for function, arrays in EXAMPLES[op.name]:
        assert len(set(np.ravel(run(function, arrays)[0]))) <= 1


@rows_where(lambda op: op.on_last_axis)
def test_it_works_on_the_last_axis(op):
    function = EXAMPLES[op.name][0][0]
    x = np.random.default_rng(0).standard_normal((2, 3, 4)).astype(np.float32)
    running.assert_same(run(function, [x.reshape(6, 4)])[0].reshape(x.shape), run(function, [x])[0])
