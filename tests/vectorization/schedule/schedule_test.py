"""Which way the graph takes for which batch, and that each gives the loop's results."""

import json

import numpy as np
import pytest
import tensorflow as tf

from tests.support import running, scheduling, tool
from tests.support.scheduling import numbers

MEGABYTE = 1 << 20
SMALL_BUDGET = [f"--memory_budget={MEGABYTE}"]


def spread(x):
    """It has a large intermediate, between small work."""
    x = tf.cos(x)
    return tf.exp(tf.reduce_mean(tf.sin(x[:, None] - x[None]), 1))


def rows_of(op, work, *arrays):
    return [shape[0] for shape in work.shapes_by_op(*arrays)[op]]


@pytest.mark.parametrize("shapes", ["static", "batch", "rank"])
@pytest.mark.parametrize("loop", running.FORMS.values())
def test_only_the_large_part_runs_in_chunks_within_the_budget(loop, shapes):
    x = numbers(203, 30)
    work = scheduling.Map(spread, x, flags=SMALL_BUDGET, shapes=shapes, loop=loop)
    chunks = rows_of("Sin", work, x)
    assert sum(chunks) == len(x)
    # Four chunks may be under way, and each holds two matrices.
    assert 8 < max(chunks) <= MEGABYTE / (4 * 2 * 30 * 30 * 4)
    if shapes != "rank":
        assert rows_of("Cos", work, x) == rows_of("Exp", work, x) == [len(x)]
    work.assert_agrees(x, gradients=loop is running.map_fn)


def test_a_small_batch_runs_whole():
    x = numbers(20, 40)
    work = scheduling.Map(spread, x, flags=SMALL_BUDGET)
    assert rows_of("Sin", work, x) == [20]
    for rows in (0, 1):
        work.assert_agrees(x[:rows], gradients=False)
    known = scheduling.Map(spread, x, flags=SMALL_BUDGET, shapes="static")
    assert tool.count_loops(known.rewritten) == 0


def test_chunks_are_the_default():
    x = numbers(2000, 64)
    work = scheduling.Map(spread, x)
    assert work.most_elements(x) * 4 <= 8 * MEGABYTE
    assert "runs in chunks of" in work.summary


def test_sizes_that_are_not_known_decide_at_run_time():
    work = scheduling.Map(spread, numbers(1, 1), flags=SMALL_BUDGET, shapes="rank")
    assert rows_of("Sin", work, numbers(50, 8)) == [50]
    assert 1 < len(rows_of("Sin", work, numbers(500, 24))) < 50
    assert work.most_elements(numbers(3, 400)) == 400 * 400


@pytest.mark.parametrize(
    ("flag", "chunks"), [("--max_batch=150", [150, 53]), ("--memory_budget=0", [203])]
)
def test_the_budget_can_be_overridden(flag, chunks):
    x = numbers(203, 40)
    assert rows_of("Sin", scheduling.Map(spread, x, flags=[*SMALL_BUDGET, flag]), x) == chunks


@pytest.mark.parametrize("rows", [200, 203, 211])
def test_chunks_under_xla(rows):
    x = numbers(rows, 40)
    scheduling.Map(spread, x, flags=SMALL_BUDGET).assert_agrees_in_xla(x)


def test_checks_and_draws_inside_chunks():
    def body(x):
        noisy = x[:, None] * x[None] + tf.random.uniform([40, 40])
        return tf.reduce_mean(tf.debugging.check_numerics(noisy, "odd"))

    x = np.zeros((203, 40), np.float32)
    work = scheduling.Map(body, x, flags=SMALL_BUDGET)
    assert len(rows_of("RandomUniform", work, x)) > 1
    assert len(np.unique(work.run(x)[0])) > 195
    x[-1] = np.nan
    with pytest.raises(tf.errors.InvalidArgumentError, match="odd"):
        work.run(x)


def test_a_heavy_branch_has_chunks_of_its_own():
    def body(x):
        return tf.cond(x[0] > 0, lambda: spread(x), lambda: -x)

    x = numbers(203, 40)
    work = scheduling.Map(body, x, flags=SMALL_BUDGET)
    chunks = rows_of("Sin", work, x)
    assert (len(chunks) > 1, sum(chunks)) == (True, np.sum(x[:, 0] > 0))
    work.assert_agrees(x)


def test_outer_products_that_are_never_built_need_no_chunks():
    def norm(x, y):
        return tf.reduce_sum(tf.square(x[:, None] @ y[None]))

    x = numbers(200, 512)
    squares = scheduling.Map(norm, x, x).shapes_by_op(x, x)["Square"]
    assert [(shape[0], np.prod(shape)) for shape in squares] == [(200, x.size)] * 2


def test_large_rows_keep_their_loop_and_the_report_says_so():
    x = numbers(2, 512, 512)
    work = scheduling.Map(lambda x: tf.reduce_sum(tf.math.lgamma(tf.exp(x)), 0), x)
    assert "a row stays in the cache" in work.summary
    assert work.rewritten == tool.optimize(work.original, "--passes=dead_nodes")[0]
    assert tool.count_loops(tool.optimize(work.original, "--memory_budget=0")[0]) == 0


LONG = 20_000


@pytest.mark.parametrize(
    ("lengths", "way"),
    [([20] * 200, "padded"), ([2] * 199 + [LONG], "packed"), ([LONG] * 200, "loop")],
)
def test_the_lengths_choose_the_way(lengths, way):
    table, n = numbers(LONG), np.int32(lengths)
    work = scheduling.Map(
        lambda n, table: tf.reduce_mean(tf.tanh(table[:n] + 1)), n, table, shared=1, shapes="static"
    )
    expected = {"padded": [200 * 20], "packed": [n.sum()], "loop": [LONG] * 200}
    assert list(map(np.prod, work.shapes_by_op(n, table)["Tanh"])) == expected[way]
    work.assert_agrees(n, table)
    work.assert_agrees_in_xla(n, table)


def test_a_short_prefix_does_not_do_the_work_of_the_whole_row():
    x, n = numbers(50, 5000), np.arange(50, dtype=np.int32) % 9
    work = scheduling.Map(lambda x, n: tf.reduce_sum(tf.math.lgamma(tf.exp(x))[:n]), x, n)
    assert max(map(np.prod, work.shapes_by_op(x, n)["Lgamma"])) <= 50 * 8
    work.assert_agrees(x, n)


def test_short_axes_are_only_padded():
    work = scheduling.Map(lambda x, n: tf.reduce_sum(x[:n]), numbers(3, 32), np.int32([1, 2, 3]))
    assert tool.count_loops(work.rewritten) == 0


def test_items_that_the_loop_has_to_make_are_not_padded_too():
    def body(n, table):
        items = table[:n]
        return tf.reduce_sum(tf.sort(items)[:2]) + tf.reduce_mean(items)

    n, table = np.int32([2] * 99 + [5000]), numbers(5000)
    work = scheduling.Map(body, n, table, shared=1, shapes="static")
    assert work.most_elements(n, table) <= table.size
    work.assert_agrees(n, table)


IMAGE = numbers(60, 70, 3)
WINDOWS = {
    "mean": lambda y, x, image: tf.reduce_mean(image[y : y + 4, x : x + 5], (0, 1)),
    "centred": lambda y, x, image: tf.reduce_max(image[y - 1 : y + 2, 1 + x : x + 3, 0]),
    "grid": lambda y, x, image: tf.reduce_sum(image[y * 2 : (y + 1) * 2, None, x : x + 2, ::2]),
    "sorted": lambda y, x, image: tf.reduce_sum(tf.sort(image[:, 0, 0][y : y + 5])[1:3]),
}


@pytest.mark.parametrize("name", WINDOWS)
def test_windows_are_batched_and_may_be_cut_short(name):
    y, x = np.arange(1, 29, dtype=np.int32), np.arange(28, dtype=np.int32) * 2

    def body(y, x, image):
        return WINDOWS[name](y, x, tf.ensure_shape(image, IMAGE.shape))

    work = scheduling.Map(body, y, x, IMAGE, shared=1)
    assert "fully hoisted" in work.summary
    assert "TensorListSetItem" not in work.shapes_by_op(y, x, IMAGE)
    assert work.most_elements(y, x, IMAGE) <= IMAGE.size
    work.assert_agrees(y, x, IMAGE)
    work.assert_agrees(y[:0], x[:0], IMAGE, gradients=False)
    for outside in (-9, -1, 59):
        y[3] = outside
        assert work.most_elements(y, x, IMAGE) <= IMAGE.size
        work.assert_agrees(y, x, IMAGE, gradients=outside != -1)


def test_a_window_of_a_shared_signal_does_not_copy_it():
    signal, starts = numbers(5000), np.int32([0, 4990, -30, 4999, 77])
    work = scheduling.Map(lambda i, s: tf.reduce_sum(s[i : i + 16]), starts, signal, shared=1)
    assert work.most_elements(starts, signal) <= signal.size
    work.assert_agrees(starts, signal)


@pytest.mark.parametrize("width", [32, 2048])
def test_finished_rows_stop_working(width):
    def body(x, n):
        count, y = tf.while_loop(lambda i, _: i < n, lambda i, y: (i + 1, tf.sin(y) + 0.1), (0, x))
        return y, count

    x, n = numbers(400, width), np.arange(400, dtype=np.int32) % 3
    n[5] = 300
    work = scheduling.Map(body, x, n)
    assert sum(rows_of("Sin", work, x, n)) < 400 * 300 / 8
    work.assert_agrees(x, n)
    work.assert_agrees_in_xla(x, n)


def test_rows_that_are_dropped_keep_their_lists():
    def body(x, n):
        def step(i, y, trail):
            return i + 1, tf.sin(y), trail.write(i, y[0])

        trail = tf.TensorArray(tf.float32, 300, element_shape=[]).unstack(tf.zeros([300]))
        return tf.while_loop(lambda i, *_: i < n, step, (0, x, trail))[2].stack()

    x, n = numbers(200, 256), np.arange(200, dtype=np.int32) % 5
    n[[5, 9]] = 300, 40
    work = scheduling.Map(body, x, n)
    assert sum(rows_of("Sin", work, x, n)) < 200 * 300 / 8
    work.assert_agrees(x, n)


def test_the_report_has_estimates(tmp_path):
    def estimate(*flags):
        graph = running.graph_of(lambda x: tf.map_fn(spread, x), numbers(4096, 64), shapes="static")
        tool.optimize(graph, f"--report={tmp_path}/report.json", *flags)
        return json.loads((tmp_path / "report.json").read_text())["loops"][0]["estimate"]

    whole, chunked = estimate("--memory_budget=0"), estimate(*SMALL_BUDGET)
    assert (whole["rows"], whole["bytes_before"]) == (4096, pytest.approx(2 * 64 * 64 * 4, 0.05))
    assert whole["bytes_after"] == pytest.approx(4096 * whole["bytes_before"], 0.05)
    assert chunked["bytes_after"] < whole["bytes_after"] / 20
    assert 0 < chunked["seconds_after"] < chunked["seconds_before"] == whole["seconds_before"]


def test_a_negative_budget_is_an_error():
    graph = running.graph_of(tf.sin, numbers(1)).SerializeToString()
    done = tool.run(*tool.STREAMS, "--memory_budget=-1", stdin=graph)
    assert (done.returncode, b"memory_budget cannot be negative" in done.stderr) == (1, True)


def test_an_op_with_a_seed_is_not_copied():
    def body(x):
        return tf.reduce_mean(x[:, None] * x[None] + tf.random.uniform([40, 40], seed=1))

    work = scheduling.Map(body, numbers(3, 40), flags=[*SMALL_BUDGET, "--batch_seeded_random"])
    assert tool.count_ops(work.rewritten, "RandomUniform") == 1


@pytest.mark.parametrize(
    "first_items",
    [lambda row, count: tf.gather(row, tf.range(count)), lambda row, count: row[:count]],
    ids=["gathered", "sliced"],
)
def test_packed_items_may_turn_out_to_have_no_elements(first_items):
    def body(row, count):
        weights = tf.ones([tf.shape(row)[1], 256])
        return tf.reduce_sum(tf.exp(first_items(row, count) @ weights))

    arrays = np.zeros((300, 2000, 0), np.float32), np.int32([2000, *[1] * 299])
    work = scheduling.Map(body, *arrays, shapes="rank")
    assert "packed" in work.summary
    work.assert_agrees(*arrays, gradients=False)
