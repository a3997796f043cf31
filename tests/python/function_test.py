"""hoist.function against tf.function. Each call is made twice: the second takes the fast path."""

import collections
import gc
import sys
import threading
import weakref

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.eager import cancellation

import hoist
from tests.support import running, tool
from tests.support.inputs import floats

X = tf.constant(floats(3))
Y = tf.constant(floats(3))
V = tf.Variable(floats(3))
Pair = collections.namedtuple("Pair", "a b")


def assert_same(actual, expected):
    tf.nest.assert_same_structure(actual, expected, expand_composites=True)
    for got, want in zip(
        *(tf.nest.flatten(x, expand_composites=True) for x in (actual, expected)), strict=True
    ):
        assert (got is None) == (want is None)
        if want is not None:
            running.assert_same(got, want)


def python_calls(function, *args, **kwargs):
    """The names of the Python functions that run during a call."""
    names = []
    sys.setprofile(lambda frame, event, _: event == "call" and names.append(frame.f_code.co_name))
    try:
        function(*args, **kwargs)
    finally:
        sys.setprofile(None)
    return names


def slices(values, rows):
    return tf.IndexedSlices(values, tf.constant([0, 2, 1]), tf.constant([rows, 3]))


def describe(a, b=2, *rest, scale=1.0, **more):
    leaves = tf.nest.flatten([a, b, rest, more])
    dense = [
        x.to_tensor() if isinstance(x, tf.RaggedTensor) else x for x in leaves if x is not None
    ]
    return {
        "all": [tf.identity(tf.convert_to_tensor(x)) for x in dense],
        "scale": scale,
        "none": None,
    }


CALLS = [
    ((X,), {}),
    ((X, Y), {}),
    ((X, X), {}),
    ((Y, X), {}),
    ((X[0], 3), {}),
    ((X, 4), {"scale": 0.5}),
    ((X, "text", None, True), {}),
    ((), {"b": X, "a": Y}),
    ((X,), {"z": Y, "y": X}),
    (({"q": X, "p": Y},), {}),
    (({"r": X, "p": Y}, Pair(Y, [X, 1])), {}),
    (([X, [Y]], [[X], Y]), {}),
    ((tf.cast(X, tf.float64),), {}),
    ((X.numpy(), Y), {}),
    ((V, V), {}),
    ((V, tf.Variable(Y)), {}),
    ((slices(X, 3),), {}),
    ((slices(Y, 5),), {}),
    ((tf.ragged.constant([[1.0], [2.0, 3.0]]),), {}),
    ((tf.ragged.constant([[4.0, 5.0], [6.0]]),), {}),
]


def test_arguments():
    ours, theirs = hoist.function(describe), tf.function(describe)
    for args, kwargs in CALLS * 2:
        assert_same(ours(*args, **kwargs), theirs(*args, **kwargs))
    assert ours.experimental_get_tracing_count() == theirs.experimental_get_tracing_count()


def test_a_call_runs_none_of_hoists_python():
    f = hoist.function(lambda x, k=1: (x @ V * k, {"same": x}))
    f(X, k=2)
    tensorflows_getters = {"_distribution_strategy_stack", "context"}
    assert set(python_calls(f, Y, k=2)) <= tensorflows_getters


def test_input_signature():
    f = hoist.function(lambda x: x * 2, input_signature=[tf.TensorSpec([None])])
    for value in [X[0], X[0, :2], [1, 2], [3, 4], np.ones(2)] * 2:
        assert_same(f(value), tf.constant(np.float32(value)) * 2)
    assert f.experimental_get_tracing_count() == 1
    with pytest.raises(TypeError):
        f(X)


class Model(tf.Module):
    def __init__(self):
        self.w = None
        self.calls = tf.Variable(0)

    @hoist.function
    def __call__(self, x):
        """Its documentation."""
        if self.w is None:
            self.w = tf.Variable(tf.random.normal([3, 3]))
        self.calls.assign_add(1)
        return tf.map_fn(lambda row: tf.tanh(row[None] @ self.w)[0], x)


def test_methods_make_their_own_variables_and_batch_their_maps(tmp_path):
    first, second = Model(), Model()
    for model in [first, second] * 2:
        assert_same(model(X), tf.tanh(X @ model.w))
    assert (int(first.calls), Model.__call__.__doc__) == (2, "Its documentation.")
    assert tool.count_loops(first.__call__.get_concrete_function(X).graph.as_graph_def()) == 0

    tf.saved_model.save(first, tmp_path)
    assert_same(tf.saved_model.load(tmp_path)(X), first(X))
    gone = weakref.ref(second.w)
    del second, model
    gc.collect()
    assert gone() is None


def test_a_variable_that_starts_from_an_argument():
    state = []

    @hoist.function
    def accumulate(x):
        if not state:
            state.append(tf.Variable(x))
        return state[0].assign_add(x)

    assert_same([accumulate(X) for _ in range(3)], [2 * X, 3 * X, 4 * X])


def mapped(x, v):
    steps = 2 + tf.cast(x[0, 0] > 9, tf.int32)

    def step(row):
        return tf.while_loop(
            lambda i, _: i < steps, lambda i, h: (i + 1, tf.sin(h) * v[0]), (0, row)
        )[1]

    return tf.map_fn(step, x) * V, tf.gather(v, [0, 2]), tf.argmax(x)


def first_order(f, persistent=False):
    own = tf.Variable(Y)
    with tf.GradientTape(persistent) as tape:
        tape.watch(X)
        y, picked, _ = f(X, own)
        loss = tf.reduce_sum(y * y) + tf.reduce_sum(picked)
    return tape.gradient(loss, [X, V, own])


def one_output(f):
    with tf.GradientTape() as tape:
        picked = f(X, V)[1]
    return tf.convert_to_tensor(tape.gradient(picked, V))


def second_order(f):
    with tf.GradientTape() as outer:
        with tf.GradientTape() as inner:
            y = f(X, tf.constant(V))[0] ** 2
        gradient = inner.gradient(y, V)
    return outer.gradient(gradient, V)


def forward_mode(f):
    with tf.autodiff.ForwardAccumulator(V, Y) as accumulator:
        return accumulator.jvp(f(X, tf.constant(V))[0])


def plain(x, v):
    return tf.sin(x @ v) * V, v * 2, tf.argmax(x)


@pytest.mark.parametrize("body", [plain, mapped])
@pytest.mark.parametrize(
    "use", [first_order, lambda f: first_order(f, True), one_output, second_order, forward_mode]
)
def test_gradients(body, use):
    f = hoist.function(body)
    expected = tf.nest.map_structure(tf.convert_to_tensor, use(body))
    for _ in range(3):
        assert_same(tf.nest.map_structure(tf.convert_to_tensor, use(f)), expected)


TINY = [
    lambda x: tf.matmul(x, V, transpose_b=True),
    lambda x: (x, x, tf.constant(2.0)),
    lambda x: (tf.sin(x),) * 2,
    lambda x: tf.split(x, 3, 1)[::2],
    lambda x: tf.stack(tf.unstack(x)[::-1]),
    lambda x: tf.reduce_sum(tf.abs(x), 0),
    lambda x: tf.nn.leaky_relu(x, 0.5)[1:, None],
    lambda x: tf.squeeze(x[None], [0]) * tf.stop_gradient(x),
]


@pytest.mark.parametrize("persistent", [False, True])
@pytest.mark.parametrize("body", TINY)
def test_tiny_functions(body, persistent):
    def use(f):
        with tf.GradientTape(persistent) as tape:
            tape.watch(X)
            ys = f(X)
            loss = sum(tf.reduce_sum(y) * i for i, y in enumerate(tf.nest.flatten(ys), 1))
        return f(Y), ys, tape.gradient(loss, [X, V])

    f = hoist.function(body)
    for _ in range(3):
        assert_same(use(f), use(tf.function(body)))


def test_a_custom_gradient():
    @tf.custom_gradient
    def odd(x):
        return x * V, lambda g, variables: (g, [g * 7])

    f = hoist.function(lambda x: odd(tf.map_fn(tf.sin, x)))
    for _ in range(2):
        with tf.GradientTape() as tape:
            y = f(X)
        assert_same(tape.gradient(y, V), tf.fill([3, 3], 7.0))


def test_errors_are_tensorflows():
    f = hoist.function(lambda x: tf.debugging.check_numerics(x, "not finite"))
    f(X)
    with pytest.raises(tf.errors.InvalidArgumentError, match="not finite"):
        f(X / 0)


def test_an_error_names_the_line_that_made_the_op():
    def pick(x, i):
        return tf.gather(x, i)

    f = hoist.function(pick)
    f(X, tf.constant(0))
    with pytest.raises(tf.errors.InvalidArgumentError, match="in pick"):
        f(X, tf.constant(7))


def test_a_call_that_fails_has_its_effect_once():
    calls = tf.Variable(0)

    @hoist.function
    def pick(x, i):
        return tf.gather(x, i + 0 * calls.assign_add(1))

    pick(X, tf.constant(0))
    with pytest.raises(tf.errors.InvalidArgumentError):
        pick(X, tf.constant(7))
    assert calls.numpy() == 2


def test_bytes_that_a_signature_converts_are_not_kept():
    f = hoist.function(tf.strings.length, input_signature=[tf.TensorSpec([], tf.string)])
    text = b"text" * len(X)
    references = sys.getrefcount(text)
    assert [f(text) for _ in range(3)] == [12] * 3
    assert sys.getrefcount(text) == references


def test_a_later_trace_takes_over_the_calls_that_it_suits_better():
    def use(wrap):
        f = wrap(lambda x: tf.constant(x.shape[0] or -1))
        f.get_concrete_function(tf.TensorSpec([None]))
        before = [f(Y[0]) for _ in range(3)]
        f.get_concrete_function(tf.TensorSpec([3]))
        return before, f(Y[0])

    assert_same(use(hoist.function), use(tf.function))


def test_contexts():
    f = hoist.function(lambda x: tf.map_fn(tf.sin, x) + float(tf.executing_eagerly()))
    for _ in range(2):
        assert_same(f(X), tf.sin(X))
        assert_same(tf.function(lambda x: f(x))(X), tf.sin(X))
        with tf.device("CPU:0"):
            assert_same(f(X), tf.sin(X))
        with tf.distribute.OneDeviceStrategy("CPU:0").scope():
            assert_same(f(X), tf.sin(X))
    tf.config.run_functions_eagerly(True)
    try:
        assert_same(f(X), tf.sin(X) + 1)
    finally:
        tf.config.run_functions_eagerly(False)


def test_a_cancelled_call_does_not_run():
    queue = tf.queue.FIFOQueue(4, tf.float32)
    queue.enqueue_many([[1.0, 2.0]])
    f = hoist.function(lambda: queue.dequeue())
    assert [f(), f()] == [1, 2]
    manager = cancellation.CancellationManager()
    manager.start_cancel()
    queue.enqueue(3.0)
    with cancellation.CancellationManagerContext(manager), pytest.raises(tf.errors.CancelledError):
        f()
    assert f() == 3


def test_jit_compile_and_no_results():
    counter = tf.Variable(0)
    compiled = hoist.function(lambda x: tf.map_fn(tf.sin, x), jit_compile=True)

    @hoist.function
    def count():
        counter.assign_add(1)

    for _ in range(2):
        assert_same(compiled(X), tf.sin(X))
        assert count() is None
    assert int(counter) == 2


def test_threads():
    f = hoist.function(lambda x: x + 1)
    results = {}

    def work(size):
        results[size] = [f(tf.zeros([size])).numpy().sum() for _ in range(50)]

    threads = [threading.Thread(target=work, args=[size]) for size in range(1, 5)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {size: [size] * 50 for size in range(1, 5)}


@pytest.mark.parametrize("is_nested", [False, True])
def test_a_persistent_tape_over_chunks_in_a_branch(is_nested):
    def spread(rows):
        return tf.map_fn(lambda x: tf.reduce_mean(tf.sin(x[:, None] - x[None]), 1), rows)

    inner = tf.function(spread)
    work = (lambda rows: inner(rows) + 1) if is_nested else spread
    x = tf.random.stateless_normal([1100, 64], [1, 2])
    gradients = []
    for decorate in (hoist.function, tf.function):
        function = decorate(work, input_signature=[tf.TensorSpec([None, 64])])
        with tf.GradientTape(persistent=True) as tape:
            tape.watch(x)
            y = function(x) ** 2
        gradients.append(tape.gradient(y, x))
    running.assert_same(*gradients)


def test_variables_train_through_chunks_and_packed_rows():
    table = tf.Variable(tf.random.stateless_normal([500, 64], [1, 2]))

    def pooled(arguments):
        words, n = arguments
        mean = tf.reduce_sum(tf.tanh(tf.gather(table, words[:n])), 0) / 50
        return tf.reduce_mean(tf.sin(mean[:, None] * table[0] + mean[None]), 1)

    words = tf.random.stateless_uniform([1100, 400], [1, 2], 0, 500, tf.int32)
    lengths = tf.constant([400] + [3] * 1099)
    gradients = []
    for decorate in (hoist.function, tf.function):
        function = decorate(lambda *xs: tf.map_fn(pooled, xs, fn_output_signature=tf.float32))
        with tf.GradientTape() as tape:
            y = function(words, lengths) ** 2
        gradients.append(tf.convert_to_tensor(tape.gradient(y, table)))
    running.assert_same(*gradients)
