"""Ops that only old graphs hold, as TensorFlow no longer builds them."""

import numpy as np
import pytest
import tensorflow as tf

from tests.support import running, tool
from tests.support.inputs import floats

TESTED_OPS = ["MatrixExponential", "SelfAdjointEig", "TopK"]

MATRICES = floats(3, 3, dtype=np.float64)
MATRICES += np.swapaxes(MATRICES, 1, 2)


def old_graph(function, stand_in, edit):
    """A loop of `function`, with `edit` applied to the nodes of the op `stand_in`."""
    with tf.Graph().as_default() as graph:
        outputs = running.map_defun(function, [running.placeholder(MATRICES, name="x")])
        names = [tf.identity(y).name for y in outputs]
    graph_def = graph.as_graph_def()
    graph_def.versions.producer = 6
    for node in tool.nodes_in(graph_def):
        if node.op == stand_in:
            edit(node)
    return graph_def, names


def run(graph_def, names):
    with running.session(running.load(graph_def), grappler=False) as session:
        return session.run(names, {"x:0": MATRICES})


def hoisted(graph_def):
    rewritten, summary = tool.optimize(graph_def)
    assert not tool.count_ops(rewritten, "MapDefun"), summary
    return rewritten


@pytest.mark.parametrize(("name", "added_rows"), [("MatrixExponential", 0), ("SelfAdjointEig", 1)])
def test_matrix_function(name, added_rows):
    def rename(node):
        node.op = name
        del node.input[1], node.attr["Tpaddings"]

    def function(x):
        return tf.pad(x, [[0, added_rows], [0, 0]])

    graph_def, names = old_graph(function, "Pad", rename)
    running.assert_same(run(hoisted(graph_def), names), run(graph_def, names))


def test_top_k():
    def make_k_an_attr(node):
        node.op = "TopK"
        node.attr["k"].i = 2
        del node.input[1], node.attr["Tk"], node.attr["index_type"]

    graph_def, names = old_graph(lambda x: tf.math.top_k(x, 2), "TopKV2", make_k_an_attr)
    values, indices = run(hoisted(graph_def), names)
    np.testing.assert_array_equal(indices, np.argsort(-MATRICES)[..., :2])
    np.testing.assert_array_equal(values, np.take_along_axis(MATRICES, indices, -1))
