import numpy as np
import pytest
import tensorflow as tf

import hoist
from tests.support import running, tool
from tests.support.scheduling import numbers

pytestmark = pytest.mark.filterwarnings("error::hoist.LoopWarning")
X = tf.constant(numbers(5, 3))
W = tf.Variable(numbers(3, 3, seed=1))
STRENGTH = tf.Variable(0.3, trainable=False)


@tf.custom_gradient
def clipped(x):
    return tf.identity(x), lambda g: tf.clip_by_norm(g, 0.5)


@tf.custom_gradient
def rounded(x):
    return tf.round(x), lambda g: g


@tf.custom_gradient
def softplus(x):
    e = tf.exp(x)
    return tf.math.log1p(e), lambda g: g * (1 - 1 / (1 + e))


@tf.custom_gradient
def exponential(x):
    return tf.exp(x), lambda g: g * exponential(x)


@tf.custom_gradient
def with_count(x, n):
    return (x * tf.cast(n, tf.float32), n + 1, -x), lambda a, _, b: (tf.sign(a + b), None)


@tf.custom_gradient
def reversed_by_variable(x):
    return tf.identity(x), lambda g: -STRENGTH * g


@tf.custom_gradient
def in_python(x):
    y = tf.numpy_function(np.sin, [x], tf.float32, stateful=False)
    return tf.reshape(y, x.shape), lambda g: g * tf.cos(x)


def halved(x):
    return tf.while_loop(lambda y: tf.norm(y) > 0.5, lambda y: [clipped(y * 3) / 6], [x])[0]


def second_and_third(x):
    a, _, b = with_count(x, tf.argmax(x))
    return a + b * b


BODIES = {
    "nonlinear": lambda x: tf.tanh(clipped(x * 3)),
    "nonlinear_of_shared": lambda x: tf.linalg.matvec(clipped(W), x),
    "linear_of_shared": lambda x: tf.linalg.matvec(rounded(W * 4), x),
    "saves_infinity": lambda x: tf.minimum(softplus(x + tf.constant([0.0, 0, 200])), 9),
    "uses_itself": exponential,
    "several_results": second_and_third,
    "recomputed": tf.recompute_grad(lambda x: tf.tanh(tf.linalg.matvec(W, x))),
    "uses_a_variable": lambda x: tf.sin(reversed_by_variable(x * 2)),
    "silu": lambda x: tf.nn.silu(tf.linalg.matvec(W, x)),
    "in_a_branch": lambda x: tf.cond(x[0] > 0, lambda: clipped(x * 3), lambda: x),
    "in_a_loop": halved,
    "in_a_map": lambda x: tf.map_fn(lambda line: tf.reduce_sum(clipped(line * x * 3)), W),
}


def by_row(body):
    return lambda x: tf.stack([body(row) for row in tf.unstack(x)])


def derivatives(function, order=1):
    def of_order(order):
        if order == 0:
            return [function(X)]
        with tf.GradientTape() as tape:
            tape.watch(X)
            lower = of_order(order - 1)
            loss = tf.reduce_sum(tf.sin(lower[-1]) * 3)
        return [*lower, *tape.gradient(loss, [W, X], unconnected_gradients="zero")]

    return of_order(order)


def assert_acts_on_each_row(function, body, order=1):
    expected = derivatives(by_row(body), order)
    for got, want in zip(derivatives(function, order), expected, strict=True):
        running.assert_same(*map(tf.convert_to_tensor, (got, want)))


@pytest.mark.parametrize("name", BODIES)
def test_it_is_batched(name):
    body = BODIES[name]
    assert_acts_on_each_row(lambda x: hoist.vectorized_map(body, x), body)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("nonlinear_of_shared", {"memory_budget": 2000}),
        ("nonlinear_of_shared", {"max_batch": 2}),
        ("saves_infinity", {"memory_budget": 1}),
        ("recomputed", {"max_batch": 2}),
    ],
)
def test_in_chunks(name, options):
    function = hoist.function(lambda x: tf.map_fn(BODIES[name], x), **options)
    assert_acts_on_each_row(function, BODIES[name])


@pytest.mark.parametrize(("name", "order"), [("silu", 2), ("uses_itself", 3)])
def test_higher_derivatives(name, order):
    body = BODIES[name]
    assert_acts_on_each_row(
        lambda x: hoist.vectorized_map(body, x / 9), lambda x: body(x / 9), order
    )


def test_a_linear_one_of_a_shared_value_runs_once():
    function = hoist.function(lambda x: tf.map_fn(BODIES["linear_of_shared"], x))
    graph = function.get_concrete_function(X).graph.as_graph_def()
    assert tool.count_ops(graph, "BatchMatMulV2", "BroadcastTo", "Tile") == 0


@pytest.mark.parametrize("outside", [softplus, reversed_by_variable, in_python])
def test_one_outside_the_map_is_no_obstacle(outside):
    function = hoist.function(lambda x: tf.map_fn(tf.sin, outside(x)))
    assert tool.count_loops(function.get_concrete_function(X).graph.as_graph_def()) == 0
    assert_acts_on_each_row(function, lambda x: tf.sin(outside(x)))


def test_what_cannot_be_batched_keeps_its_gradient_in_the_loop():
    def body(x):
        return tf.sin(in_python(x * 2))

    with pytest.warns(hoist.LoopWarning):
        assert_acts_on_each_row(lambda x: hoist.vectorized_map(body, x), body)


def test_a_map_that_is_batched_again_with_its_sum():
    body = BODIES["nonlinear"]
    function = hoist.function(lambda x: hoist.vectorized_map(body, x) * 1)
    assert_acts_on_each_row(function, body)


@pytest.mark.parametrize("name", ["nonlinear", "saves_infinity", "recomputed"])
def test_it_is_saved_with_the_batched_function(name, tmp_path):
    model = tf.Module()
    model.w = W
    model.f = hoist.function(
        lambda x: tf.map_fn(BODIES[name], x), input_signature=[tf.TensorSpec([5, 3])]
    )
    tf.saved_model.save(model, str(tmp_path))
    loaded = tf.saved_model.load(str(tmp_path))
    running.assert_same(derivatives(loaded.f)[-1], derivatives(by_row(BODIES[name]))[-1])


def test_a_gradient_that_cannot_be_traced_is_named():
    @tf.custom_gradient
    def unfinished(x):
        def gradient(_):
            raise RuntimeError("Not yet.")

        return x * 2, gradient

    with pytest.warns(
        hoist.LoopWarning, match=r"custom_gradient_test.py:\d+\) cannot be traced: Not yet"
    ):
        running.assert_same(hoist.vectorized_map(lambda x: unfinished(x), X), X * 2)


def test_a_gradient_that_refuses_still_does():
    with pytest.raises(LookupError, match="recompute_grad"):
        derivatives(lambda x: hoist.vectorized_map(BODIES["recomputed"], x), order=2)
