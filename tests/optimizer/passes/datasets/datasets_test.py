import numpy as np
import pytest
import tensorflow as tf

from tests.support import running, tool

Dataset = tf.data.Dataset
TABLE = np.arange(22, dtype=np.float32).reshape(11, 2)


def source():
    return Dataset.from_tensor_slices(TABLE)


def rewrite(dataset):
    original = tf.compat.v1.GraphDef.FromString(dataset._as_serialized_graph().numpy())
    rewritten, summary = tool.optimize(original)
    assert tool.optimize(rewritten)[0] == rewritten
    variant = tf.raw_ops.DatasetFromGraph(graph_def=rewritten.SerializeToString())
    result = tf.data.experimental.from_variant(variant, dataset.element_spec)
    assert dataset.cardinality() in (result.cardinality(), tf.data.UNKNOWN_CARDINALITY)
    for got, want in zip(result, dataset, strict=True):
        for a, b in zip(
            *(tf.nest.flatten(x, expand_composites=True) for x in (got, want)), strict=True
        ):
            running.assert_same(a, b)
    return rewritten, summary


def stages(graph_def):
    """The ops from the source to the end."""
    nodes = {node.name: node for node in graph_def.node}
    node, found = next(n for n in graph_def.node if n.op == "_Retval"), []
    while "Dataset" in (node := nodes[node.input[0]]).op:
        found.insert(0, node.op.split("Dataset")[0])
    return found


def with_table():
    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["1", "2"], [10, 20]), -1)
    return Dataset.from_tensor_slices(["1", "3", "2"]).map(table.lookup).batch(2)


def checked(x):
    return tf.debugging.check_numerics(1 / (x - 4), "")


def fused(drop):
    return source().apply(tf.data.experimental.map_and_batch(tf.sin, 4, drop_remainder=drop))


def slices(*arrays):
    return Dataset.from_tensor_slices(arrays if len(arrays) > 1 else arrays[0])


def lengths():
    return Dataset.range(11).map(lambda n: (tf.range(n % 6) * n, tf.strings.as_string(n)))


def records():
    def record(n):
        ids = {"int64_list": {"value": range(n)}}
        return tf.train.Example(features={"feature": {"ids": ids}}).SerializeToString()

    spec = {"ids": tf.io.VarLenFeature(tf.int64)}
    return slices([record(n % 4) for n in range(7)]).map(
        lambda r: tf.io.parse_single_example(r, spec)
    )


WEIGHTS = tf.constant([2.0, 3.0])
MOVED = {
    "map": (lambda: source().map(tf.sin).batch(4), "Batch Map"),
    "drop_remainder": (lambda: source().map(tf.sin).batch(4, True), "Batch Map"),
    "parallel": (
        lambda: source().map(tf.sin, tf.data.AUTOTUNE).batch(4, num_parallel_calls=2),
        "ParallelBatch ParallelMap",
    ),
    "prefetch": (lambda: source().map(tf.sin).prefetch(9).batch(4), "Batch Map Prefetch"),
    "chain": (
        lambda: source().map(tf.sin).prefetch(-1).map(tf.reduce_sum).batch(4),
        "TensorSlice Batch Map Prefetch",
    ),
    "two_batches": (lambda: source().map(tf.sin).batch(2, True).batch(2), "Batch Map Batch"),
    "fused": (lambda: fused(False), "Batch ParallelMap"),
    "fused_and_dropping": (lambda: fused(True), "Batch ParallelMap"),
    "captures_and_nesting": (
        lambda: source().enumerate().map(lambda i, x: {"a": (x * WEIGHTS, 1), "b": i}).batch(3),
        "Batch Map",
    ),
    "table": (with_table, "Batch Map"),
    "after_a_varying_stage": (
        lambda: Dataset.range(1, 6).map(tf.range).map(tf.reduce_sum).map(tf.square).batch(2),
        "Range Batch Map",
    ),
    "past_other_stages": (
        lambda: (
            source().map(tf.sin).shuffle(4, 1, False).repeat(3).skip(1).shard(2, 1).take(9).batch(4)
        ),
        "TensorSlice Shuffle Repeat Skip Shard Take Batch Map",
    ),
    "between_shuffle_and_repeat": (
        lambda: source().shuffle(4, 1, False).map(tf.sin).repeat(3).batch(4),
        "TensorSlice Shuffle Options Repeat Batch Map",
    ),
    "zip": (
        lambda: Dataset.zip(source().map(tf.sin), Dataset.range(9), source().map(tf.cos)).batch(4),
        "Zip Batch Map",
    ),
    "concatenate": (
        lambda: (mapped := source().map(tf.sin)).concatenate(mapped).batch(4),
        "Concatenate Batch Map",
    ),
    "interleave": (
        lambda: source().interleave(lambda x: slices(x).map(lambda y: y * WEIGHTS), 3).batch(4),
        "Interleave Batch Map",
    ),
    "filter": (
        lambda: source().map(tf.sin).filter(lambda x: x[0] > 0).batch(4),
        "Range Map Unbatch Batch",
    ),
    "cache": (
        lambda: source().map(tf.sin).cache().batch(4),
        "Range Map Unbatch AssertCardinality Cache Batch",
    ),
    "no_batch": (
        lambda: source().map(tf.sin).cache().take(3),
        "Range Map Unbatch AssertCardinality Cache Take",
    ),
    "slices": (lambda: slices(np.arange(600), np.arange(600.0)).batch(256), "Range Map"),
    "range": (lambda: Dataset.range(5, 300, 3).map(tf.square).batch(32, True), "Range Map"),
    "windows": (
        lambda: (
            slices(np.arange(99)).window(4, 2, 3, True).flat_map(lambda w: w.batch(4)).batch(32)
        ),
        "Range Map",
    ),
    "padded": (
        lambda: lengths().padded_batch(4, padding_values=(np.int64(7), "?")),
        "Range Batch Map",
    ),
    "padded_to_a_size": (lambda: lengths().padded_batch(4, ([12], [])), "Range Batch Map"),
    "ragged": (lambda: lengths().ragged_batch(4), "Range Batch Map"),
    "ragged_between_maps": (
        lambda: (
            slices(["a b", "", "c"])
            .map(lambda s: tf.strings.split([s, s]))
            .map(tf.strings.length)
            .batch(2)
        ),
        "TensorSlice Batch Map",
    ),
    "sparse": (lambda: source().map(lambda x: tf.sparse.from_dense(x % 3)).batch(4), "Batch Map"),
    "sparse_feature": (lambda: records().batch(3), "TensorSlice Batch Map"),
    "errors_ignored_earlier": (
        lambda: source().map(checked).ignore_errors().map(tf.sin).batch(2),
        "IgnoreErrors Batch Map",
    ),
}


@pytest.mark.parametrize("name", MOVED)
def test_batch_moves_in_front_of_map(name):
    make, expected = MOVED[name]
    rewritten, _ = rewrite(make())
    assert " ".join(stages(rewritten)).endswith(expected)
    assert tool.count_loops(rewritten) == 0


def test_what_has_no_converter_stays_in_a_loop():
    texts = Dataset.from_tensor_slices(["a b", "c", "d e f"])
    rewritten, summary = rewrite(
        texts.map(lambda s: tf.strings.length(tf.io.serialize_tensor(s)) * 2).batch(2)
    )
    assert "partly hoisted" in summary
    assert stages(rewritten)[-2:] == ["Batch", "Map"]


def reused():
    mapped = source().map(tf.sin)
    return Dataset.zip(mapped.batch(2), mapped)


def generated(shape):
    return Dataset.from_generator(
        lambda: [[1.0], [2.0], [3.0]], output_signature=tf.TensorSpec(shape)
    )


KEPT = {
    "would drop whole batches": lambda: source().map(checked).batch(2).take(9).ignore_errors(),
    "may ignore errors": lambda: (
        Dataset.range(2).flat_map(lambda _: source().map(checked).batch(2)).ignore_errors()
    ),
    "may differ in shape": lambda: generated([None]).map(tf.reduce_sum).batch(2),
    "may be slow": lambda: generated([1]).map(tf.sin),
    "never takes": lambda: (
        Dataset.range(9).map(lambda i: 6 // (5 - i)).filter(lambda i: i > 0).take(3)
    ),
    "made for each element": lambda: source().flat_map(lambda x: slices(x).map(lambda y: y * x)),
    "as fast on single elements": lambda: (
        Dataset.range(3)
        .map(lambda i: tf.fill([999, 999], 1.0))
        .cache()
        .map(lambda x: x[0, 0])
        .batch(2)
    ),
    "fixed seed": lambda: source().map(lambda x: x + tf.random.uniform([], seed=1)).batch(2),
    "`drop_remainder` drops": lambda: generated([1]).map(checked).batch(2, True),
    "sparse tensor that is split again": lambda: records().batch(2).unbatch(),
}


@pytest.mark.parametrize("reason", KEPT)
def test_stays_where_the_difference_would_show(reason):
    assert reason in rewrite(KEPT[reason]())[1]


def test_a_map_that_is_used_twice_gives_the_same():
    rewrite(reused())


def test_the_largest_prefetch_does_not_overflow():
    rewrite(source().map(tf.sin).prefetch(2**63 - 1).batch(4))


def test_a_shuffle_does_not_buffer_far_larger_elements():
    def shuffled(size):
        large = Dataset.range(4).map(lambda i: tf.fill([2000], i)).cache()
        return large.map(lambda x: x[0] * 2).shuffle(size, 1, False).batch(2)

    assert stages(rewrite(shuffled(9))[0])[-3:] == ["Shuffle", "Batch", "Map"]
    assert stages(rewrite(shuffled(99999))[0])[-2:] == ["Shuffle", "Batch"]


def test_a_check_is_not_skipped():
    original = source().map(checked).skip(3).batch(2)._as_serialized_graph().numpy()
    rewritten, _ = tool.optimize(tf.compat.v1.GraphDef.FromString(original))
    variant = tf.raw_ops.DatasetFromGraph(graph_def=rewritten.SerializeToString())
    with pytest.raises(tf.errors.InvalidArgumentError, match="Inf"):
        list(tf.data.experimental.from_variant(variant, tf.TensorSpec([None, 2])))


def test_every_map_is_reported():
    _, summary = rewrite(source().map(tf.sin).map(tf.cos).batch(2).map(tf.exp))
    assert summary.count("MapDataset '") == 3
    assert "merged into" in summary
    assert "batches already" in summary
