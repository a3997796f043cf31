"""Work that stays in a loop is reported once, with its line, its first cause and what to do."""

import inspect
import warnings

import numpy as np
import pytest
import tensorflow as tf

import hoist

X = tf.ones([3, 2])


def stubborn(x):
    text = tf.io.serialize_tensor(x * 2)
    return tf.cast(tf.strings.length(text), tf.float32) + x


def line_of(function, offset):
    return f"{__file__}:{inspect.getsourcelines(function)[1] + offset}"


def told(call):
    with warnings.catch_warnings(record=True, action="always") as caught:
        call()
    ours = [w for w in caught if w.category is hoist.LoopWarning]
    assert {w.filename for w in ours} <= {__file__}
    return [str(w.message) for w in ours]


def mapped(x):
    return tf.map_fn(stubborn, x)


def vectorized(x):
    return hoist.vectorized_map(stubborn, x)


def elements(x):
    return tf.data.Dataset.from_tensor_slices(x)


def call_with_two_shapes(function):
    for x in (X, X, X[:2]):
        function(x)


WAYS = {
    "function": lambda: call_with_two_shapes(hoist.function(mapped)),
    "vectorized_map": lambda: vectorized(X),
    "vectorized_map_in_tf_function": lambda: tf.function(vectorized)(X),
    "vectorized_map_in_function": lambda: hoist.function(vectorized)(X),
    "function_in_function": lambda: hoist.function(lambda x: hoist.function(mapped)(x))(X),
    "nested_maps": lambda: hoist.function(lambda x: tf.map_fn(mapped, x))(X),
    "nested_vectorized_maps": lambda: hoist.vectorized_map(vectorized, X),
    "dataset": lambda: hoist.optimize_dataset(elements(X).map(stubborn).batch(2)),
    "dataset_in_function": lambda: hoist.function(
        lambda x: next(iter(elements(x).map(stubborn).batch(2)))
    )(X),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_first_cause_is_told_once(way):
    (message,) = told(WAYS[way])
    _, cause = message.splitlines()
    assert cause.startswith(f"  {line_of(stubborn, 1)}: ")
    assert "(SerializeTensor), because there is no converter" in cause
    assert "out of the map" in cause


def test_what_was_silenced_stays_so():
    function = hoist.function(lambda x: hoist.vectorized_map(stubborn, x, warn=False))
    assert told(lambda: function(X)) == []


def test_a_loop_that_has_no_rows_is_no_news():
    @hoist.function
    def halve(x):
        while tf.reduce_max(x) > 0.1:
            x /= 2
        return tf.map_fn(tf.sin, x)

    assert told(lambda: halve(X)) == []


def double(i):
    return i * 2


def slow():
    return tf.data.Dataset.from_generator(
        lambda: range(9), output_signature=tf.TensorSpec([], tf.int64)
    )


PIPELINES = {
    "may be slow": lambda d: d.scan(np.int64(0), lambda s, i: (s + i, s)).batch(3),
    "may ignore errors": lambda d: d.batch(3).ignore_errors(),
    "no batch follows": lambda d: d,
}


@pytest.mark.parametrize("reason", PIPELINES)
def test_a_pipeline_says_why_it_is_unchanged(reason):
    dataset = PIPELINES[reason](slow().map(double))
    (message,) = told(lambda: hoist.optimize_dataset(dataset))
    assert reason in message
    assert line_of(double, 1) in message


def test_a_map_of_batches_is_no_news():
    dataset = tf.data.Dataset.range(9).batch(3).map(double)
    assert told(lambda: hoist.optimize_dataset(dataset)) == []


@pytest.mark.filterwarnings("error::hoist.LoopWarning")
def test_a_loop_that_is_faster_as_it_is_is_no_failure():
    def work(x):
        return tf.reduce_sum(tf.math.lgamma(tf.exp(x)), 0)

    x = tf.ones([2, 512, 512])
    assert hoist.vectorized_map(work, x, fallback_to_while_loop=False).shape == [2, 512]
    graph = tf.function(lambda: tf.map_fn(work, x)).get_concrete_function().graph.as_graph_def()
    (loop,) = hoist.optimize(graph, strict=True)[1].loops
    assert (loop.outcome, loop.preferred) == ("unchanged", True)
    assert loop.estimate.seconds_after == loop.estimate.seconds_before > 0
    assert hoist.optimize(graph, memory_budget=0)[1].loops[0].outcome == "hoisted"
