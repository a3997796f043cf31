"""The loops and TensorArrays of TensorFlow 1."""

import pytest
import tensorflow as tf

from tests.support import running, tool
from tests.support.scheduling import numbers

X = numbers(4, 3)
v1 = tf.compat.v1


@pytest.fixture(autouse=True)
def old_control_flow():
    v1.disable_control_flow_v2()
    yield
    v1.enable_control_flow_v2()


def rewrite(function):
    original = running.graph_of(function, X, in_function=False)
    assert tool.count_ops(original, "TensorArrayV3")
    rewritten, summary = tool.optimize(original)
    assert tool.optimize(rewritten)[0] == rewritten
    for x in (X, X[:1]):
        running.assert_agree(original, rewritten, x)
    return original, rewritten, summary


def switched(x):
    return tf.raw_ops.Switch(data=x, pred=tf.size(x) > 0)[1]


def merged(x):
    """Two Switch nodes that have different predicates."""
    other = tf.raw_ops.Switch(data=-x, pred=tf.size(x) == 0)[1]
    return tf.raw_ops.Merge(inputs=[switched(x), other])[0]


def checked(row):
    with tf.control_dependencies([tf.debugging.assert_less(row, 99.0)]):
        return row * 2


def of_unknown_shape(x):
    return v1.placeholder_with_default(x, None)


def concatenated(x):
    rows = tf.shape(x)[0]
    items = tf.TensorArray(tf.float32, rows, infer_shape=False, element_shape=[None])
    return tf.while_loop(
        lambda i, _: i < rows, lambda i, s: (i + 1, s.write(i, x[i][x[i] > 0])), (0, items)
    )[1].concat()


MAPS = {
    "concatenated": concatenated,
    "after_a_lone_switch": lambda x: tf.map_fn(tf.sin, switched(x)),
    "after_a_merge": lambda x: tf.map_fn(tf.sin, merged(x)),
    "in_a_branch": lambda x: tf.cond(x[0, 0] < 99, lambda: tf.map_fn(tf.sin, x), lambda: x),
    "with_an_assert": lambda x: tf.map_fn(checked, x),
    "of_unknown_shape": lambda x: tf.map_fn(tf.sin, of_unknown_shape(x)),
    "plain": lambda x: tf.map_fn(lambda row: row / tf.norm(row), x),
    "branch": lambda x: tf.map_fn(lambda r: tf.cond(r[0] > 0, lambda: r * 2, lambda: -r), x),
    "two_inputs": lambda x: tf.map_fn(
        lambda r: (r[0] * r[1], tf.argmax(r[0])), (x, tf.tile(x, [1, 1])), (tf.float32, tf.int64)
    ),
    "nested": lambda x: tf.map_fn(lambda row: tf.map_fn(lambda v: v * row, row), x),
    "nested_over_a_known_axis": lambda x: tf.map_fn(
        lambda table: tf.map_fn(tf.cumsum, table), x[:, :, None] * X[0]
    ),
    "fold_from_the_last": lambda x: tf.foldr(lambda best, row: tf.maximum(best, tf.abs(row)), x),
    "one_after_another": lambda x: tf.map_fn(tf.sin, tf.map_fn(tf.cos, x)),
    "no_back_prop": lambda x: v1.map_fn(tf.sin, x, back_prop=False),
    "beside_a_branch": lambda x: tf.map_fn(tf.sin, tf.cond(x[0, 0] > 0, lambda: x, lambda: -x)),
    "fold": lambda x: tf.foldl(lambda total, row: total + tf.sin(row), x, tf.zeros([3])),
}


@pytest.mark.parametrize("name", MAPS)
def test_no_loop_remains(name):
    _, rewritten, summary = rewrite(MAPS[name])
    assert (
        tool.count_loops(rewritten)
        == tool.count_ops(rewritten, "TensorArrayV3", "TensorListGather")
        == 0
    ), summary


def test_an_assert_still_fails():
    _, rewritten, _ = rewrite(MAPS["with_an_assert"])
    with pytest.raises(tf.errors.InvalidArgumentError):
        running.evaluate(rewritten, X + 100)


def test_a_map_in_another_loop():
    def step(i, y):
        return i + 1, tf.map_fn(lambda row: row / tf.norm(row) + 1, y)

    _, rewritten, _ = rewrite(lambda x: tf.while_loop(lambda i, _: i < 3, step, (0, x))[1])
    assert tool.count_loops(rewritten) == 1


def test_an_inner_loop_that_stays_is_reported():
    def step(i, y):
        y = tf.while_loop(lambda h: h[0, 0] < 2, lambda h: [tf.exp(h)], [y], name="inner")[0]
        return i + 1, tf.map_fn(tf.cos, y)

    _, _, summary = rewrite(lambda x: tf.while_loop(lambda i, _: i < 3, step, (0, x))[1])
    assert "'while/inner' in function" in summary


def test_a_recurrence_keeps_its_arrays():
    original, rewritten, _ = rewrite(lambda x: tf.scan(lambda h, row: tf.sin(h + row), x))
    assert rewritten == original


def test_a_recurrence_beside_a_map():
    _, rewritten, _ = rewrite(lambda x: tf.scan(lambda h, r: h * r, tf.map_fn(tf.sin, x)))
    assert tool.count_loops(rewritten) == 1
    assert tool.count_ops(rewritten, "TensorArrayV3") == 2


def test_a_loop_with_a_gradient_stays():
    original, rewritten, summary = rewrite(lambda x: tf.gradients(tf.map_fn(tf.sin, x), x))
    assert "TensorArray of TensorFlow 1" in summary
    assert rewritten == original
