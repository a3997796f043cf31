"""Loops in version 1 control flow."""

import pytest
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from tests.support import running, tool
from tests.support.inputs import floats

X = floats(3)
W = tf.Variable([1.0, 2.0, 3.0])


def frozen(function):
    spec = tf.TensorSpec([None, 3], name="input_0")
    concrete = tf.function(function, autograph=False).get_concrete_function(spec)
    graph = convert_variables_to_constants_v2(concrete).graph
    with graph.as_default():
        tf.identity(graph.get_tensor_by_name("Identity:0"), name="output_0")
    graph_def = graph.as_graph_def()
    assert tool.count_ops(graph_def, "LoopCond")
    return graph_def


def branches(x):
    y = tf.cond(x[0] > 0, lambda: x * W, lambda: tf.ones(3))
    y = tf.cond(x[0] > 0, lambda: y + 1, lambda: tf.cond(x[1] > 0, lambda: y, lambda: -y))
    return tf.switch_case(tf.cast(x[1] * 2, tf.int32), [lambda: y, lambda: -y, lambda: y * 2])


def checked(x):
    with tf.control_dependencies([tf.debugging.Assert(x[0] < 99, [x])]):
        return x * W


MAPS = {
    "plain": lambda x: tf.map_fn(lambda row: tf.tanh(row * W), x),
    "nested": lambda x: tf.map_fn(lambda row: tf.map_fn(lambda v: v * W, row), x),
    "two": lambda x: tf.map_fn(tf.cos, tf.map_fn(lambda row: row * W, x)),
    "branches": lambda x: tf.map_fn(branches, x),
    "check": lambda x: tf.map_fn(checked, x),
}


@pytest.mark.parametrize("name", MAPS)
def test_frozen_maps_leave_no_loop(name):
    original = frozen(MAPS[name])
    rewritten, _ = tool.optimize(original, "--strict")
    assert tool.count_loops(rewritten) == tool.count_ops(rewritten, "TensorListFromTensor") == 0
    for x in (X, -X, X[:1], X[:0]):
        running.assert_agree(original, rewritten, x)
    assert tool.optimize(rewritten)[0] == rewritten


def test_a_check_still_fails():
    rewritten, _ = tool.optimize(frozen(MAPS["check"]))
    with pytest.raises(tf.errors.InvalidArgumentError):
        running.evaluate(rewritten, X + 999)


def test_a_loop_in_a_map_is_raised_too():
    original = frozen(lambda x: tf.map_fn(lambda row: tf.foldl(lambda a, b: a * b, row * W), x))
    rewritten, _ = tool.optimize(original, "--strict")
    assert tool.count_ops(rewritten, "Enter") == 0
    running.assert_agree(original, rewritten, X)


def test_a_loop_that_is_no_map_keeps_its_frame():
    original = frozen(lambda x: tf.scan(lambda a, b: a + b * W, x))
    rewritten, summary = tool.optimize(original)
    assert "carries state" in summary
    assert rewritten == original


def in_version_1(function):
    tf.compat.v1.disable_control_flow_v2()
    try:
        return running.graph_of(function, X, in_function=False)
    finally:
        tf.compat.v1.enable_control_flow_v2()


def test_a_map_defun_inside_frames():
    def step(i, x):
        def mapped():
            return running.map_defun(lambda row: row * 2 + 1, [x])[0]

        return i + 1, tf.compat.v1.cond(i > 0, mapped, lambda: x)

    original = in_version_1(lambda x: tf.while_loop(lambda i, _: i < 3, step, (0, x))[1])
    rewritten, _ = tool.optimize(original)
    assert tool.count_ops(rewritten, "MapDefun") == 0
    running.assert_agree(original, rewritten, X)
