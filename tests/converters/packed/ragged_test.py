"""Text, records and ragged tensors inside a body."""

import numpy as np
import tensorflow as tf

from tests.support.differential import as_test
from tests.support.inputs import floats, rows
from tests.support.own_sizes import covering, digested

strings = tf.strings
SENTENCES = rows("the cat and  the hat", "", " größer, x")
PAGES = rows(["a b c", "", "d"], ["", "", ""], ["e", "f g", "h i j k"])


def characters(text):
    return strings.unicode_decode(text, "UTF-8")


OF_A_SENTENCE = {
    "grams": lambda s: strings.ngrams(strings.split(s), [1, 3]),
    "padded_grams": lambda s: strings.ngrams(strings.split(s), 2, pad_values=("<", ">")),
    "short_grams": lambda s: strings.ngrams(strings.split(s), 4, preserve_short_sequences=True),
    "prefixes": lambda s: strings.substr(strings.split(s), 0, 2),
    "windows": lambda s: strings.substr(
        s, tf.range(strings.length(s)), tf.fill([strings.length(s)], 3)
    ),
    "joined_with_all": lambda s: strings.join([strings.split(s), s, "!"], "-"),
    "replaced": lambda s: strings.regex_replace(strings.split(s), "[aeö]", "_"),
    "matched": lambda s: strings.regex_full_match(strings.split(s), ".at"),
    "letters_of_words": lambda s: strings.bytes_split(strings.split(s)),
    "as_a_matrix": lambda s: strings.bytes_split(strings.split(s)).to_tensor("?"),
    "cut_to_size": lambda s: strings.bytes_split(strings.split(s)).to_tensor(shape=[3, 2]),
    "words_again": lambda s: strings.reduce_join(strings.bytes_split(strings.split(s)), 1),
    "backwards": lambda s: strings.unicode_encode(characters(s)[::-1], "UTF-8"),
    "vocabulary": lambda s: tf.unique_with_counts(strings.split(s)),
    "longest_first": lambda s: tf.gather(
        strings.split(s), tf.argsort(-strings.length(strings.split(s)))
    ),
    "fingerprints": lambda s: tf.fingerprint(strings.split(s)),
}

OF_A_PAGE = {
    "lines": strings.split,
    "line_grams": lambda p: strings.ngrams(strings.split(p), 2, pad_values="#"),
    "dense": lambda p: strings.split(p).to_tensor(),
    "dense_from_splits": lambda p: characters(p).to_tensor(-1, shape=[None, 4]),
    "sparse": lambda p: characters(p).to_sparse(),
    "sparse_of_two_levels": lambda p: characters(strings.split(p)).to_sparse(),
    "encoded": lambda p: strings.unicode_encode(characters(p) + 1, "UTF-8"),
    "gathered": lambda p: tf.gather(characters(p), tf.where(strings.length(p) < 4)[:, 0]),
    "gathered_levels": lambda p: tf.gather(characters(strings.split(p)), [2, 0, 2]),
    "ranges": lambda p: tf.ragged.range(strings.length(p)),
    "line_sums": lambda p: tf.reduce_sum(characters(p), 1),
    "edit_distance": lambda p: tf.minimum(
        tf.edit_distance(characters(p).to_sparse(), characters(p[::-1]).to_sparse()), 9
    ),
}


def record(**features):
    lists = {k: tf.train.Feature(int64_list={"value": v}) for k, v in features.items()}
    return tf.train.Example(features={"feature": lists}).SerializeToString()


RECORDS = [record(a=[1, 2, 3], b=[4], c=[7]), record(), record(b=[5, 6], a=[9])]
FEATURES = {
    "a": tf.io.VarLenFeature(tf.int64),
    "b": tf.io.RaggedFeature(tf.int64),
    "c": tf.io.FixedLenFeature([], tf.int64, -1),
}


def lines_of(x, lengths):
    return tf.RaggedTensor.from_row_lengths(x[: tf.reduce_sum(lengths)], lengths, validate=False)


OF_NUMBERS = {
    "line_means": lambda x, n: tf.reduce_sum(lines_of(x, n) ** 2, 1),
    "filled": lambda x, n: lines_of(x, n).to_tensor(1.0),
    "entries": lambda x, n: lines_of(x, n).to_sparse(),
    "reordered": lambda x, n: tf.gather(lines_of(x, n), [1, 1, 0]),
}

# As the result of a map, in tests/vectorization/maps/composites_test.py.
TESTED_OPS = ["RaggedTensorToVariant"]
CASES = [
    *digested(OF_A_SENTENCE, SENTENCES),
    *digested(OF_A_PAGE, PAGES),
    *digested(OF_NUMBERS, floats(5, 2), rows([2, 3], [0, 0], [0, 1])),
    *digested(
        {"record": lambda r: tf.io.parse_single_example(r, FEATURES)}, np.array(RECORDS, object)
    ),
    *digested(
        {"records": lambda r: tf.io.parse_example(r, FEATURES)},
        np.array([RECORDS[:2], [b"", b""], RECORDS[::-2]], object),
    ),
]
covering(
    CASES,
    grams="StringNGrams",
    backwards="UnicodeEncode",
    dense="RaggedTensorToTensor",
    sparse="RaggedTensorToSparse",
    gathered="RaggedGather",
    ranges="RaggedRange",
    edit_distance="EditDistance",
)
test_case = as_test(CASES)
