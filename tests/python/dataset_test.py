import subprocess
import sys

import pytest
import tensorflow as tf

import hoist
from hoist import _tensorflow
from tests.support import running

pytestmark = pytest.mark.filterwarnings("error::hoist.LoopWarning")
NUMBERS = tf.data.Dataset.range(10)


def assert_same_elements(actual, expected):
    assert actual.element_spec == expected.element_spec
    for got, want in zip(
        tf.nest.flatten(list(actual)), tf.nest.flatten(list(expected)), strict=True
    ):
        running.assert_same(got, want)


def stages(dataset):
    graph = tf.compat.v1.GraphDef.FromString(dataset._as_serialized_graph().numpy())
    return [node.op for node in graph.node if "Map" in node.op or "Batch" in node.op]


def test_the_batch_moves_in_front_of_the_maps():
    original = (
        NUMBERS.map(lambda i: {"i": i, "half": i / 2})
        .map(lambda e: (e["i"] + 1, e))
        .batch(4)
        .take(5)
        .prefetch(1)
    )
    optimized = original.apply(hoist.optimize_dataset)
    assert stages(optimized) == ["BatchDatasetV2", "MapDataset"]
    assert optimized.cardinality() == 3
    assert_same_elements(optimized, original)
    assert_same_elements(hoist.optimize_dataset(original), original)


def test_variables_and_tables_stay_live():
    scale = tf.Variable(1, dtype=tf.int64)
    table = tf.lookup.experimental.MutableHashTable(tf.int64, tf.int64, 0)
    offset = tf.constant(5, tf.int64)
    source = NUMBERS.filter(lambda i: i > scale).scan(offset, lambda s, i: (s + scale, i + s))
    original = source.map(
        lambda i: i * scale + offset + tf.ensure_shape(table.lookup(i), [])
    ).batch(4)
    optimized = hoist.optimize_dataset(original, warn=False)
    scale.assign(3)
    table.insert(tf.constant(9, tf.int64), tf.constant(100, tf.int64))
    assert stages(optimized) == ["BatchDatasetV2", "MapDataset"]
    assert_same_elements(optimized, original)


def test_state_that_cannot_be_kept_live_keeps_the_dataset():
    scale = tf.Variable(1, dtype=tf.int64)
    inner = NUMBERS.map(lambda i: i * scale)
    original = NUMBERS.flat_map(lambda _: inner.take(3)).map(lambda i: i + 1).batch(4)
    with pytest.warns(hoist.LoopWarning, match="frozen"):
        assert hoist.optimize_dataset(original) is original


def test_generators_shuffling_and_options():
    source = tf.data.Dataset.from_generator(
        lambda: range(50), output_signature=tf.TensorSpec([], tf.int32)
    )
    options = tf.data.Options()
    options.deterministic = True
    optimized = hoist.optimize_dataset(
        source.shuffle(50).map(lambda i: i * 2).batch(50).with_options(options)
    )
    first, second = (next(iter(optimized)).numpy().tolist() for _ in range(2))
    assert first != second
    assert sorted(first) == sorted(second) == list(range(0, 100, 2))
    assert optimized.options().deterministic


def test_a_table_after_a_file_and_before_a_shuffle(tmp_path):
    (tmp_path / "words").write_text("a\nb\nc\nb")
    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["b"], [1]), 0)
    lines = tf.data.TextLineDataset(str(tmp_path / "words"))
    original = lines.map(lambda word: table[word]).shuffle(4, 1, False).batch(3)
    optimized = hoist.optimize_dataset(original)
    assert stages(optimized)[-2:] == ["BatchDatasetV2", "MapDataset"]
    assert_same_elements(optimized, original)


def test_a_variable_is_not_read_at_another_time():
    scale = tf.Variable(1, dtype=tf.int64)
    original = NUMBERS.map(lambda i: i * scale).shuffle(4).batch(2)
    with pytest.warns(hoist.LoopWarning, match="too early"):
        assert hoist.optimize_dataset(original) is original


def test_large_arrays_are_not_copied(monkeypatch):
    monkeypatch.delattr(_tensorflow, "dataset_graph")
    rows = tf.data.Dataset.from_tensor_slices(tf.random.normal([300, 4000]))
    options = tf.data.Options()
    options.deterministic = True
    firsts = rows.skip(2).map(lambda x: x[:3] * 2, tf.data.AUTOTUNE).shuffle(9, 1, False)
    zipped = tf.data.Dataset.zip(firsts.repeat(2).shard(2, 0), NUMBERS.map(tf.square).repeat())
    original = zipped.take(200).prefetch(3).batch(7).cache().with_options(options)
    optimized = hoist.optimize_dataset(original)
    assert optimized is not original
    assert optimized.cardinality() == original.cardinality()
    assert_same_elements(optimized, original)


def test_inside_a_function():
    def total(x):
        rows = tf.data.Dataset.from_tensor_slices(x).map(tf.sin).shuffle(4).filter(lambda y: y > 0)
        return rows.batch(4).reduce(0.0, lambda sum_, batch: sum_ + tf.reduce_sum(batch))

    x = tf.range(20.0)
    assert {loop.outcome for loop in hoist.function(total).report(x).loops} == {"hoisted"}
    running.assert_same(hoist.function(total)(x), tf.function(total)(x))


def test_keras_knows_the_length_and_trains():
    examples = tf.data.Dataset.range(64).map(lambda i: (tf.cast([i], tf.float32) / 64, 1.0))
    optimized = hoist.optimize_dataset(examples.cache().shuffle(64).batch(8))
    model = tf.keras.Sequential([tf.keras.Input([1]), tf.keras.layers.Dense(1)])
    model.compile("sgd", "mse")
    history = model.fit(optimized, epochs=2, verbose=0)
    assert history.params["steps"] == 8
    assert history.history["loss"][1] < history.history["loss"][0]


def test_what_stays_is_named():
    original = NUMBERS.map(lambda i: 6 // i).batch(4).ignore_errors()
    with pytest.warns(hoist.LoopWarning, match="ignore errors"):
        assert hoist.optimize_dataset(original) is original


# Brings up the loopback device of a new network namespace, then runs a program in it.
IN_NAMESPACE = """
import fcntl, runpy, socket, struct
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
runpy.run_path("tests/python/service.py")
"""


def test_an_iterator_checkpoint_fits_only_the_pipeline_that_it_was_taken_from(tmp_path):
    def original():
        return tf.data.Dataset.range(12).map(lambda i: i * 2).batch(4)

    def optimized():
        return hoist.optimize_dataset(original())

    def resumed(before, after):
        old, new = iter(before()), iter(after())
        next(old)
        path = tf.train.Checkpoint(iterator=old).write(str(tmp_path / before.__name__))
        tf.train.Checkpoint(iterator=new).read(path)
        return next(new).numpy().tolist()

    assert resumed(optimized, optimized) == [8, 10, 12, 14]
    for pair in [(original, optimized), (optimized, original)]:
        with pytest.raises(tf.errors.NotFoundError):
            resumed(*pair)


def test_on_a_service_with_two_workers():
    printed = subprocess.check_output(
        ["unshare", "-rn", sys.executable, "-c", IN_NAMESPACE], text=True, timeout=120
    )
    squares = sorted(i * i + 1000 * (i == 3) for i in range(100))
    assert printed.splitlines() == [str(sorted(squares * 2)), str(squares[1:])]


def test_a_scan_between_a_map_and_its_batch_is_reported():
    doubled = tf.data.Dataset.range(9).map(lambda i: i * 2)
    dataset = doubled.scan(tf.constant(0, tf.int64), lambda total, i: (total + i, total)).batch(3)
    with pytest.warns(hoist.LoopWarning, match="ScanDataset.*carries state"):
        optimized = hoist.optimize_dataset(dataset)
    assert [x.numpy().tolist() for x in optimized] == [[0, 0, 2], [6, 12, 20], [30, 42, 56]]
