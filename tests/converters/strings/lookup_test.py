import numpy as np
import pytest
import tensorflow as tf

from tests.support import running, tool
from tests.support.inputs import ints

TESTED_OPS = ["LookupTableFindV2"]
raw = tf.raw_ops
TYPES = {"value_dtype": tf.int64}


def int64(value):
    return tf.constant(value, tf.int64)


def static():
    table = raw.HashTableV2(key_dtype=tf.int64, **TYPES)
    return table, raw.LookupTableImportV2(
        table_handle=table, keys=int64([0, 1]), values=int64([10, 11])
    )


def filled(table, keys, values):
    return table, raw.LookupTableInsertV2(
        table_handle=table, keys=int64(keys), values=int64(values)
    )


def scalars():
    return filled(raw.MutableHashTableV2(key_dtype=tf.int64, **TYPES), [0, 1], [10, 11])


def vectors():
    table = raw.MutableHashTableOfTensorsV2(key_dtype=tf.int64, value_shape=[2], **TYPES)
    return filled(table, [0, 1], [[10, 11], [12, 13]])


def dense(*key_shape):
    def make():
        empty, deleted, *keys = (np.full(key_shape, key) for key in (-1, -2, 0, 1))
        table = raw.MutableDenseHashTableV2(
            empty_key=int64(empty), deleted_key=int64(deleted), initial_num_buckets=8, **TYPES
        )
        return filled(table, np.array(keys), [10, 11])

    return make


# A table, the shape of a row's keys, the default, and the shapes with which it is batched.
ANY = ["batch", "rank", "none"]
LOOKUPS = {
    "one_key": (static, [], -1, ANY),
    "many_keys": (static, [3, 3], -1, ANY),
    "no_keys": (static, [0], -1, ANY),
    "one_vector": (vectors, [], [-1, -2], ["batch", "rank"]),
    "vectors": (vectors, [3], [-1, -2], ["batch"]),
    "dense": (dense(), [3], -1, ANY),
    "dense_vector_keys": (dense(2), [3, 2], -1, ANY),
    "dense_short_key": (dense(1), [1], -1, ANY),
    "default_for_each_key": (scalars, [3], [-1, -2, -3], []),
}


@pytest.mark.parametrize("shapes", ANY)
@pytest.mark.parametrize("name", LOOKUPS)
def test_lookup(name, shapes):
    make_table, shape, default, batched_with = LOOKUPS[name]
    keys = ints(0, 3, *shape, dtype=np.int64)
    with tf.Graph().as_default() as original:
        table, fill = make_table()

        def find(k):
            return raw.LookupTableFindV2(table_handle=table, keys=k, default_value=int64(default))

        x = running.placeholder(keys, shapes)
        y = tf.identity(running.map_defun(find, [x])[0])
    rewritten, summary = tool.optimize(original.as_graph_def())
    assert ("fully hoisted" in summary) == (shapes in batched_with), summary
    with running.session(original) as before, running.session(running.load(rewritten)) as after:
        before.run(fill.name)
        after.run(fill.name)
        for size in (3, 1, 0) if y.shape[1:].is_fully_defined() else (3, 1):
            feeds = {x.name: keys[:size]}
            running.assert_same(after.run(y.name, feeds), before.run(y.name, feeds))
