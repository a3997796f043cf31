import zlib

import numpy as np
import tensorflow as tf

from tests.support.differential import as_test, body, op
from tests.support.inputs import Batched, Constant, Uniform, bools, floats, ints, rows

WORD = rows("Alpha", " béta ", "GAMMA7")
WORDS = rows(["One", " twö ", "abc"], ["Four", "five5", "SIX"], ["seven", "8 8", "nine"])
GRID = np.stack([WORDS, WORDS[::-1], WORDS.T], 1)
ZIPPED = np.array([zlib.compress(word) for word in WORD], object)
JSON = rows("{}", '{"features": {"feature": {"a": {"int64List": {"value": [1]}}}}}', "{}")
FARMHASH = Constant("farmhash64")


def formats(template, **attrs):
    return lambda *xs: tf.raw_ops.StringFormat(inputs=xs, template=template, **attrs)


CASES = [
    op("AsString", floats(3), precision=2, width=7, fill="0"),
    op("StringLower", WORDS, encoding="utf-8"),
    op("StringUpper", WORD),
    op("StringStrip", WORDS),
    op("StringLength", WORDS, unit="UTF8_CHAR"),
    op("StringToHashBucket", WORD, num_buckets=99),
    op("StringToHashBucketFast", WORDS, num_buckets=99),
    op("StringToHashBucketStrong", WORD, num_buckets=99, key=[1, 2]),
    op("StringToNumber", rows("1", "-2.5", "3e2"), rejects=[[rows("1", "x", "3")]]),
    op("EncodeBase64", WORDS, pad=True),
    op("DecodeBase64", rows("YQ", "", "YWJj"), rejects=[[rows("YQ", "*", "")]]),
    op("DecodeCompressed", ZIPPED, compression_type="ZLIB"),
    op("DecodeJSONExample", JSON),
    op("UnicodeScript", ints(0, 2000, 3)),
    op("UnicodeTranscode", WORDS, input_encoding="UTF-8", output_encoding="UTF-16-BE"),
    # A row that ends inside a character must not spill into the next.
    op(
        "UnicodeTranscode",
        np.array([b"a\xc3", b"\xa9b", b"c"], object),
        input_encoding="UTF-8",
        output_encoding="UTF-8",
    ),
    op("StaticRegexFullMatch", WORDS, pattern="[a-z]+"),
    op("StaticRegexReplace", WORDS, pattern="[aeiou]", rewrite="_"),
    op("RegexFullMatch", Batched(WORDS), Uniform("[a-z]+")),
    op("RegexFullMatch", WORD, Batched(rows("A.*", "b", ".*")), stays="'pattern' differs"),
    op("RegexReplace", Batched(WORDS), Uniform("e"), Uniform("E"), replace_global=False),
    op("StringJoin", [WORD, WORDS, WORD[::-1]], separator="-"),
    op("StringJoin", [WORD, Constant("!")]),
    op("Substr", WORDS, ints(-2, 2), ints(0, 4)),
    op("Substr", Batched(GRID), Uniform(1), Uniform(2), unit="UTF8_CHAR"),
    op("Substr", Batched(WORDS[:, :0]), Batched(ints(0, 2)), Uniform(2)),
    op(
        "Substr",
        WORD,
        Batched(ints(0, 3, 3, dtype=np.int64)),
        Batched(ints(0, 3, 3, dtype=np.int64)),
        rejects=[[rows("abc", "", "abc"), *[np.full((3, 3), 2, np.int64)] * 2]],
    ),
    op("ReduceJoin", GRID, Uniform(-1), separator=","),
    op("ReduceJoin", GRID, Uniform([1, 0]), keep_dims=True),
    op("ReduceJoin", WORDS, Uniform([])),
    op("Fingerprint", WORDS, FARMHASH),
    op("Fingerprint", GRID, FARMHASH),
    op("Fingerprint", floats(3, 2), FARMHASH),
    op("StringFormat", [ints(-99, 99), bools()], template="%s, or %s!", needs="rank"),
    body(
        "format_vectors",
        formats("{}{} {} {}", placeholder="{}", summarize=2),
        *[Batched(ints(-99, 99, n, dtype=np.int8)) for n in (0, 4, 5)],
        Uniform([0.5, 1 / 3]),
        needs="batch",
    ),
    body("format_all", formats("%s", summarize=-1), bools(9), needs="batch"),
    body("format_float", formats("%s"), floats(), stays="prints its input"),
    body("format_string", formats("%s"), WORD, stays="prints its input"),
]
test_case = as_test(CASES)
