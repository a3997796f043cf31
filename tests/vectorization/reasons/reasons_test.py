"""The report blames the first cause, and says what to do about it."""

import json

import numpy as np
import pytest
import tensorflow as tf

from tests.support import running, tool
from tests.support.inputs import floats

X = floats(4)


def report_on(function, tmp_path):
    tool.optimize(running.graph_of(function, X), f"--report={tmp_path}/report.json")
    return json.loads((tmp_path / "report.json").read_text())["loops"]


def serialized(x):
    return tf.cast(tf.strings.length(tf.io.serialize_tensor(x)), tf.float32)


def python(x):
    return tf.ensure_shape(tf.numpy_function(np.sum, [x], tf.float32), [])


def in_branch(function):
    return lambda x: tf.cond(x[0] > 0, lambda: function(x), lambda: x[1])


CAUSES = {
    "plain": (serialized, "SerializeTensor", "no converter"),
    "own_size": (lambda x: serialized(x[x > 0]), "SerializeTensor", "no converter"),
    "in_a_branch": (in_branch(serialized), "SerializeTensor", "no converter"),
    "in_a_call": (tf.function(serialized), "SerializeTensor", "no converter"),
    "python": (python, "PyFunc", "runs Python"),
    "python_in_a_branch": (in_branch(python), "PyFunc", "runs Python"),
    "seed": (lambda x: tf.random.uniform([], seed=1) * x[0], "RandomUniform", "fixed seed"),
}


@pytest.mark.parametrize("name", CAUSES)
def test_only_the_first_cause_is_one(name, tmp_path):
    function, op, reason = CAUSES[name]
    loops = report_on(lambda x: tf.map_fn(lambda row: tf.sin(function(row * 2)), x), tmp_path)
    (cause,) = (node for loop in loops for node in loop["left"] if node["cause"])
    assert cause["op"] == op
    assert reason in cause["reason"]
    assert cause["advice"]


def test_a_loop_that_is_not_over_rows_is_sequential(tmp_path):
    def newton(x):
        return tf.while_loop(lambda y: tf.reduce_max(y) > 0.1, lambda y: [y / 2], [x])

    assert [loop["sequential"] for loop in report_on(newton, tmp_path)] == [True]
