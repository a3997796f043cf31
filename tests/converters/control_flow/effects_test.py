import numpy as np
import pytest
import tensorflow as tf

from tests.support import running, tool
from tests.support.differential import as_test, body
from tests.support.inputs import floats, rows

TESTED_OPS = ["PrintV2", "ResourceGather", "ResourceGatherNd"]
X = floats(3)
FORMS = pytest.mark.parametrize("form", running.FORMS)


def asserted(x, limit):
    with tf.control_dependencies([tf.debugging.Assert(x < limit, [x, limit])]):
        return x + 1


def unused_check(x):
    tf.debugging.check_numerics(x, "")
    return x


CASES = [
    body(
        "assert",
        asserted,
        rows(1, 2, 3),
        rows(9, 8, 7),
        covers=("Assert",),
        rejects=[[rows(1, 8, 3), rows(9, 8, 7)]],
    ),
    body("unused_check", tf.function(unused_check), floats(2), rejects=[[floats(2) * np.inf]]),
    body("deep_copy", lambda x: tf.raw_ops.DeepCopy(x=x), floats(2), covers=("DeepCopy",)),
]
test_case = as_test(CASES)


def run_rewritten(form, make_body, x=X):
    """The results, the variable's last value and the summary, for a body that has a variable."""
    with tf.Graph().as_default() as graph:
        variable = tf.Variable(np.arange(6, dtype=np.float32).reshape(2, 3))
        rows_in = running.placeholder(x)
        loop = tf.function(lambda x: running.FORMS[form](make_body(variable), [x]))
        results = [tf.identity(y).name for y in loop(rows_in)]
        names = variable.initializer.name, tf.identity(variable.read_value()).name
    rewritten, summary = tool.optimize(graph.as_graph_def())
    with running.session(running.load(rewritten)) as session:
        session.run(names[0])
        return session.run(results, {rows_in.name: x}), session.run(names[1]), summary


@FORMS
def test_variables_are_read_once(form):
    def make_body(v):
        return lambda x: (v[0] * x, v.sparse_read(tf.argmax(x) % 2), v.gather_nd([1, tf.argmax(x)]))

    results, v, summary = run_rewritten(form, make_body)
    assert "fully hoisted" in summary
    best = X.argmax(1)
    for got, want in zip(results, [v[0] * X, v[best % 2], v[1, best]], strict=True):
        running.assert_same(got, want)


def test_writes_keep_their_count_and_order():
    def make_body(v):
        def step(x):
            v.assign(v * 0.5 + tf.sin(x))
            return tf.cos(v[0])

        return step

    (results,), last, summary = run_rewritten("map_fn", make_body)
    assert "partly hoisted" in summary
    v = np.arange(6, dtype=np.float32).reshape(2, 3)
    for x, got in zip(X, results, strict=True):
        v = v * 0.5 + np.sin(x)
        running.assert_same(got, np.cos(v[0]))
    running.assert_same(last, v)


@FORMS
def test_a_write_that_nothing_uses_still_runs(form):
    def make_body(v):
        def step(x):
            v.assign_add(tf.ones([2, 3]))
            return tf.sin(x)

        return step

    _, last, _ = run_rewritten(form, make_body, X[:1])
    assert last[0, 0] == 1


@FORMS
@pytest.mark.parametrize("count", [3, 0])
def test_prints_a_line_for_each_row(form, count, tmp_path):
    def make_body(_):
        def step(x):
            tf.print("row", x, output_stream=f"file://{tmp_path}/lines")
            return x

        return step

    *_, summary = run_rewritten(form, make_body, rows(7, 8, 9)[:count])
    assert "fully hoisted" in summary
    assert (tmp_path / "lines").read_text() == "".join(f"row {n}\n" for n in [7, 8, 9][:count])


@FORMS
@pytest.mark.parametrize("pool", [tf.nn.fractional_max_pool, tf.nn.fractional_avg_pool])
def test_a_fractional_pool_of_a_shared_image_draws_for_each_row(form, pool):
    image, zeros = floats(24, 24, 1)[:1], np.zeros(20, np.float32)

    def program(rows):
        return running.FORMS[form](lambda x: x + pool(image, [1, 1.5, 1.5, 1])[0], [rows])

    (pooled,) = running.evaluate(tool.optimize(running.graph_of(program, zeros))[0], zeros)
    assert len(np.unique(pooled, axis=0)) > 1


@FORMS
@pytest.mark.parametrize(
    "fresh",
    [
        lambda: tf.raw_ops.DeepCopy(x=tf.zeros([2, 3])),
        lambda: tf.raw_ops.Empty(shape=[2, 3], dtype=tf.float32, init=True),
    ],
    ids=["DeepCopy", "Empty"],
)
def test_each_row_overwrites_memory_of_its_own(form, fresh):
    def add_in_place(x):
        return tf.raw_ops.InplaceAdd(x=fresh(), i=[0], v=x[None] * 2)[0] + 1

    original = running.graph_of(lambda rows: running.FORMS[form](add_in_place, [rows]), X)
    running.assert_same(running.evaluate(tool.optimize(original)[0], X)[0], X * 2 + 1)
