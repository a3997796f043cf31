import contextlib
import math

import pytest
import tensorflow as tf

import hoist
from tests.support import running, tool
from tests.support.scheduling import numbers

pytestmark = pytest.mark.filterwarnings("error::hoist.LoopWarning")
X = tf.constant(numbers(4, 3))
W = tf.Variable(numbers(3, 3, seed=1) / 2)
RNN = tf.keras.layers.GRU(2)
RNN.build([None, 3, 1])


def shrunk(x):
    return tf.while_loop(lambda y: tf.norm(y) > 0.3, lambda y: [tf.sin(y @ W) / 2], [x])[0]


FUNCTIONS = {
    "dense": lambda x: tf.nn.silu(x @ W) @ W,
    "lookup": lambda x: x[:, None] * tf.gather(W, [0, 0]),
    "coupled": lambda x: tf.tanh(x @ W - tf.reduce_mean(x, 0)) / tf.norm(x, axis=1, keepdims=True),
    "convolution": lambda x: tf.nn.max_pool1d(
        tf.nn.elu(tf.nn.conv1d(x[..., None], W[:2, None], 1, "SAME")), 2, 1, "VALID"
    ),
    "scalars": lambda x: tf.reduce_sum(tf.nn.bias_add(tf.sigmoid(x @ W), W[0]) ** 2, 1)[:, None],
    "loop": tf.function(shrunk),
    "recurrent_layer": lambda x: RNN(x[..., None]),
}
WRAPS = {
    "eager": lambda f: f,
    "tf.function": tf.function,
    "hoist.function": hoist.function,
    "unknown_rows": lambda f: hoist.function(f, input_signature=[tf.TensorSpec([None, 3])]),
}


def one_by_one(function, source):
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(X)
        y = function(X)
        items = tf.unstack(tf.reshape(y, [-1]))
    rows = [tape.gradient(item, source, unconnected_gradients="zero") for item in items]
    return tf.reshape(list(map(tf.convert_to_tensor, rows)), [*y.shape, *source.shape])


@pytest.mark.parametrize("wrap", WRAPS)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_jacobians(name, wrap):
    function = FUNCTIONS[name]

    def jacobians(x):
        with hoist.GradientTape(persistent=True) as tape:
            tape.watch(x)
            y = function(x)
        return tape.jacobian(y, {"x": x, "w": W}, "zero"), tape.batch_jacobian(y, x)

    # The shapes in the lists of a loop are then not known to be alike.
    stays = name in ("loop", "recurrent_layer") and wrap == "unknown_rows"
    with pytest.warns(hoist.LoopWarning) if stays else contextlib.nullcontext():
        whole, by_row = WRAPS[wrap](jacobians)(X)
    running.assert_same(whole["x"], one_by_one(function, X))
    running.assert_same(whole["w"], one_by_one(function, W))
    if name not in ("loop", "coupled"):
        running.assert_same(by_row, [whole["x"][i, ..., i, :] for i in range(4)])


@pytest.mark.parametrize(
    "options", [{}, {"parallel_iterations": 2}, {"experimental_use_pfor": False}]
)
def test_hessian(options):
    def hessian(tape_type, **options):
        with tape_type(persistent=True) as outer:
            with tf.GradientTape() as inner:
                loss = tf.reduce_sum(tf.tanh(X @ W))
            slopes = inner.gradient(loss, W)
        return outer.jacobian(slopes, W, **options)

    running.assert_same(hessian(hoist.GradientTape, **options), hessian(tf.GradientTape))


def test_the_gradient_of_each_example_takes_only_its_own_line():
    @hoist.function
    def per_example(x):
        with hoist.GradientTape() as tape:
            losses = tf.reduce_sum(tf.tanh(tf.tanh(x @ W) @ W), 1)
        return tf.reduce_sum(tape.jacobian(losses, W) ** 2, [1, 2])

    graph = per_example.get_concrete_function(tf.ones([50, 3])).graph.as_graph_def(add_shapes=True)
    shapes = [s for n in tool.nodes_in(graph) for s in n.attr["_output_shapes"].list.shape]
    assert max(math.prod(dim.size for dim in shape.dim) for shape in shapes) < 50 * 50


def test_a_jacobian_has_a_gradient():
    def penalty(tape_type):
        with tf.GradientTape() as outer:
            with tape_type() as inner:
                inner.watch(X)
                y = tf.tanh(X @ W)
            loss = tf.norm(inner.batch_jacobian(y, X))
        return outer.gradient(loss, W)

    for _ in range(2):
        running.assert_same(penalty(hoist.GradientTape), penalty(tf.GradientTape))


def test_what_is_not_connected():
    with hoist.GradientTape(persistent=True) as tape:
        tape.watch(X)
        y = W * 2
        z = tf.ones([4, 2])
    assert tape.jacobian(y, [X]) == [None]
    running.assert_same(tape.batch_jacobian(z, X), tf.zeros([4, 2, 3]))


def test_errors_are_those_of_tensorflow():
    with hoist.GradientTape() as tape:
        y = X @ W
    with pytest.raises(ValueError, match="first dimension"):
        tape.batch_jacobian(y, W)
    tape.jacobian(y, W)
    with pytest.raises(RuntimeError, match="non-persistent"):
        tape.jacobian(y, W)
