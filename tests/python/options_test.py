"""The options and the report of hoist.function, XLA, and repeated eager maps."""

import gc
import weakref

import pytest
import tensorflow as tf

import hoist
from hoist import _traces
from tests.support import running, tool
from tests.support.scheduling import numbers

pytestmark = pytest.mark.filterwarnings("error::hoist.LoopWarning")
X = tf.constant(numbers(5, 3))


def normalized(x):
    return tf.map_fn(lambda row: row / tf.norm(row), x)


def serialized(x):
    return tf.map_fn(lambda row: tf.io.serialize_tensor(row * 2), x, tf.string)


def loops_in(function):
    return tool.count_loops(function.get_concrete_function(X).graph.as_graph_def())


def test_options_reach_the_optimizer_also_in_a_method():
    class Model(tf.Module):
        @hoist.function(max_batch=2)
        def f(self, x):
            return normalized(x)

    model = Model()
    running.assert_same(model.f(X), normalized(X))
    assert (loops_in(model.f), loops_in(hoist.function(normalized))) == (1, 0)


def test_a_bad_option_fails_at_once():
    with pytest.raises(ValueError, match="max_batch"):
        hoist.function(normalized, max_batch=-1)


def test_strict_fails_each_time():
    function = hoist.function(serialized, strict=True)
    for _ in range(2):
        with pytest.raises(ValueError, match="SerializeTensor"):
            function(X)


@pytest.mark.filterwarnings("ignore::hoist.LoopWarning")
def test_report():
    (loop,) = hoist.function(serialized).report(tf.TensorSpec([None, 3])).loops
    assert loop.outcome == "partly_hoisted"
    assert "options_test.py" in loop.left[0].location
    assert hoist.function(tf.sin).report(X).loops == ()


def test_xla_gets_the_batched_function():
    function = hoist.function(normalized, jit_compile=True)
    running.assert_same(function(X), normalized(X))
    assert loops_in(function) == 0
    assert function.get_concrete_function(X).function_def.attr["_XlaMustCompile"].b


def test_xla_gets_a_branch_in_a_form_that_it_takes():
    def chosen(x):
        table = tf.range(9.0)
        return tf.map_fn(
            lambda row: tf.cond(
                row[0] > 0, lambda: table[tf.cast(row[0], tf.int32)], lambda: row[1]
            ),
            x,
        )

    function = hoist.function(chosen, jit_compile=True, strict=True)
    running.assert_same(function(X), chosen(X))
    assert loops_in(function) == 0


def test_xla_gets_a_vectorized_map_in_such_a_form():
    def pick(row):
        return tf.cond(row[0] > 0, lambda: tf.range(9.0)[tf.cast(row[0], tf.int32)], lambda: row[1])

    compiled = tf.function(lambda x: hoist.vectorized_map(pick, x), jit_compile=True)
    running.assert_same(compiled(X), tf.map_fn(pick, tf.constant(X)))


def test_a_map_in_an_inner_compiled_function_stays_batched():
    inner = tf.function(lambda x: hoist.vectorized_map(tf.sin, x) * 2, jit_compile=True)
    function = hoist.function(lambda x: normalized(inner(x)))
    running.assert_same(function(X), normalized(tf.sin(X)))
    assert loops_in(function) == 0


def test_an_eager_map_is_optimized_once_and_sees_what_has_changed(monkeypatch):
    def run(factor, w):
        with tf.GradientTape() as tape:
            y = hoist.vectorized_map(lambda row: tf.nn.silu(row * w) * factor, X)
        with tf.GradientTape() as reference:
            expected = tf.nn.silu(X * w) * factor
        running.assert_same(y, expected)
        running.assert_same(tape.gradient(y, w), reference.gradient(expected, w))

    runs = []
    optimize = _traces.optimize
    monkeypatch.setattr(_traces, "optimize", lambda *a, **k: runs.append(0) or optimize(*a, **k))
    for seed in range(3):
        run(1.25, tf.Variable(numbers(3, seed=seed)))
    assert len(runs) == 1
    run(2.25, tf.Variable(numbers(3)))
    assert len(runs) == 2


def test_an_eager_map_keeps_no_tensor_alive():
    def run():
        table = tf.ones([300, 3])
        hoist.vectorized_map(lambda row: tf.reduce_max(row * table), X)
        return weakref.ref(table)

    references = [run(), run()]
    gc.collect()
    assert [reference() for reference in references] == [None, None]
