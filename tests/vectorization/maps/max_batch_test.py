"""--max_batch gives the same results from chunks."""

import numpy as np
import pytest
import tensorflow as tf

from tests.support import running, tool

X = np.random.default_rng(0).standard_normal((7, 3)).astype(np.float32)
BODIES = {
    "dense": lambda x: (tf.tanh(x[None] @ X.T)[0], tf.argmax(x), tf.constant("same")),
    "branch": lambda x: tf.cond(x[0] > 0, lambda: tf.math.log(x[0]) * x, lambda: -x),
    "own_size": lambda x: tf.reduce_sum(tf.boolean_mask(x, x > 0)),
    "leftover": lambda x: tf.reduce_sum(tf.random.stateless_gamma([2], [1, 2], tf.exp(x[0]))) * 2,
}


def rewrite(function, limit, shapes="batch"):
    original = running.graph_of(function, X, shapes=shapes)
    return original, tool.optimize(original, f"--max_batch={limit}")[0]


@pytest.mark.parametrize("loop", running.FORMS.values())
@pytest.mark.parametrize("name", BODIES)
def test_every_batch_size_gives_the_same(loop, name):
    original, rewritten = rewrite(lambda x: loop(BODIES[name], [x]), 3)
    assert tool.optimize(rewritten, "--max_batch=3")[0] == rewritten
    for rows in (0, 1, 3, 4, 6, 7):
        running.assert_agree(original, rewritten, X[:rows])


@pytest.mark.parametrize(("limit", "loops"), [(6, 1), (7, 0)])
def test_a_known_batch_is_split_only_if_it_is_too_large(limit, loops):
    original, rewritten = rewrite(lambda x: tf.map_fn(BODIES["branch"], x), limit, "static")
    running.assert_agree(original, rewritten, X)
    assert tool.count_loops(rewritten) == loops
    assert running.load(rewritten).get_tensor_by_name("output_0:0").shape == X.shape


def test_no_op_sees_more_rows():
    _, rewritten = rewrite(lambda x: tf.map_fn(tf.sin, x), 3)
    trace = tf.compat.v1.RunMetadata()
    with running.session(running.load(rewritten), grappler=False) as session:
        options = tf.compat.v1.RunOptions(trace_level="FULL_TRACE")
        session.run("output_0:0", {"input_0:0": X}, options, trace)
    runs = [run for device in trace.step_stats.dev_stats for run in device.node_stats]
    sizes = [
        run.output[0].tensor_description.shape.dim[0].size
        for run in runs
        if "= Sin(" in run.timeline_label
    ]
    assert sizes == [3, 3, 1]


def test_the_chunks_of_a_map_without_results_are_not_taken_for_a_map():
    def check(row):
        tf.debugging.Assert(row[0] < 9, [row])
        return row

    @tf.function
    def only_check(x):
        tf.map_fn(check, x)
        return x

    original, rewritten = rewrite(only_check, 3)
    assert tool.optimize(rewritten, "--max_batch=3")[0] == rewritten
    assert tool.count_ops(rewritten, "TensorListGetItem", "TensorListSetItem") == 0
    running.assert_agree(original, rewritten, X)
    with (
        running.session(running.load(rewritten)) as session,
        pytest.raises(tf.errors.InvalidArgumentError, match="assertion failed"),
    ):
        session.run("output_0:0", {"input_0:0": np.concatenate([X, X + 20])})


def test_gradients_are_kept():
    gradients = []
    for graph_def in rewrite(lambda x: tf.map_fn(lambda row: tf.sin(row) * x[0], x), 2):
        with running.load(graph_def).as_default() as graph, running.session(graph) as session:
            x, y = map(graph.get_tensor_by_name, ["input_0:0", "output_0:0"])
            gradients.append(session.run(tf.gradients(y * y, x)[0], {x: X}))
    running.assert_same(*gradients)


def test_a_negative_limit_is_an_error():
    graph = running.graph_of(tf.sin, X).SerializeToString()
    done = tool.run("--input=-", "--output=-", "--binary_streams", "--max_batch=-1", stdin=graph)
    assert (done.returncode, b"negative" in done.stderr) == (1, True)
