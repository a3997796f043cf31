"""Work on row i alone leaves a loop that carries state."""

import json

import keras
import numpy as np
import pytest
import tensorflow as tf

from tests.support import running, scheduling, tool
from tests.support.scheduling import numbers

X = numbers(6, 128)
W = numbers(128, 96) / 16
U = numbers(96, 96) / 16
START = np.zeros((1, 96), np.float32)


def project(row):
    return tf.matmul(row[None], W, name="projection")


def step(state, row):
    return tf.tanh(project(row) + state @ U)


def counted(first, goes_on, stride):
    def function(x):
        rows = tf.shape(x)[0]
        return tf.while_loop(
            lambda i, _: goes_on(i, rows),
            lambda i, state: (i + stride, step(state, x[i])),
            (first(rows), START),
        )[1]

    return function


def python_loop(x):
    state = tf.constant(START)
    for row in x:
        state = step(state, row)
    return state


HOISTED = {
    "scan": lambda x: tf.scan(step, x, START),
    "backwards": lambda x: tf.scan(step, x, START, reverse=True),
    "fold": lambda x: tf.foldl(step, x, START),
    "with_its_gradient": lambda x: tf.gradients(tf.foldl(step, x, START), x),
    "python": tf.autograph.to_graph(python_loop),
    "from_the_second": counted(lambda _: 1, lambda i, rows: i < rows, 1),
    "down_to_zero": counted(lambda rows: rows - 1, lambda i, _: i >= 0, -1),
    "beside_a_branch": lambda x: tf.cond(
        x[0, 0] < 9, lambda: tf.foldl(step, x, START), lambda: START
    ),
}


def projections_in_loops(graph):
    bodies = {n.attr["body"].func.name for n in tool.nodes_in(graph) if "body" in n.attr}
    looped = [n for f in graph.library.function if f.signature.name in bodies for n in f.node_def]
    return sum(node.op == "MatMul" and node.name.endswith("projection") for node in looped)


def rewrite(function, *flags, **options):
    original = running.graph_of(function, X, **options)
    rewritten, summary = tool.optimize(original, *flags)
    assert tool.optimize(rewritten, *flags)[0] == rewritten
    for x in (X, X[:1]):
        running.assert_agree(original, rewritten, x)
    return original, rewritten, summary


@pytest.mark.parametrize("name", HOISTED)
def test_the_projection_is_hoisted(name):
    original, rewritten, summary = rewrite(HOISTED[name])
    assert (projections_in_loops(original), projections_in_loops(rewritten)) == (1, 0), summary


@pytest.mark.parametrize("name", ["python", "from_the_second", "down_to_zero"])
def test_without_iterations(name):
    running.assert_agree(*rewrite(HOISTED[name])[:2], X[:0])


@pytest.mark.parametrize("name", ["scan", "backwards", "python"])
def test_gradients(name):
    def gradient(graph_def):
        graph = running.load(running.renamed(graph_def))
        with graph.as_default(), running.session(graph) as session:
            x, y = (graph.get_tensor_by_name(f"{end}put_0:0") for end in ("in", "out"))
            return session.run(tf.convert_to_tensor(tf.gradients(tf.sin(y), x)[0]), {x: X})

    original, rewritten, _ = rewrite(HOISTED[name])
    assert np.abs(gradient(original)).max() > 0.01
    running.assert_same(gradient(rewritten), gradient(original))


def test_a_loop_of_tensorflow_1():
    tf.compat.v1.disable_control_flow_v2()
    try:
        original, rewritten, summary = rewrite(HOISTED["scan"], in_function=False)
    finally:
        tf.compat.v1.enable_control_flow_v2()
    assert tool.count_ops(original, "Enter")
    assert not tool.count_ops(rewritten, "Enter")
    assert "partly hoisted" in summary
    assert not projections_in_loops(rewritten)


def test_a_keras_layer():
    layer = keras.layers.LSTM(64)
    layer.build((1, None, 128))
    trace = tf.function(lambda x: layer(x[None])).get_concrete_function(tf.TensorSpec([None, 128]))
    summary = tool.optimize(trace.graph.as_graph_def(add_shapes=True))[1]
    assert "partly hoisted" in summary
    assert "MatMul" in summary


def test_the_report(tmp_path):
    rewrite(HOISTED["scan"])
    tool.optimize(running.graph_of(HOISTED["scan"], X), f"--report={tmp_path}/report.json")
    (loop,) = json.loads((tmp_path / "report.json").read_text())["loops"]
    assert (loop["outcome"], loop["sequential"]) == ("partly_hoisted", True)
    assert "MatMul" in [node["op"] for node in loop["hoisted"]]


def test_a_loop_after_chunks_can_be_differentiated():
    work = scheduling.Map(
        None,
        X,
        flags=["--max_batch=4"],
        shapes="static",
        loop=lambda _, inputs: [HOISTED["fold"](*inputs)],
    )
    assert "partly hoisted" in work.summary
    work.assert_agrees(X)


def until_it_settles(x):
    """Later rows are never read, and this one would fail for them."""
    return tf.while_loop(
        lambda i, state: (i < 100) & (tf.reduce_sum(tf.abs(state)) == 0),
        lambda i, state: (i + 1, step(state, x[i])),
        (0, START),
    )[1]


STAYS = {
    "may_end_early": until_it_settles,
    "too_little": lambda x: tf.scan(lambda state, row: state * 0.5 + tf.sin(row), x, X[0]),
    "many_vectors": lambda x: tf.foldl(
        lambda state, row: tf.tanh(tf.tile(row[None], [32, 1]) @ W + state),
        x,
        np.zeros((32, 96), np.float32),
    ),
}


@pytest.mark.parametrize("name", STAYS)
def test_the_loop_stays(name):
    original, rewritten, _ = rewrite(STAYS[name], "--passes=recurrences")
    assert rewritten == original


@pytest.mark.parametrize("target", ["tflite", "onnx"])
def test_an_exporter_gets_the_loop_that_it_knows(target):
    original, rewritten, _ = rewrite(HOISTED["scan"], f"--target={target}")
    assert rewritten == original


def test_so_does_xla_in_a_function_that_was_traced_without_it():
    traced = tf.function(HOISTED["scan"], autograph=False).get_concrete_function(X)
    compiled = tf.function(lambda x: traced(x), jit_compile=True, autograph=False)
    original = running.graph_of(lambda x: compiled(x), X, shapes="static")
    assert tool.optimize(original)[0] == original
