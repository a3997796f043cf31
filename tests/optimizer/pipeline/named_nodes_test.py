"""What something outside the graph refers to by name keeps its meaning."""

import numpy as np
import pytest
import tensorflow as tf

from tests.support import running, tool
from tests.support.inputs import floats

X = floats(3, 3)
USES = {
    "axis": lambda x, k: tf.reduce_sum(x, k),
    "axis_by_way_of_a_copy": lambda x, k: tf.reduce_sum(x, tf.identity(k)),
    "bound": lambda x, k: tf.reduce_sum(x[: k + 1]),
    "index": lambda x, k: x[k],
    "factor": lambda x, k: x * tf.cast(k + 1, tf.float32),
    "condition": lambda x, k: tf.cond(k > 0, lambda: x, lambda: -x),
    "trip_count": lambda x, k: tf.while_loop(
        lambda i, _: i < k, lambda i, y: (i + 1, y * 2), (0, x)
    )[1],
}
SOURCES = {
    "constant": lambda: tf.constant(0, name="input_1"),
    "copy": lambda: tf.identity(tf.constant(0), name="input_1"),
    "sum": lambda: tf.add(1, -1, name="input_1"),
}


@pytest.mark.parametrize("form", running.FORMS)
@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("use", USES)
def test_a_fetched_node_can_be_fed(use, source, form):
    def program(rows):
        k = SOURCES[source]()
        return running.FORMS[form](lambda x: USES[use](x, k), [rows])

    original = running.graph_of(program, X, in_function=False)
    rewritten, _ = tool.optimize(original, "--fetch=input_1,output_0")
    running.assert_agree(original, rewritten, X)
    running.assert_agree(original, rewritten, X, np.int32(1))


@pytest.mark.parametrize("attr", ["api_implements", "_implements"])
@pytest.mark.parametrize("around_the_map", [False, True])
def test_a_function_keeps_the_interface_that_it_implements(attr, around_the_map):
    def marked(function):
        if attr == "_implements":
            return tf.function(function, experimental_implements="sine")
        return tf.function(function, experimental_attributes={attr: "sine"})

    def program(rows):
        if around_the_map:
            return marked(lambda x: tf.map_fn(tf.sin, x))(rows)
        return tf.map_fn(lambda x: marked(lambda y: tf.sin(y))(x * 2), rows)

    original = running.graph_of(program, X)
    rewritten, _ = tool.optimize(original)
    (function,) = (f for f in rewritten.library.function if attr in f.attr)
    calls = [node.attr["f"].func.name for node in tool.nodes_in(rewritten) if "f" in node.attr]
    assert function.signature.name in calls
    assert tool.count_loops(rewritten) == (0 if around_the_map else 1)
    running.assert_agree(original, rewritten, X)


@tf.custom_gradient
def softplus(x):
    """Its gradient reads a value of the forward pass."""
    e = tf.exp(x)
    return tf.math.log(1 + e), lambda upstream: upstream * 3 * (1 - 1 / (1 + e))


@tf.custom_gradient
def mapped_sine(rows):
    cosines = tf.map_fn(tf.cos, rows)
    return tf.map_fn(tf.sin, rows), lambda upstream: upstream * 3 * cosines


PROGRAMS = {
    "in_a_call": lambda rows: tf.map_fn(lambda x: tf.function(softplus)(tf.tanh(x)) + 1, rows),
    "after_the_map": lambda rows: softplus(tf.map_fn(tf.tanh, rows)),
    "around_maps": mapped_sine,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_custom_gradient_of_a_saved_model_still_works(name, tmp_path):
    module = tf.Module()
    module.f = tf.function(PROGRAMS[name], [tf.TensorSpec([None, 3, 3])])
    tf.saved_model.save(module, tmp_path / "in")
    done = tool.run(f"--input={tmp_path}/in", f"--output={tmp_path}/out")
    assert done.returncode == 0, done.stderr

    def observe(folder):
        model, x = tf.saved_model.load(tmp_path / folder), tf.constant(X)
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = model.f(x)
        return y, tape.gradient(y, x)

    for got, want in zip(observe("out"), observe("in"), strict=True):
        running.assert_same(got, want)
