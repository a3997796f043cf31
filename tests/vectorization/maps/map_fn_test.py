"""Recognizing a While as a map, and what stays of one."""

import numpy as np
import pytest
import tensorflow as tf

from tests.support import running, tool
from tests.support.differential import as_test, body
from tests.support.inputs import Batched, floats, ints, rows

X = floats(2)


def rewrite(function, *arrays, flags=(), **options):
    original = running.graph_of(function, *arrays, **options)
    rewritten, summary = tool.optimize(original, *flags)
    running.assert_agree(original, rewritten, *arrays)
    assert tool.optimize(rewritten, *flags)[0] == rewritten
    return original, rewritten, summary


def words(x):
    """Has no converter."""
    return tf.cast(tf.strings.length(tf.io.serialize_tensor(x)), tf.float32)


def filled(x, count, size, start=0, **options):
    def step(i, items):
        return i + 1, items.write(i, tf.sin(x[i]))

    items = tf.TensorArray(tf.float32, size, element_shape=x.shape[1:], **options)
    return tf.while_loop(lambda i, _: i < count(), step, (start, items))


@tf.function
def autograph_loop(x):
    items = tf.TensorArray(tf.float32, tf.shape(x)[0], element_shape=[2])
    for i in tf.range(tf.shape(x)[0]):
        items = items.write(i, x[i] * tf.cast(i, tf.float32))
    return items.stack()


@tf.custom_gradient
def clipped_root(x):
    return tf.sqrt(x), lambda upstream: tf.clip_by_norm(upstream, 0.1)


MAPS = {
    "map_fn": lambda x: tf.map_fn(tf.sin, x),
    "nested": lambda x: tf.map_fn(lambda row: tf.map_fn(lambda v: v * row, row), x),
    "ignores_its_row": lambda x: tf.map_fn(lambda _: 1.0, x),
    "autograph": autograph_loop,
    "limit_in_the_condition": lambda x: filled(x, lambda: tf.shape(x)[0], tf.shape(x)[0])[
        1
    ].stack(),
    "counter_used_afterwards": lambda x: [
        (done := filled(x, lambda: tf.shape(x)[0], 3))[0],
        done[1].stack(),
    ],
    "longer_list": lambda x: filled(x, lambda: tf.shape(x)[0] - 1, 5)[1].stack(),
    "growing_list": lambda x: filled(x, lambda: tf.shape(x)[0], 1, dynamic_size=True)[1].stack(),
    "vectorized_map_fallback": lambda x: tf.vectorized_map(
        lambda v: tf.bitcast(v, tf.int32), x, warn=False
    ),
}


@pytest.mark.parametrize("in_function", [True, False])
@pytest.mark.parametrize("name", MAPS)
def test_maps_leave_no_loop(name, in_function):
    original, rewritten, _ = rewrite(MAPS[name], X, in_function=in_function, flags=["--strict"])
    assert tool.count_loops(original) > 0
    assert tool.count_loops(rewritten) == tool.count_ops(rewritten, "TensorListFromTensor") == 0
    running.assert_agree(original, rewritten, X[:1])
    if name != "vectorized_map_fallback":
        running.assert_agree(original, rewritten, X[:0])


NOT_MAPS = {
    "carries state": lambda x: tf.scan(tf.add, x),
    "is needed as it is": lambda x: filled(x, lambda: 2, 1, dynamic_size=True)[1].size(),
    "carries state from": lambda x: filled(x, lambda: 3, 3, start=1)[1].stack(),
    "nothing in it can be hoisted": lambda x: tf.map_fn(
        lambda v: tf.raw_ops.EncodePng(image=v), tf.cast(x[:, :, None, None], tf.uint8), tf.string
    ),
}


@pytest.mark.parametrize("reason", NOT_MAPS)
def test_other_loops_stay_as_they_are(reason):
    original, rewritten, summary = rewrite(NOT_MAPS[reason], X)
    assert reason in summary
    assert rewritten.library == original.library


def test_further_rows_are_ignored_and_too_few_fail():
    original, rewritten, _ = rewrite(
        lambda x, y: tf.map_fn(lambda v: v[0] + v[1], (x, y), tf.float32), X, X
    )
    running.assert_agree(original, rewritten, X[:2], X)
    running.assert_agree(original, rewritten, X[:1], X)
    with pytest.raises(tf.errors.OpError):
        running.evaluate(rewritten, X, X[:1])


@pytest.mark.parametrize(("fetch", "loops"), [("map/while/Identity_2", 0), ("map/while", 1)])
def test_a_fetched_counter_is_given(fetch, loops):
    original = running.graph_of(MAPS["map_fn"], X, in_function=False)
    rewritten, _ = tool.optimize(original, f"--fetch=output_0,{fetch}")
    assert tool.count_loops(rewritten) == loops
    with running.session(running.load(rewritten)) as session:
        assert session.run(f"{fetch}:0", {"input_0:0": X}) == len(X)


@pytest.mark.parametrize(
    ("flags", "op"), [([], "StatelessWhile"), (["--leftover=map_defun"], "MapDefun")]
)
def test_kind_of_leftover(flags, op):
    _, rewritten, summary = rewrite(
        lambda x: tf.map_fn(lambda v: tf.sin(v) * words(v * 2), x), X, flags=flags
    )
    assert "partly hoisted" in summary
    assert tool.count_loops(rewritten) == tool.count_ops(rewritten, op) == 1


def test_a_compiled_function_is_batched():
    _, rewritten, _ = rewrite(tf.function(MAPS["map_fn"], jit_compile=True), X)
    assert not tool.count_loops(rewritten)


CASES = [
    body("dense", lambda x, w: tf.tanh(x[None] @ w)[0], floats(3), floats(3, 2)),
    body(
        "leftover",
        lambda x, w: tf.exp(tf.abs(tf.signal.fft(tf.complex(x[: tf.argmax(x) + 1], 0.0)))[0] * w),
        Batched(floats(3)),
        floats(2),
        stays="item by item",
    ),
    body(
        "custom_gradient",
        lambda x: tf.sin(clipped_root(x * x)),
        Batched(rows([0.0, 1], [2.0, 3], [4.0, 0])),
        stays="custom gradient",
    ),
    body(
        "branch",
        lambda x, i: tf.cond(i > 0, lambda: x[3 // i], lambda: x[0]),
        floats(4),
        ints(0, 3),
        needs="batch",
    ),
    body("strings", lambda s: tf.strings.upper(s), rows("a", "b", "c")),
    body(
        "check",
        lambda x: tf.debugging.check_numerics(x, ""),
        floats(2),
        rejects=[[floats(2) * np.nan]],
    ),
]
test_case = as_test(CASES, form="map_fn")


def test_a_tensor_that_is_both_mapped_and_captured_has_its_gradient():
    values = np.arange(6, dtype=np.float32).reshape(3, 2)
    original = running.graph_of(lambda x: tf.map_fn(lambda row: tf.sin(row) * x[0], x), values)
    gradients = []
    for graph_def in (original, tool.optimize(original)[0]):
        with running.load(graph_def).as_default() as graph, running.session(graph) as session:
            x, y = map(graph.get_tensor_by_name, ["input_0:0", "output_0:0"])
            gradients.append(session.run(tf.gradients(y * y, x)[0], {x: values}))
    running.assert_same(*gradients)
