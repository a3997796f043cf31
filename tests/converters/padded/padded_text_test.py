"""Strings that are taken apart into another number of pieces in each row."""

import tensorflow as tf

from tests.support.differential import as_test, body
from tests.support.inputs import Batched, Uniform, floats, rows

raw = tf.raw_ops
LINES = Batched(rows("the  quick fox", "", " größer "))
PATHS = Batched(rows("a/b/7", "/12", "x/y/z/3.5"))
PAIRS = Batched(rows(["a,b", ""], ["", ""], [",c,,", "d,é,f"]))


def case(name, function, *inputs, **options):
    # tf.strings.split takes a string of unknown rank for a vector, and then fails.
    return body(name, function, *inputs, **{"needs": "batch", "skips": ("none",), **options})


def spelled(*values):
    """Each value as one string, which tells its items and their order."""
    return [
        tf.strings.reduce_join(x if x.dtype == tf.string else tf.as_string(x), separator="<>")
        for x in values
    ]


def sparse(parts):
    return *spelled(parts.indices, parts.values), parts.shape


def ragged(parts):
    return parts.row_splits, *spelled(*parts[1:])


def embedded(line, table):
    words = tf.strings.lower(tf.strings.split(line))
    return tf.reduce_sum(tf.gather(table, tf.strings.to_hash_bucket_fast(words, 5)), 0)


def filled_up(line):
    words = tf.strings.split(line)[:2]
    return tf.pad(words, [[0, 2 - tf.size(words)]], constant_values="<pad>")


CASES = [
    *(
        case(
            f"split_at_most_{count}",
            lambda s, count=count: sparse(raw.StringSplitV2(input=s, sep=",", maxsplit=count)),
            PAIRS,
            covers=("StringSplitV2",),
            needs="rank",
        )
        for count in (-1, 1)
    ),
    *(
        case(
            f"skip_empty_{skip}",
            lambda s, skip=skip: sparse(raw.StringSplit(input=s, delimiter=",", skip_empty=skip)),
            PAIRS,
            covers=("StringSplit",),
            needs="rank",
        )
        for skip in (True, False)
    ),
    case(
        "characters",
        lambda s: ragged(raw.UnicodeDecode(input=s, input_encoding="UTF-8", Tsplits=tf.int32)),
        PAIRS,
        covers=("UnicodeDecode",),
    ),
    case(
        "offsets",
        lambda s: ragged(raw.UnicodeDecodeWithOffsets(input=s, input_encoding="UTF-8")),
        PAIRS,
        covers=("UnicodeDecodeWithOffsets",),
    ),
    case("word_count", lambda s: tf.size(tf.strings.split(s)), LINES),
    case("bytes", lambda s: spelled(tf.strings.bytes_split(s)), LINES),
    case("embedded", embedded, LINES, floats(5, 2)),
    case("filled_up", filled_up, LINES),
    case(
        "folder",
        lambda s: tf.strings.split(s, "/")[-2],
        PATHS,
        rejects=[[rows("a/b", "c", "d/e")]],
    ),
    case(
        "two_fields",
        lambda s: tf.reshape(tf.strings.split(s, "/"), [2, 1]),
        Batched(rows("a/b", "/", "c/d")),
        rejects=[[rows("a/b", "c", "d/e")]],
    ),
    case(
        "padding_is_not_parsed",
        lambda s: tf.reduce_sum(tf.strings.to_number(tf.strings.split(s, "/")[2:])),
        Batched(rows("a/b/7", "c/d", "x/y/1/3.5")),
        rejects=[[PATHS.value]],
    ),
    case(
        "no_separator", lambda s: tf.strings.reduce_join(tf.strings.split(s), keepdims=True), LINES
    ),
    case("shared_line", embedded, Uniform("a b"), floats(5, 2)),
    case(
        "other_parser",
        lambda s: spelled(tf.io.decode_base64(tf.strings.split(s))),
        Batched(rows("YQ Yg", "", "Yw")),
    ),
    case(
        "own_separator",
        lambda s, at: spelled(raw.StringSplitV2(input=s, sep=at).values),
        PAIRS,
        Batched(rows(",", "a", "é")),
        stays="StringSplitV2",
    ),
]
test_case = as_test(CASES)
