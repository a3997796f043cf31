"""The passes after `vectorize` keep results and gradients, and make the graph that they promise."""

import numpy as np
import pytest
import tensorflow as tf

from tests.support import running, tool
from tests.support.differential import as_test, body
from tests.support.inputs import Batched, Uniform, bools, floats, ints, rows

W = floats(4, 5)[0]
SQUARE = floats(4, 4)[0] / 2


def dense(x):
    return tf.nn.softmax(tf.nn.relu(tf.nn.bias_add(x[None] @ SQUARE, SQUARE[0])) @ W)[0]


def gradient(x, y):
    return tf.matmul(x[None], y[None], transpose_a=True)


def iterate(x, w, steps):
    return tf.while_loop(
        lambda i, _: i < steps, lambda i, h: (i + 1, tf.tanh(h * tf.math.log(w))), (0, x)
    )[1]


def crop(image, corner):
    return tf.slice(image, [corner[0], corner[1], 0], [2, 2, 3])


A, B = floats(8), floats(9)
POSITIVE = np.abs(floats(4)) + 1
# Each has the ops that its rewrite must have, and must not have.
EXPECTED = [
    (body("upside_down", lambda x: x[::-1], floats(4, 5)), ["ReverseV2"], []),
    (
        body("own_colour", lambda x, c: c / x + x * [1, 2, 3], floats(16, 8, 3) + 9, floats(3)),
        ["Tile"],
        [],
    ),
    (body("own_lines", lambda x, c: x - c, floats(2, 128, 2), floats(2, 1, 2)), ["Tile"], []),
    (
        body(
            "colours",
            lambda x: (tf.reduce_mean(x, (0, 1)), tf.reduce_sum(x, 1, True)),
            floats(2, 128, 3),
        ),
        ["Reshape"],
        [],
    ),
    (body("dense", dense, floats(4)), ["MatMul"], ["Reshape", "ExpandDims"]),
    (body("l2_loss", lambda x, y: tf.nn.l2_loss(gradient(x, y)), A, B), [], ["BatchMatMulV2"]),
    (body("norm", lambda x, y: tf.norm(gradient(x, y)), A, B), [], ["BatchMatMulV2"]),
    (
        body(
            "einsum", lambda x, y: tf.math.reduce_euclidean_norm(tf.einsum("i,j->ij", x, y)), A, B
        ),
        [],
        ["Einsum"],
    ),
    (
        body(
            "scaled",
            lambda x, y: tf.reduce_sum(
                tf.square(tf.reshape(x[None] * y[:, None] * 3 / x[0], [-1]))
            ),
            A,
            B,
        ),
        ["Cast"],
        [],
    ),
    (
        body(
            "wide_range", lambda x, y: tf.norm(gradient(x * 1e25, y * 1e-25)), A, B, gradients=False
        ),
        [],
        ["BatchMatMulV2"],
    ),
    (
        body("one_axis", lambda x, y: tf.reduce_sum(tf.square(gradient(x, y)), 0), A, B),
        ["BatchMatMulV2"],
        [],
    ),
    (
        body("not_outer", lambda x, y: tf.norm(x @ y), floats(8, 2), floats(2, 9)),
        ["BatchMatMulV2"],
        [],
    ),
    (
        body("broadcast", lambda x, y: tf.broadcast_to(y, [3, 4]) * x, floats(3, 4), floats(4)),
        [],
        ["BroadcastTo"],
    ),
    (body("tile", lambda x, y: tf.tile(y, [1, 4]) - x, floats(3, 4), floats(3, 1)), [], ["Tile"]),
    (
        body("real_tile", lambda x, y: tf.tile(y, [1, 2]) - x, floats(3, 4), floats(3, 2)),
        ["Tile"],
        [],
    ),
    (
        body(
            "both_broadcast", lambda x, y: tf.tile(x, [4]) + tf.tile(y, [4]), floats(1), floats(1)
        ),
        ["Tile"],
        [],
    ),
    (body("flip", lambda x: tf.reverse(x, [1]), floats(2, 4, 3)), ["Reshape"], []),
    (body("select", tf.where, bools(2, 1), floats(2, 4), floats(2, 4)), ["Select"], ["SelectV2"]),
    (
        body("select_scalar", lambda c, x: tf.where(c, x, 0.0), bools(2, 1), floats(2, 4)),
        ["Select"],
        ["SelectV2"],
    ),
    (
        body(
            "crop",
            crop,
            floats(4, 4, 3),
            Batched(ints(0, 3, 2)),
            rejects=[(floats(4, 4, 3), ints(3, 4, 2))],
        ),
        ["GatherNd"],
        [],
    ),
    (body("dot", tf.matmul, floats(1, 4), floats(4, 1)), ["Sum"], ["BatchMatMulV2"]),
    (
        body("powers_of_two", lambda n: (n // 8, n % 4), ints(-99, 99, 20)),
        ["RightShift", "BitwiseAnd"],
        ["FloorDiv"],
    ),
    (
        body("other_divisors", lambda n: (n // 6, n % -4), ints(-99, 99, 20)),
        ["FloorDiv", "FloorMod"],
        [],
    ),
    (
        body("invariant", iterate, floats(4), Uniform(POSITIVE[0]), rows(2, 0, 3), needs="batch"),
        ["StatelessIf"],
        [],
    ),
    (body("invariant_of_no_trips", iterate, floats(4), POSITIVE * 0, Uniform(0)), [], []),
    (
        body("invariant_in_map_fn", iterate, floats(4), POSITIVE, Uniform(2), form="map_fn"),
        [],
        ["StatelessIf"],
    ),
]
test_results = as_test([case for case, _, _ in EXPECTED])


def rewrite(function, *arrays):
    original = running.graph_of(function, *arrays)
    rewritten, _ = tool.optimize(original)
    running.assert_agree(original, rewritten, *arrays)
    return rewritten


@pytest.mark.parametrize(
    ("case", "present", "absent"), EXPECTED, ids=[entry[0].name for entry in EXPECTED]
)
def test_ops(case, present, absent):
    shared = {i: x.value for i, x in enumerate(case.inputs) if isinstance(x, Uniform)}
    arrays = [getattr(x, "value", x) for x in case.inputs if not isinstance(x, Uniform)]

    def per_row(*own):
        rest = iter(own)
        return case.function(
            *(shared[i] if i in shared else next(rest) for i in range(len(case.inputs)))
        )

    rewritten = rewrite(lambda *xs: running.map_defun(per_row, list(xs)), *arrays)
    ops = {node.op for node in tool.nodes_in(rewritten)}
    assert ops >= set(present)
    assert not ops & set(absent)


@pytest.mark.parametrize("loop", running.FORMS.values())
@pytest.mark.parametrize("reduce", [tf.reduce_sum, tf.reduce_mean])
def test_a_sum_of_clipped_gradients_is_one_product(loop, reduce):
    def clipped(x, y):
        return [tf.clip_by_norm(gradient(x, y), 5.0), gradient(y, x)]

    rewritten = rewrite(lambda x, y: [reduce(g, 0) for g in loop(clipped, [x, y])], A, B)
    assert tool.count_ops(rewritten, "BatchMatMulV2") == 0
    assert tool.count_ops(rewritten, "MatMul") == 2


def test_a_loop_keeps_only_the_work_and_the_carries_that_it_needs():
    rewritten = rewrite(
        lambda *xs: running.map_defun(lambda x, w: iterate(x, w, 3), list(xs)), floats(4), POSITIVE
    )
    (loop,) = [node for node in tool.nodes_in(rewritten) if node.op == "StatelessWhile"]
    (step,) = [
        f for f in rewritten.library.function if f.signature.name == loop.attr["body"].func.name
    ]
    assert "Log" not in [node.op for node in step.node_def]
    # TensorFlow's two, the counter, h and log(w).
    assert len(loop.input) == 5


def test_equal_work_is_done_once():
    rewritten = rewrite(lambda x: running.map_defun(lambda row: tf.sin(row) + tf.sin(row), [x]), A)
    assert tool.count_ops(rewritten, "Sin") == 1


def test_large_rows_around_an_op_that_stays_are_left():
    def work(x):
        return tf.random.stateless_gamma([], [1, 2], tf.exp(x[0, 0])) * tf.exp(x)

    for size, outcome in [(8, "partly hoisted"), (1024, "would make it slower")]:
        original = running.graph_of(lambda x: running.map_defun(work, [x]), floats(size, size))
        assert outcome in tool.optimize(original)[1]
