"""Fused chains run on stock TensorFlow."""

import numpy as np
import pytest
import tensorflow as tf

from tests.support import running, tool
from tests.support.inputs import between

X = between(0.1, 0.9, 5)
FOR_HALF = """Abs Ceil Cos Elu Exp Expm1 Floor Inv Log Log1p Neg Reciprocal Relu Relu6 Round Rsqrt
Selu Sigmoid Sin Sqrt Square Tanh""".split()  # noqa: SIM905
OTHERS = ["Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "Cosh", "Rint", "Sinh", "Tan"]


def chains_in(graph_def):
    fused = [node for node in tool.nodes_in(graph_def) if node.op == "_UnaryOpsComposition"]
    return sorted(b" ".join(node.attr["op_names"].list.s).decode() for node in fused)


def fuse(function, x=X, flags=()):
    original = running.graph_of(function, x)
    rewritten, _ = tool.optimize(original, "--passes=default,fuse_unary_ops", *flags)
    running.assert_agree(original, rewritten, x)
    assert tool.optimize(rewritten, "--passes=fuse_unary_ops", *flags)[0] == rewritten
    return chains_in(rewritten)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_fuses_what_the_stock_kernel_accepts(dtype):
    def each_after_abs(x):
        return [
            getattr(tf.raw_ops, op)(**{"features" if "elu" in op.lower() else "x": tf.abs(x)})
            for op in FOR_HALF + OTHERS
            if (op, dtype) != ("Rint", np.float16)  # TensorFlow has no kernel for it.
        ]

    ops = FOR_HALF if dtype == np.float16 else FOR_HALF + OTHERS
    assert fuse(each_after_abs, X.astype(dtype)) == sorted(f"Abs {op}" for op in ops)


def test_is_not_a_default_pass():
    assert not chains_in(tool.optimize(running.graph_of(lambda x: tf.exp(tf.sin(x)), X))[0])


def test_fuses_hoisted_ops_and_in_functions():
    assert fuse(lambda x: tf.map_fn(lambda row: tf.sin(tf.exp(row)), x)) == ["Exp Sin"]
    assert fuse(tf.function(lambda x: tf.cos(tf.sqrt(-tf.math.log(x))))) == ["Log Neg Sqrt Cos"]


def test_leaves_integers_and_single_ops():
    assert fuse(lambda x: [tf.exp(x), -tf.abs(tf.cast(x, tf.int32))]) == []


def test_stops_at_a_value_that_is_shared_or_fetched():
    def shared(x):
        middle = tf.exp(tf.sin(x))
        return tf.tanh(tf.cos(middle)) + middle

    assert fuse(shared) == ["Cos Tanh", "Sin Exp"]
    assert fuse(lambda x: -tf.exp(tf.sin(x)), flags=["--fetch=Sin,output_0"]) == ["Exp Neg"]


def test_stops_at_control_edges():
    def ordered(x):
        first = tf.sin(x)
        with tf.control_dependencies([first]):
            other = tf.cos(x)
        return tf.exp(first), tf.tanh(other)

    assert fuse(ordered) == []


def test_stops_at_another_device_and_leaves_gpus_and_xla():
    def placed(x):
        for device in ["", "/CPU:0", "/GPU:0"]:
            with tf.device(device):
                x = tf.exp(tf.sin(x))
        return tf.function(lambda v: tf.cos(tf.cos(v)), jit_compile=True)(x)

    rewritten, _ = tool.optimize(running.graph_of(placed, X), "--passes=fuse_unary_ops")
    assert chains_in(rewritten) == ["Sin Exp", "Sin Exp"]


def test_merges_neighbouring_compositions():
    original = running.graph_of(lambda x: tf.tanh(tf.cos(tf.exp(tf.sin(x)))), X)
    halves, _ = tool.optimize(original, "--passes=fuse_unary_ops", "--fetch=Exp,output_0")
    assert chains_in(halves) == ["Cos Tanh", "Sin Exp"]
    assert chains_in(tool.optimize(halves, "--passes=fuse_unary_ops")[0]) == ["Sin Exp Cos Tanh"]
