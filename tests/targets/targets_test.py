"""Rewrites for XLA, TensorFlow Lite and ONNX run there, and those for a GPU have its kernels."""

import gc

import numpy as np
import pytest
import tensorflow as tf

from tests.support import running, tool
from tests.support.scheduling import numbers
from tests.targets import compare, subjects
from tests.targets.compare import Rewrite

EXPORTERS = ["xla", "tflite", "onnx"]
X = numbers(5, 6)
N = np.int32([3, 1, 5, 2, 4])
TABLE = numbers(4, 6)
WILD = np.where(np.arange(6) < N[:, None], X, [np.nan, np.inf] * 3).astype(np.float32)

# The exporters collect garbage again and again.
gc.freeze()


def mapped(body):
    return lambda *xs: running.map_fn(body, list(xs))


def rewrite(target, body, *arrays, **options):
    return Rewrite.of(target, mapped(body), *arrays, **options)


def walk(x, n):
    def step(i, y):
        return i + 1, y * tf.gather(TABLE, n - i - 1)

    return tf.while_loop(lambda i, _: (i < n) & (n < 5), step, (0, x))


def attention(x):
    heads = tf.reshape(x, [2, 3])
    return tf.einsum("...ab,bc->c...", tf.nn.softmax(tf.einsum("ad,bd->ab", heads, heads)), heads)


WITHOUT_LOOPS = {
    "guarded_lookup": (lambda x, n: tf.cond(n < 4, lambda: tf.gather(TABLE, n), lambda: x), X, N),
    "padding_that_is_not_finite": (
        lambda x, n: tf.reduce_sum(tf.nn.softmax(x[:n]) * x[:n]),
        WILD,
        N,
    ),
    "rotation": (lambda x, n: tf.concat([x[n:], x[:n]], 0), X, N),
    "window_of_a_long_row": (lambda x, n: tf.reduce_sum(x[n : n + 3]), numbers(5, 2000), N),
    "einsum": (attention, X),
    "large_integers": (lambda n: [(n - 9) // 4, n % 4, n < (1 << 25) + 3], N + (1 << 25)),
    "negative_integers": (lambda n: [n // 2, n % 3, 7 // (n - 9)], N - 3),
    "booleans": (lambda x, n: tf.pad(x > 0, [[1, 0]])[n], X, N),
}


@pytest.mark.parametrize("target", EXPORTERS)
@pytest.mark.parametrize("name", WITHOUT_LOOPS)
def test_no_loop_remains(target, name):
    body, *arrays = WITHOUT_LOOPS[name]
    tried = rewrite(target, body, *arrays)
    assert not tool.count_loops(tried.rewritten), tried.summary
    assert not tried.check(arrays, [x[:1] for x in arrays]).has_loop


WITH_LOOPS = {
    "own_trips": (walk, X, N),
    "scan": (lambda x: tf.scan(lambda state, y: tf.tanh(state + y), x, 0.0), X),
}


@pytest.mark.parametrize("target", EXPORTERS)
@pytest.mark.parametrize("name", WITH_LOOPS)
def test_the_loop_inside_runs_for_all_rows(target, name):
    body, *arrays = WITH_LOOPS[name]
    tried = rewrite(target, body, *arrays)
    assert "fully hoisted" in tried.summary
    tried.check(arrays, [x[:1] for x in arrays])


@pytest.mark.parametrize("target", EXPORTERS)
def test_chunks(target):
    tried = rewrite(target, tf.nn.softmax, X, flags=["--max_batch=3"])
    assert tool.count_loops(tried.rewritten) == 1
    tried.check([X], [X[:1]], [numbers(7, 6)], [numbers(6, 6)])


def test_onnx_knows_the_ranks_in_a_chunk():
    tried = rewrite("onnx", lambda x, n: tf.gather(x, n % 3), X, N, flags=["--max_batch=3"])
    tried.check([X, N], [X[:0], N[:0]])


def test_onnx_gets_no_branch_in_a_chunk():
    tried = rewrite("onnx", *WITHOUT_LOOPS["guarded_lookup"], flags=["--max_batch=3"])
    assert "the target onnx may not take a loop that has a branch in it" in tried.summary


@pytest.mark.parametrize("target", EXPORTERS)
def test_a_known_batch_keeps_to_the_budget(target):
    x = numbers(50, 64)
    tried = rewrite(
        target,
        lambda row: tf.reduce_max(tf.abs(row[:, None] - row), 1),
        x,
        shapes="static",
        flags=["--memory_budget=400000"],
    )
    assert "in chunks" in tried.summary
    tried.check([x])


def test_chunks_repeat_no_side_effect():
    total = tf.Variable(0.0)
    tried = rewrite("xla", lambda x: x * total.assign_add(1), X, flags=["--max_batch=3"])
    assert tried.rewritten == tried.original


@pytest.mark.parametrize("target", ["tflite", "onnx"])
def test_a_sum_over_no_rows(target):
    def total(x):
        return tf.while_loop(
            lambda i, _: i < tf.shape(x)[0], lambda i, s: (i + 1, s + tf.exp(x[i])), (0, X[0])
        )[1]

    assert not Rewrite.of(target, total, X).check([X], [X[:0]]).has_loop


@pytest.mark.parametrize("target", EXPORTERS)
def test_a_fold_from_its_first_row(target):
    tried = Rewrite.of(target, lambda x: tf.foldl(tf.multiply, x), X)
    assert not tried.check([X], [X[:1]]).has_loop


def test_the_frames_of_clips_leave_no_loop():
    def frame(x):
        image = tf.image.per_image_standardization(x)[None]
        return tf.reduce_mean(tf.nn.conv2d(image, numbers(3, 3, 3, 4), 1, "SAME"), [0, 1, 2])

    clips = numbers(2, 6, 8, 8, 3)
    assert not rewrite("tflite", lambda x: tf.map_fn(frame, x), clips).check([clips]).has_loop


def test_onnx_takes_an_empty_batch():
    rewrite("onnx", lambda x: tf.reshape(x, [2, 3]) @ TABLE[:3], X).check([X], [X[:0]])


def test_tensorflow_lite_still_sees_a_gelu():
    exported = rewrite("tflite", tf.nn.gelu, X).check([X])
    assert "GELU" in exported.ops
    assert not exported.has_loop


@pytest.mark.parametrize("target", EXPORTERS)
def test_the_reason_names_the_target(target):
    def body(x, n):
        return tf.reduce_sum(tf.cumsum(tf.cast(tf.range(n), tf.float32))) * tf.tanh(x)

    tried = rewrite(target, body, X, N)
    assert f"the target {target} needs sizes that do not depend on the data" in tried.summary
    assert "hoisted: " in tried.summary
    if target != "xla":  # It needs a bound on the range, in the loop too.
        tried.check([X, N])


def positives_first(row):
    kept = tf.boolean_mask(row, row > 0)
    return tf.pad(kept, [[0, row.shape[0] - tf.size(kept)]])


@pytest.mark.parametrize(
    "body",
    [
        lambda row, first: positives_first(row),
        lambda row, first: positives_first(row) * row,
        lambda row, first: tf.cond(row[0] > 0, lambda: positives_first(row), lambda: row),
        lambda row, first: positives_first(first) * row,
        lambda row, first: tf.cond(first[0] > -9, lambda: positives_first(first), lambda: first),
    ],
    ids=["result", "used", "in_a_branch", "shared", "shared_in_a_branch"],
)
def test_xla_learns_the_size_of_a_padded_selection(body):
    x = numbers(6, 5)
    tried = Rewrite.of("xla", lambda x: tf.map_fn(lambda row: body(tf.sin(row), x[0]), x), x)
    assert "hoisted: " in tried.summary
    tried.check([x], [x[:1]])


def test_xla_keeps_a_heavy_branch_by_choice():
    x = numbers(3, 64, 64)
    body = mapped(lambda y: tf.cond(y[0, 0] > 0, lambda: tf.tanh(y @ y) @ y, lambda: y))
    tried = Rewrite.of("xla", body, x, flags=["--strict"])
    assert "the target xla would do its work for all rows" in tried.summary


def test_xla_draws_its_own_bits():
    seeds = np.int32([[1, 2], [3, 4]])
    tried = rewrite("xla", lambda seed: tf.random.stateless_normal([3], seed) * 2, seeds)
    assert not tool.count_ops(tried.rewritten, "DeviceIndex")
    before, after = (tried.export(x).run(seeds)[0] for x in (tried.original, tried.rewritten))
    running.assert_same(after, before)


@pytest.mark.parametrize("flags", [[], ["--target=hoist"], ["--target=gpu"]])
def test_a_compiled_function_is_batched_for_xla(flags):
    body, *arrays = WITHOUT_LOOPS["guarded_lookup"]
    compiled = tf.function(mapped(body), jit_compile=True, autograph=False)
    original = running.graph_of(lambda *xs: compiled(*xs), *arrays)
    rewritten, _ = tool.optimize(original, "--strict", *flags)
    assert not tool.count_ops(rewritten, "DynamicStitch", "Where", "HoistRows")
    running.assert_agree(original, rewritten, *arrays)


def test_a_gpu_gets_only_its_own_kernels():
    def body(x, n):
        return tf.pad(x, [[n, 6 - n]])

    tried = rewrite("gpu", body, X.astype(np.int8), N)
    stock = tool.optimize(tried.original)[0]
    assert compare.off_the_gpu(stock) - compare.off_the_gpu(tried.original)
    tried.check([X.astype(np.int8), N])


def test_the_host_of_a_gpu_batches_what_it_ran_before():
    tried = rewrite("gpu", lambda x: tf.strings.length(tf.strings.as_string(x)), X)
    assert not tool.count_loops(tried.rewritten), tried.summary


@pytest.mark.parametrize("target", ["gpu", *EXPORTERS])
@pytest.mark.parametrize("seed", [*range(4), 10_000, 10_001])
def test_random_bodies(target, seed):
    assert subjects.compare_body(target, seed)


@pytest.mark.parametrize(
    ("target", "seed"),
    [
        ("onnx", 31),
        ("onnx", 10_350),
        ("tflite", 362),
        ("tflite", 10_227),
        ("tflite", 10_370),
        ("xla", 10_345),
    ],
)
def test_findings(target, seed):
    assert subjects.compare_body(target, seed) != ["the original is refused"]
