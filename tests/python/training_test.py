"""Tapes inside functions, per-example gradients, and random state."""

import re

import numpy as np
import pytest
import tensorflow as tf

import hoist
from tests.support import running, tool
from tests.support.scheduling import numbers

pytestmark = pytest.mark.filterwarnings("error::hoist.LoopWarning")
keras, layers = tf.keras, tf.keras.layers


def assert_all_same(actual, expected):
    for got, want in zip(*map(tf.nest.flatten, (actual, expected)), strict=True):
        running.assert_same(tf.convert_to_tensor(got), tf.convert_to_tensor(want))


def graph_of(function, *arguments):
    return function.get_concrete_function(*arguments).graph.as_graph_def(add_shapes=True)


def largest_tensor(graph):
    shapes = [s for n in tool.nodes_in(graph) for s in n.attr["_output_shapes"].list.shape]
    return max(np.prod([dim.size for dim in shape.dim]) for shape in shapes)


def twice(layer):
    return lambda x: layer(layer(x))


MODELS = {
    "dense": (numbers(16, 48), lambda: [layers.Dense(48, "swish"), layers.LayerNormalization()]),
    "shared": (numbers(16, 48), lambda: [twice(layers.Dense(48, "tanh"))]),
    "sequence": (numbers(16, 3, 48), lambda: [layers.Dense(48, "gelu"), layers.Flatten()]),
    "einsum": (
        numbers(16, 3, 48),
        lambda: [layers.EinsumDense("abc,cde->abde", [3, 4, 12]), layers.Flatten()],
    ),
    "embedding": (
        np.random.default_rng(0).integers(0, 9, [16, 6], np.int32),
        lambda: [layers.Embedding(96, 24), layers.GlobalAveragePooling1D()],
    ),
    "convolution": (
        numbers(16, 3, 3, 16),
        lambda: [layers.Conv2D(36, 2, activation="tanh"), layers.Flatten()],
    ),
}
CLIPS = {
    "global": lambda gradients: tf.clip_by_global_norm(gradients, 0.5)[0],
    "each": lambda gradients: [tf.clip_by_norm(g, 0.1) for g in gradients],
}


def example_gradients(name):
    x, make = MODELS[name]
    y = inputs = keras.Input(x.shape[1:], dtype=x.dtype.name)
    for layer in make():
        y = layer(y)
    model = keras.Model(inputs, layers.Dense(2)(y))

    def gradients(row):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(tf.sin(model(row[None])))
        return list(map(tf.convert_to_tensor, tape.gradient(loss, model.trainable_variables)))

    return x, gradients


@pytest.mark.parametrize("clip", CLIPS)
@pytest.mark.parametrize("name", MODELS)
def test_clipped_gradients_are_summed_without_being_built(name, clip):
    x, gradients = example_gradients(name)

    @hoist.function
    def step(x):
        clipped = hoist.vectorized_map(lambda row: CLIPS[clip](gradients(row)), x)
        return [tf.reduce_mean(g, 0) for g in clipped]

    by_row = [CLIPS[clip](gradients(tf.constant(row))) for row in x]
    assert_all_same(step(x), [tf.reduce_mean(g, 0) for g in zip(*by_row, strict=True)])
    assert largest_tensor(graph_of(step, x)) < len(x) * 48 * 48 / 2


def test_sums_of_squares_and_gram_matrices():
    x, gradients = example_gradients("dense")

    def statistics(stack):
        flat = tf.reshape(stack, [len(x), -1])
        return tf.reduce_sum(tf.square(stack), 0), tf.norm(flat, axis=1), flat @ tf.transpose(flat)

    step = hoist.function(lambda x: statistics(hoist.vectorized_map(gradients, x)[0]))
    assert_all_same(step(x), statistics(tf.stack([gradients(row)[0] for row in tf.constant(x)])))
    assert largest_tensor(graph_of(step, x)) < len(x) * 48 * 48 / 2


def test_a_map_without_rows_sums_to_zero():
    x, gradients = example_gradients("embedding")
    step = hoist.function(
        lambda x: [tf.reduce_sum(g, 0) for g in hoist.vectorized_map(gradients, x)],
        input_signature=[tf.TensorSpec([None, 6], tf.int32)],
    )
    assert_all_same(step(x[:0]), [g * 0 for g in gradients(tf.constant(x[0]))])


def descend(wrap, written_early):
    w, x = tf.Variable(numbers(3, 3)), numbers(5, 3)

    @wrap
    def step(x):
        w.assign(w * 0.5)
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = tf.map_fn(lambda row: tf.tanh(row[None] @ w), x)
        if written_early:
            w.assign(w + tf.reduce_sum(y))
        for_w, for_x = tape.gradient(y, [w, x])
        w.assign_sub(for_w)
        return for_x

    return [step(tf.constant(x)) for _ in range(3)], w


def test_a_tape_around_a_map_fn():
    assert_all_same(descend(hoist.function, False), descend(tf.function, False))


def test_the_gradient_is_for_the_values_that_the_map_has_read():
    with pytest.warns(hoist.LoopWarning, match="is written before it"):
        assert_all_same(descend(hoist.function, True), descend(tf.function, True))


def derivatives(wrap, mapper):
    w, x = tf.Variable(numbers(3, 3)), tf.constant(numbers(5, 3))

    def scores(x):
        return mapper(lambda row: tf.reduce_sum(tf.nn.silu(row[None] @ w)), x)

    @wrap
    def step(x):
        with tf.GradientTape(persistent=True) as outer:
            with tf.GradientTape() as inner:
                inner.watch(x)
                y = scores(x)
            penalty = tf.reduce_sum(inner.gradient(y, x) ** 2)
        return outer.gradient(penalty, w), outer.gradient(y, w)

    # TensorFlow cannot trace a tf.map_fn under an accumulator.
    function = wrap(scores)
    if mapper is tf.map_fn:
        function(x)
    with tf.autodiff.ForwardAccumulator(w, tf.ones_like(w)) as accumulator:
        y = function(x)
    return step(x), accumulator.jvp(y)


@pytest.mark.parametrize("mapper", [tf.map_fn, hoist.vectorized_map])
def test_nested_and_persistent_tapes_and_forward_mode(mapper):
    def unrolled(body, x):
        return tf.stack([body(row) for row in tf.unstack(x)])

    assert_all_same(derivatives(hoist.function, mapper), derivatives(lambda f: f, unrolled))


def dropout():
    layer = layers.Dropout(0.5, seed=1)
    return lambda x: layer(layer(x, training=True), training=True), layer.variables[0]


def generator():
    source = tf.random.Generator.from_state([2**63 - 9999, 0, 5], "philox")
    return lambda x: x * source.normal([64]) + source.uniform([]), source.state


def carrying_generator():
    source = tf.random.Generator.from_state([-9999, 0, 5], "philox")
    return lambda x: tf.cast(source.skip(3) % 1000, tf.float32), source.state


@pytest.mark.parametrize("options", [{}, {"max_batch": 3}])
@pytest.mark.parametrize("make", [dropout, generator])
def test_each_row_draws_afresh_and_a_run_repeats(make, options):
    def run(wrap):
        body, state = make()
        step = wrap(lambda x: tf.map_fn(body, x))
        return np.concatenate([step(tf.ones([8, 64])) for _ in range(2)]), state.numpy()

    wrap = hoist.function(batch_seeded_random=True, strict=True, **options)
    (draws, state), (again, _), (_, state_of_loop) = run(wrap), run(wrap), run(tf.function)
    assert len(np.unique(draws, axis=0)) == 16
    np.testing.assert_array_equal(draws, again)
    np.testing.assert_array_equal(state, state_of_loop)


def test_each_row_sees_the_state_that_the_loop_had():
    def run(wrap):
        body, _ = carrying_generator()
        return wrap(lambda x: tf.map_fn(body, x))(tf.ones([30]))

    assert_all_same(run(hoist.function(batch_seeded_random=True, strict=True)), run(tf.function))


def test_random_state_stays_in_its_loop_unless_asked():
    with pytest.raises(ValueError, match=re.escape("side effects")):
        hoist.vectorized_map(dropout()[0], tf.ones([8, 64]), fallback_to_while_loop=False)
