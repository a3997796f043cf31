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
    assert result.cardinality() == dataset.cardinality()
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
        "Batch Map Prefetch Map",
    ),
    "two_batches": (lambda: source().map(tf.sin).batch(2, True).batch(2), "Batch Batch Map"),
    "fused": (lambda: fused(False), "Batch ParallelMap"),
    "fused_and_dropping": (lambda: fused(True), "Batch ParallelMap"),
    "captures_and_nesting": (
        lambda: source().enumerate().map(lambda i, x: {"a": (x * WEIGHTS, 1), "b": i}).batch(3),
        "Batch Map",
    ),
    "table": (with_table, "Batch Map"),
    "after_a_varying_stage": (
        lambda: Dataset.range(1, 6).map(tf.range).map(tf.reduce_sum).map(tf.square).batch(2),
        "Map Map Batch Map",
    ),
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


KEPT = {
    "would drop whole batches": lambda: source().map(checked).batch(2).take(9).ignore_errors(),
    "may ignore errors": lambda: (
        Dataset.range(2).flat_map(lambda _: source().map(checked).batch(2)).ignore_errors()
    ),
    "may differ in shape": lambda: Dataset.range(1, 5).map(tf.range).map(tf.reduce_sum).batch(2),
    "fixed seed": lambda: source().map(lambda x: x + tf.random.uniform([], seed=1)).batch(2),
    "`drop_remainder` drops": lambda: source().map(lambda x: checked(x + 0.5)).batch(2, True),
    "sparse or ragged": lambda: source().map(tf.sparse.from_dense).batch(2),
}


@pytest.mark.parametrize("reason", KEPT)
def test_stays_where_the_difference_would_show(reason):
    assert reason in rewrite(KEPT[reason]())[1]


def test_a_map_that_is_used_twice_gives_the_same():
    rewrite(reused())


def test_the_largest_prefetch_does_not_overflow():
    rewrite(source().map(tf.sin).prefetch(2**63 - 1).batch(4))
