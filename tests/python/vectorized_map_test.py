import numpy as np
import pytest
import tensorflow as tf

import hoist
from tests.support import running, tool
from tests.support.inputs import floats, rows

pytestmark = pytest.mark.filterwarnings("error::hoist.LoopWarning")
X = tf.constant(floats(4))
STEPS = tf.constant(rows(2, 0, 3))
W = tf.Variable(floats(4, 4)[0])


def by_row(fn, elems):
    results = [fn(tf.nest.map_structure(lambda x, i=i: x[i], elems)) for i in range(3)]
    return tf.nest.map_structure(lambda *ys: tf.stack(ys), *results)


def assert_same(actual, expected):
    tf.nest.assert_same_structure(actual, expected)
    for got, want in zip(tf.nest.flatten(actual), tf.nest.flatten(expected), strict=True):
        running.assert_same(tf.convert_to_tensor(got), tf.convert_to_tensor(want))


def dense(x):
    return tf.tanh(tf.linalg.matvec(W, x))


def recurrent(elems):
    x, steps = elems
    for _ in tf.range(steps):
        x = tf.tanh(x[None] @ W)[0]
    return x


def example_gradient(x):
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(dense(x) ** 2)
    return tape.gradient(loss, W)


CASES = {
    "variable": (dense, X),
    "nested": (
        lambda e: {"sum": e["a"] + e["b"][0], "both": (e["a"] * X[0], [e["b"][0]])},
        {"a": X, "b": (-X,)},
    ),
    "autograph_loop": (recurrent, (X, STEPS)),
    "branch": (lambda x: tf.cond(x[0] > 0, lambda: dense(x), lambda: -x), X),
    "example_gradient": (example_gradient, X),
    "inner_map": (lambda x: hoist.vectorized_map(lambda y: y * x, x), X),
}


def with_gradients(mapper, fn, elems):
    with tf.GradientTape() as tape:
        tape.watch(X)
        result = mapper(fn, elems)
        loss = tf.add_n([tf.reduce_sum(tf.sin(y)) for y in tf.nest.flatten(result)])
    return result, tape.gradient(loss, [X, W], unconnected_gradients="zero")


@pytest.mark.parametrize("wrap", [lambda f: f, tf.function], ids=["eager", "function"])
@pytest.mark.parametrize("name", CASES)
def test_results_and_gradients(name, wrap):
    fn, elems = CASES[name]
    assert_same(
        with_gradients(wrap(hoist.vectorized_map), fn, elems), with_gradients(by_row, fn, elems)
    )


def test_no_loop_is_left_in_the_graph():
    concrete = tf.function(lambda x: hoist.vectorized_map(dense, x)).get_concrete_function(
        tf.TensorSpec([None, 4])
    )
    assert tool.count_loops(concrete.graph.as_graph_def()) == 0
    assert concrete.outputs[0].shape.as_list() == [None, 4]
    assert concrete(X[:0]).shape == (0, 4)


@pytest.mark.parametrize(
    "signature", [None, [tf.TensorSpec([None, 4])] * 2, [tf.TensorSpec(None)] * 2]
)
def test_a_leading_one_broadcasts(signature):
    subtract = tf.function(
        lambda a, b: hoist.vectorized_map(lambda e: e[0] - e[1], (a, b)), signature
    )
    for a, b in [(X, X[:1]), (X[:1], X), (X[:1], X[1:2]), (X, -X)]:
        assert_same(subtract(a, b), a - b)
    with pytest.raises((ValueError, tf.errors.InvalidArgumentError)):
        subtract(X, X[:2])


def test_arrays_none_and_python_results():
    result = hoist.vectorized_map(lambda x: (x + 1, None, 2), np.arange(3))
    assert [None if y is None else y.numpy().tolist() for y in result] == [
        [1, 2, 3],
        None,
        [2, 2, 2],
    ]


def test_extension_types():
    class Masked(tf.experimental.BatchableExtensionType):
        values: tf.Tensor
        mask: tf.Tensor

    result = hoist.vectorized_map(lambda m: Masked(-m.values, ~m.mask), Masked(X, X > 0))
    assert_same((result.values, result.mask), (-X, X <= 0))


@pytest.mark.parametrize("elems", [1.0, [], (X, X[:2])])
def test_bad_elements(elems):
    with pytest.raises(ValueError, match="dimension"):
        hoist.vectorized_map(lambda x: x, elems)


def test_what_stays_is_named_once_and_can_be_differentiated():
    def noisy(x):
        return dense(x) * tf.cast(tf.numpy_function(np.argmax, [x], tf.int64), tf.float32)

    def fixed(x):
        return tf.ensure_shape(noisy(x), [4])

    with pytest.warns(hoist.LoopWarning, match=r"\(PyFunc\), because") as caught:
        actual = with_gradients(hoist.vectorized_map, fixed, X)
    assert [w.filename for w in caught if w.category is hoist.LoopWarning] == [__file__]
    assert_same(actual, with_gradients(by_row, fixed, X))
    assert_same(hoist.vectorized_map(fixed, X, warn=False), actual[0])
    with pytest.raises(ValueError, match="PyFunc"):
        hoist.vectorized_map(fixed, X, fallback_to_while_loop=False)


def test_a_custom_gradient_is_kept():
    @tf.custom_gradient
    def odd(x):
        y = tf.exp(x)
        return y, lambda g: g * y * 7

    assert_same(with_gradients(hoist.vectorized_map, odd, X), with_gradients(by_row, odd, X))


def test_a_keras_layer_trains_and_is_saved(tmp_path):
    class Rows(tf.keras.layers.Layer):
        def build(self, shape):
            self.w = self.add_weight(shape=(shape[-1], 1))

        def call(self, x):
            return hoist.vectorized_map(lambda row: (row[None] @ self.w)[0], x)

    model = tf.keras.Sequential([tf.keras.Input([4]), Rows()])
    model.compile("sgd", "mse")
    losses = model.fit(X, X[:, :1], epochs=3, verbose=0).history["loss"]
    assert losses[-1] < losses[0]
    model.export(str(tmp_path), verbose=False)
    loaded = tf.saved_model.load(tmp_path)
    assert_same(loaded.serve(X), model(X))


def test_a_saved_model_has_the_gradients(tmp_path):
    module = tf.Module()
    module.w = W
    module.f = tf.function(
        lambda x: hoist.vectorized_map(recurrent, (x, STEPS)), [tf.TensorSpec([3, 4])]
    )
    tf.saved_model.save(module, tmp_path)
    results = []
    for model in (tf.saved_model.load(tmp_path), module):
        with tf.GradientTape() as tape:
            y = model.f(X)
        results.append((y, tape.gradient(y, model.w)))
    assert_same(*results)


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize("wrap", [lambda f: f, tf.function], ids=["eager", "function"])
def test_seeded_noise_is_fresh_in_each_call_and_repeats_from_the_seed(wrap, batched):
    def noise():
        return hoist.vectorized_map(
            lambda x: x + tf.random.normal([]), tf.zeros(4), warn=False, batch_seeded_random=batched
        )

    def run():
        tf.random.set_seed(1)
        twice = wrap(lambda: [noise(), noise()])
        return np.ravel([twice(), twice()])

    try:
        first, second = run(), run()
    finally:
        tf.random.set_seed(None)
    assert len(set(first)) == 16
    assert list(first) == list(second)
