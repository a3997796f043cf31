import numpy as np
import tensorflow as tf

from tests.support.differential import as_test, body, op
from tests.support.inputs import Batched, Constant, Uniform, rows


def example(**features):
    message = tf.train.Example()
    for name, values in features.items():
        kind = {int: "int64_list", float: "float_list", bytes: "bytes_list"}[type(values[0])]
        getattr(message.features.feature[name], kind).value.extend(values)
    return message.SerializeToString()


def records(*values):
    return np.array(values, object)


EXAMPLES = records(
    example(size=[1, 2], weight=[0.5], name=[b"a"], tags=[1]),
    example(size=[3, 4], name=[b"b"], tags=[2, 3]),
    example(size=[5, 6], weight=[2.0], tags=[4, 5, 6]),
)
SEVERAL = np.stack([EXAMPLES, EXAMPLES[::-1]], 1)
FEATURES = {
    "size": tf.io.FixedLenFeature([2, 1], tf.int64),
    "weight": tf.io.FixedLenFeature([], tf.float32, 1.0),
    "name": tf.io.FixedLenFeature([1], tf.string, ["?"]),
}
DENSE = {
    "dense_keys": ["size", "weight"],
    "dense_shapes": [[2], []],
    "sparse_keys": [],
    "sparse_types": [],
}
LINES = rows('1.5,"a,b",3', ",c,4", "7,,-1")
EQUAL = records(b"abcdefgh", b"12345678", b"\1\2\3\4\5\6\7\1")
UNEQUAL = records(b"abcd", b"", b"12345678")


def defaults(weight):
    return [tf.zeros([0], tf.int64), weight]


def parse_version_1(serialized):
    parsed = tf.raw_ops.ParseExample(
        serialized=serialized, names=[], dense_defaults=defaults(1.0), **DENSE
    )
    return parsed.dense_values


def parse_single(serialized, weight):
    parsed = tf.raw_ops.ParseSingleExample(
        serialized=serialized, dense_defaults=defaults(weight), num_sparse=0, **DENSE
    )
    return parsed.dense_values


def parse(serialized):
    return tf.io.parse_example(serialized, FEATURES)


def sum_of_tags(feature, values=lambda tags: tags):
    return lambda x: tf.reduce_sum(values(tf.io.parse_example(x, {"tags": feature})["tags"]))


CASES = [
    op(
        "DecodeCSV",
        Batched(LINES),
        [Uniform([9.0]), Uniform("none"), Constant([])],
        rejects=[[rows("1,a,2", "1,a,", "1,a,2")]],
    ),
    op("DecodeCSV", np.stack([LINES, LINES[::-1]], 1), [Constant([0])], select_cols=[2]),
    op(
        "DecodeCSV",
        rows(",1", "1,2", ",3"),
        [Batched(rows(4, 5, 6)), Constant([0])],
        stays="differs between rows",
    ),
    body(
        "example",
        parse,
        EXAMPLES,
        covers=["ParseExampleV2"],
        rejects=[[records(*EXAMPLES[:2], example(size=[1]))]],
    ),
    body("examples", parse, SEVERAL),
    body("version_1", parse_version_1, SEVERAL, covers=["ParseExample"]),
    body("single", parse_single, EXAMPLES, Uniform(3.0), covers=["ParseSingleExample"]),
    body("own_default", parse_single, EXAMPLES, Batched(rows(1.0, 2, 3)), stays="differs between"),
    body(
        "sparse_feature",
        sum_of_tags(tf.io.VarLenFeature(tf.int64), lambda tags: tags.values),
        EXAMPLES,
        needs="rank",
    ),
    body(
        "sequence_feature",
        sum_of_tags(tf.io.FixedLenSequenceFeature([], tf.int64, allow_missing=True)),
        EXAMPLES,
        stays="length is not fixed",
    ),
    op("DecodePaddedRaw", UNEQUAL, Uniform(6), out_type=tf.int16),
    op(
        "DecodeRaw",
        EQUAL,
        out_type=tf.int32,
        needs="rank",
        rejects=[[UNEQUAL], [records(b"12345", b"12345", b"12345")]],
    ),
    op("DecodeRaw", np.stack([EQUAL, EQUAL[::-1]], 1), out_type=tf.uint8, needs="rank"),
    op("DecodeRaw", records(b"", b"", b""), out_type=tf.float32, needs="rank"),
    op("DecodeRaw", EQUAL, out_type=tf.int16, little_endian=False, stays="big-endian"),
    op("DecodeRaw", EQUAL, out_type=tf.half, stays="no DecodePaddedRaw kernel"),
    body(
        "unequal_lengths",
        lambda x: tf.strings.reduce_join(tf.as_string(tf.io.decode_raw(x, tf.int16)), 0),
        UNEQUAL,
        needs="rank",
    ),
]
test_case = as_test(CASES)
