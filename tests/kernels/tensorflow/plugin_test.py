"""The plug-in against TensorFlow's own kernels."""

import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.framework import kernels

from tests.support import plugin, running

OPS = """Abs Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Elu Exp Expm1 Floor Inv Log Log1p
Neg Reciprocal Relu Relu6 Rint Round Rsqrt Selu Sigmoid Sin Sinh Sqrt Square Tan Tanh""".split()  # noqa: SIM905
SPECIAL = [0, 0.5, 1, 1.5, 2.5, 6, 11, 87, 100, 1e3, 6e4, 1e7, 1e30, np.inf, np.nan]


def composition(x, ops):
    attrs = {"T": tf.compat.v1.AttrValue(type=x.dtype.as_datatype_enum)}
    attrs["op_names"] = tf.compat.v1.AttrValue(list={"s": [op.encode() for op in ops]})
    return x.graph.create_op(
        "_UnaryOpsComposition", [x], [x.dtype], name="chain", attrs=attrs
    ).outputs[0]


def separately(x, ops):
    for op in ops:
        if op == "Rint" and x.dtype == tf.half:  # TensorFlow has no such kernel.
            x = tf.cast(tf.math.rint(tf.cast(x, tf.float32)), tf.half)
            continue
        x = getattr(tf.raw_ops, op)(**{"features" if "elu" in op.lower() else "x": x})
    return x


def assert_agrees(chains, values):
    with tf.Graph().as_default() as graph:
        x = running.placeholder(values) if values.ndim else tf.constant(values)
        fetches = [(composition(x, ops), separately(x, ops)) for ops in chains]
    with running.session(graph, grappler=False) as session:
        for ops, (ours, theirs) in zip(chains, session.run(fetches, {x: values}), strict=True):
            running.assert_same(ours, theirs, str(ops))


def test_outranks_the_stock_kernel():
    found = kernels.get_registered_kernels_for_op("_UnaryOpsComposition").kernel
    assert sorted(kernel.priority for kernel in found) == [0, 0, 0, 1, 1, 1]


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_special_values_give_what_tensorflow_gives(dtype):
    values = np.array([*SPECIAL, *(-x for x in SPECIAL)]).astype(dtype)
    assert_agrees([[op] for op in OPS], values)


@pytest.mark.parametrize("shape", [(), (0, 3), (5, 7), (1000, 1001)])
def test_keeps_the_shape(shape):
    values = np.asarray(np.random.default_rng(0).standard_normal(shape), np.float32)
    assert_agrees([["Tanh", "Relu", "Sigmoid", "Sqrt", "Log", "Exp"]], values)


def test_overwrites_its_input_only_if_nothing_else_needs_it():
    with tf.Graph().as_default() as graph:
        x = tf.compat.v1.placeholder(tf.float32)
        shared = x + 1
        fetches = [composition(shared, ["Neg"]) + shared, composition(x + 1, ["Neg"])]
    with running.session(graph, grappler=False) as session:
        zeros, negated = session.run(fetches, {x: np.ones(100)})
    assert (set(zeros), set(negated)) == ({0}, {-2})


def test_grappler_can_fold_it():
    with tf.Graph().as_default() as graph:
        y = composition(tf.constant([81.0]), ["Sqrt", "Sqrt"]) + 1
    with running.session(graph) as session:
        assert session.run(y) == [4]


def test_the_runtime_can_fold_it():
    """It does so outside of any step."""
    with tf.Graph().as_default() as graph:
        y = composition(tf.constant(np.full(10**6, 81, np.float32)), ["Sqrt", "Sqrt"]) + 1
    with running.session(graph, grappler=False) as session:
        assert set(session.run(y)) == {4}


@pytest.mark.parametrize(
    ("ops", "message"), [(["Erf"], "'Erf' is not one of"), ([], "at least one")]
)
def test_a_bad_chain_is_an_error(ops, message):
    with tf.Graph().as_default() as graph:
        y = composition(tf.constant(1.0), ops)
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        running.session(graph, grappler=False).run(y)


COUNT_NEW_THREADS = """
import os, sys, tensorflow as tf
tf.load_library(sys.argv[1])
tf.config.threading.set_intra_op_parallelism_threads(int(sys.argv[2]))
f = tf.function(lambda x: tf.exp(tf.tanh(x)) + 1, input_signature=[tf.TensorSpec([None])])
large = tf.ones([10**6])
f(large[:10])
before = len(os.listdir("/proc/self/task"))
f(large)
print(len(os.listdir("/proc/self/task")) - before, min(len(os.sched_getaffinity(0)), 2) - 1)
"""


@pytest.mark.parametrize("threads", [1, 2])
def test_follows_the_thread_setting_in_chains_that_grappler_fuses(threads):
    command = [sys.executable, "-c", COUNT_NEW_THREADS, plugin.PATH, str(threads)]
    started, possible = map(int, subprocess.check_output(command).split())
    assert started == (0 if threads == 1 else possible)
