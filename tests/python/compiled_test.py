"""hoist.function with row programs."""

import signal

import numpy as np
import pytest
import tensorflow as tf

import hoist
from hoist import _compiled, _row_gradients
from tests.support import running

ROWS = tf.constant(np.random.default_rng(0).standard_normal((40, 3)), tf.float32)


@pytest.fixture
def runs(monkeypatch):
    """For each call that ran compiled, whether it did without the executor."""
    log = []
    compile_ = _compiled._compile

    def watched(*arguments):
        runner = compile_(*arguments)

        def run(inputs):
            log.append(isinstance(runner, _compiled._Direct))
            return runner(inputs)

        return runner and run

    monkeypatch.setattr(_compiled, "_compile", watched)
    return log


def row_function(x):
    return tf.nn.softmax(x * 2) * x


def mapped(rows):
    return tf.map_fn(row_function, rows)


def assert_close(actual, expected):
    tf.nest.assert_same_structure(actual, expected)
    for got, want in zip(tf.nest.flatten(actual), tf.nest.flatten(expected), strict=True):
        assert (got.dtype, got.shape) == (want.dtype, want.shape)
        np.testing.assert_allclose(got, want, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(
    "function",
    [
        mapped,
        lambda rows: row_function(rows + 1),
        lambda rows: hoist.vectorized_map(row_function, rows),
        lambda rows: hoist.function(mapped)(rows),
        lambda rows: {
            "a": tf.map_fn(
                lambda x: (x * x > x, tf.argmax(x)), rows, fn_output_signature=(tf.bool, tf.int64)
            )
        },
    ],
)
def test_one_program_needs_no_executor(function, runs):
    compiled = hoist.function(function)
    first, second = compiled(ROWS), compiled(ROWS)
    assert runs == [True, True]
    tf.nest.map_structure(np.testing.assert_array_equal, first, second)
    assert_close(first, tf.function(function)(ROWS))


def test_variables_stay_live(runs):
    scale = tf.Variable(1.0)

    def total(rows):
        return tf.reduce_sum(tf.map_fn(lambda x: row_function(x * scale), rows), 0)

    compiled = hoist.function(total)
    for value in (1.0, 2.0, 3.0):
        scale.assign(value)
        assert_close(compiled(ROWS), total(ROWS))
    assert runs == [False] * 3


def test_a_loop_reads_variables(runs):
    weights, table = tf.Variable(ROWS[:3]), tf.Variable(ROWS)

    def recur(x):
        def step(state, i):
            return tf.tanh(tf.linalg.matvec(weights, state) + tf.gather(table, i))

        return tf.foldl(step, tf.argsort(x), x)

    compiled = hoist.function(lambda rows: tf.map_fn(recur, rows))
    for _ in range(2):
        weights.assign(weights * 0.5)
        assert_close(compiled(ROWS), tf.map_fn(recur, ROWS))
    assert len(runs) == 2


def gradients(function, *sources, between=lambda: None, **options):
    with tf.GradientTape(**options) as tape:
        tape.watch(ROWS)
        loss = tf.reduce_sum(tf.nest.flatten(function(ROWS))[0] ** 2)
    between()
    return tape.gradient(loss, [ROWS, *sources])


def test_persistent_tapes_and_concrete_functions_get_stock_ops(runs):
    compiled = hoist.function(mapped)
    for _ in range(2):
        assert_close(gradients(compiled, persistent=True), gradients(mapped))
        compiled(ROWS)
    assert len(runs) == 2
    assert "Hoist" not in str(compiled.get_concrete_function(ROWS).graph.as_graph_def())


@pytest.mark.parametrize("mapper", [tf.map_fn, hoist.vectorized_map])
def test_a_tape_gets_programs_both_ways(mapper, runs, monkeypatch):
    monkeypatch.setattr(_row_gradients._Taped, "_stock", None)
    w, unused = tf.Variable(ROWS[:3]), tf.Variable(1.0)

    def function(rows, mapper=mapper):
        y = mapper(lambda x: row_function(tf.nn.silu(tf.linalg.matvec(w, x))), rows)
        return y, y * 2, y > 0

    compiled = hoist.function(function)
    for _ in range(3):
        expected = gradients(lambda rows: function(rows, tf.map_fn), w)
        *actual, none = gradients(compiled, w, unused, between=lambda: w.assign_add(w * -0.1))
        for got, want in zip(actual, expected, strict=True):
            running.assert_same(got, want)
        assert none is None
    assert len(runs) == 3


def test_the_jacobian_of_a_program(runs):
    def jacobian(function):
        with hoist.GradientTape() as tape:
            tape.watch(ROWS)
            y = function(ROWS)
        return tape.batch_jacobian(y, ROWS)

    running.assert_same(jacobian(hoist.function(mapped)), jacobian(row_function))
    assert len(runs) == 1


def test_what_is_random_is_not_run_again(runs):
    function = hoist.function(lambda x: tf.map_fn(lambda r: tf.sin(r) * tf.random.uniform([3]), x))
    with tf.GradientTape() as tape:
        tape.watch(ROWS)
        y = function(ROWS)
    running.assert_same(tape.gradient(y, ROWS) * tf.sin(ROWS), y * tf.cos(ROWS))
    assert not runs


def test_it_can_be_turned_off(runs):
    for _ in range(2):
        assert_close(hoist.function(compile=False)(mapped)(ROWS), mapped(ROWS))
    assert not runs


def test_an_error_is_tensorflows_own():
    compiled = hoist.function(
        lambda ids: tf.map_fn(
            lambda i: tf.gather(ROWS, i * 2) + 1, ids, fn_output_signature=tf.float32
        )
    )
    for _ in range(2):
        compiled(tf.constant([1, 2]))
        with pytest.raises(tf.errors.InvalidArgumentError, match=r"= 60 is not in \[0, 40\)"):
            compiled(tf.constant([1, 30]))


def test_a_signal_ends_an_endless_loop():
    def interrupt(*_):
        raise TimeoutError

    def endless(x):
        return tf.while_loop(lambda y: y > 0, lambda y: [y + 1], [x])[0]

    compiled = hoist.function(lambda rows: tf.map_fn(endless, rows))
    compiled(tf.constant([-1.0]))
    before = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    with pytest.raises(TimeoutError):
        compiled(tf.constant([1.0]))
    signal.signal(signal.SIGALRM, before)


def test_the_plugin_can_be_loaded_as_well(runs):
    compiled = hoist.function(lambda rows: mapped(rows)[0])
    compiled(ROWS)
    hoist.enable_fast_kernels()
    graph = tf.function(mapped).get_concrete_function(ROWS).graph.as_graph_def()
    graph, report = hoist.optimize(graph, target="hoist")
    assert all(node.compiled for node in report.loops[0].hoisted if node.op == "Softmax")
    load = tf.compat.v1.wrap_function(lambda: tf.import_graph_def(graph, name=""), [])
    assert_close(load.prune("rows:0", "Identity:0")(ROWS)[0], compiled(ROWS))
    assert runs == [False, False]
