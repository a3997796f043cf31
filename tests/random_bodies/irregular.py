"""Random bodies over rows of their own lengths, and their comparison with their rewrites.

Only integers decide what is selected and in which order, so rounding changes neither.
"""

import dataclasses
import random

import numpy as np
import tensorflow as tf

from tests.support.scheduling import Map

# In a campaign, the seeds from here on are of these bodies.
FIRST_SEED = 1_000_000
WIDTH = 3
KEYS = 5


@dataclasses.dataclass
class Items:
    """Floats of shape [n, WIDTH], and a key below KEYS for each."""

    values: object
    keys: object

    def count(self):
        return tf.size(self.keys)

    def at(self, places):
        return Items(tf.gather(self.values, places), tf.gather(self.keys, places))

    def each(self, function):
        return Items(function(self.values), function(self.keys))

    def with_values(self, values):
        return Items(tf.tanh(values), self.keys)


def select(x, rng, k):
    mask = rng.choice(
        [lambda: x.keys > k, lambda: x.keys % 2 < 1, lambda: tf.not_equal(x.keys, k)]
    )()
    return x.each(lambda v: tf.boolean_mask(v, mask))


def cut(x, rng, k):
    n = x.count()
    bounds = rng.choice([(k, None), (None, k + 1), (None, -1), (n // 2, None), (-k - 1, n), (1, 9)])
    step = rng.choice([1, 1, 2, -1])
    return x.each(lambda v: v[slice(*bounds[::-1] if step < 0 else bounds, step)])


def order(x, rng, k):
    places = rng.choice(
        [
            lambda: tf.argsort(x.keys),
            lambda: tf.math.top_k(tf.cast(x.keys, tf.float32), tf.minimum(k, x.count())).indices,
            lambda: tf.roll(tf.range(x.count()), k, 0),
            lambda: tf.where(tf.reverse(x.keys, [0]) > 1)[:, 0],
        ]
    )
    return x.at(places())


def extend(x, rng, k):
    return x.each(
        rng.choice(
            [
                lambda v: tf.concat([v[k:], v], 0),
                lambda v: tf.pad(v, [[k, 1]] + [[0, 0]] * (v.shape.rank - 1)),
                lambda v: tf.tile(v, [k % 3] + [1] * (v.shape.rank - 1)),
                lambda v: tf.repeat(v, x.keys % 3, 0),
            ]
        )
    )


def group(x, rng, k):
    keys, ids = tf.unique(x.keys)
    reduce = rng.choice([tf.math.unsorted_segment_sum, tf.math.unsorted_segment_mean])
    groups = Items(tf.tanh(reduce(x.values, ids, tf.size(keys)) / 9), keys)
    return rng.choice([lambda: groups, lambda: x.with_values(x.values - groups.at(ids).values)])()


def mix(x, rng, k):
    v, n = x.values, tf.cast(x.count() + 1, tf.float32)
    return x.with_values(
        rng.choice(
            [
                lambda: v - tf.reduce_sum(v, 0) / n,
                lambda: tf.cumsum(v, reverse=rng.random() < 0.5) / n,
                lambda: v * tf.nn.softmax(v[:, 0])[:, None],
                lambda: tf.sqrt(v * v + 1) / (tf.cast(x.keys, tf.float32)[:, None] + 1),
                lambda: v @ np.cos(np.arange(WIDTH**2, dtype=np.float32)).reshape(WIDTH, WIDTH),
                lambda: v + tf.reduce_max(tf.concat([v, tf.zeros([1, WIDTH])], 0), 0),
                lambda: tf.reshape(tf.reshape(v, [-1])[::-1], [-1, WIDTH]),
                lambda: tf.tensor_scatter_nd_add(v, tf.where(x.keys < k), v[x.keys < k]),
            ]
        )()
    )


def pairs(x, rng, k):
    v, others = x.values, x.values[k : k + 7]
    return x.with_values(
        rng.choice(
            [
                lambda: tf.nn.softmax(tf.matmul(v, others, transpose_b=True)) @ others,
                lambda: tf.reduce_sum(tf.math.log(1 + tf.square(v[:, None] - others)), 1) / 7,
                lambda: tf.einsum("ic,jc,jd->id", v, others, others) / 7,
                lambda: tf.one_hot(x.keys, tf.shape(others)[0]) @ others,
            ]
        )()
    )


def sparse(x, rng, k):
    places = tf.cast(tf.stack([tf.range(x.count()), x.keys], 1), tf.int64)
    matrix = tf.SparseTensor(places, x.values[:, 0], tf.cast([x.count(), KEYS], tf.int64))
    dense = rng.choice(
        [
            lambda: tf.sparse.to_dense(matrix)[:, :WIDTH],
            lambda: tf.sparse.sparse_dense_matmul(matrix, np.eye(KEYS, WIDTH, dtype=np.float32)),
            lambda: tf.sparse.reduce_sum(matrix, 1, True) * x.values,
        ]
    )()
    return x.with_values(tf.reshape(dense, [-1, WIDTH]) + x.values)


def text(x, rng, k):
    words = tf.strings.split(tf.strings.reduce_join(tf.as_string(x.keys), separator=" "))
    return Items(x.values, tf.cast(tf.strings.to_hash_bucket_fast(words, KEYS), tf.int32))


def branch(x, rng, k):
    def side():
        y = rng.choice(PLAIN)(x, rng, k)
        return y.values, y.keys

    test = rng.choice([lambda: k > 1, lambda: x.count() > 2])()
    return Items(*tf.cond(test, side, side))


def loop(x, rng, k):
    def step(i, values, keys):
        y = rng.choice([select, cut, mix, order])(Items(values, keys), rng, i)
        return i + 1, y.values, y.keys

    shapes = tuple(map(tf.TensorShape, ([], [None, WIDTH], [None])))
    return Items(*tf.while_loop(lambda i, *_: i < k, step, (0, x.values, x.keys), shapes)[1:])


def unconvertible(x, rng, k):
    spectrum = tf.signal.fft(tf.complex(tf.cast(tf.concat([x.keys, [1]], 0), tf.float32), 0.0))
    return x.with_values(x.values + tf.abs(spectrum[1:, None]) / tf.abs(spectrum[0]))


PLAIN = [select, cut, order, extend, group, mix, mix, pairs, sparse, text]
STEPS = [*PLAIN * 2, branch, branch, loop, unconvertible]


def make_map(seed):
    """A function of whole arrays: values, keys, each row's length, and an integer for each."""
    rng = random.Random(seed)
    is_ragged, returns_ragged = rng.random() < 0.5, rng.random() < 0.4

    def body(row):
        values, keys, n, k = row
        x, steps = (
            Items(values, keys) if is_ragged else Items(values[:n], keys[:n]),
            random.Random(seed),
        )
        for _ in range(steps.randint(1, 4)):
            x = steps.choice(STEPS)(x, steps, k)
        weights = tf.cos(tf.cast(tf.range(x.count()) + x.keys, tf.float32))[:, None]
        return x.values if returns_ragged else tf.reduce_sum(x.values * weights, 0), x.count()

    def function(values, keys, lengths, numbers):
        if is_ragged:
            values, keys = (tf.RaggedTensor.from_tensor(x, lengths) for x in (values, keys))
        spec = tf.RaggedTensorSpec([None, WIDTH], tf.float32, 0) if returns_ragged else tf.float32
        results = tf.map_fn(
            body, (values, keys, lengths, numbers), fn_output_signature=(spec, tf.int32)
        )
        return tf.nest.flatten(results, expand_composites=True)

    return function


@tf.autograph.experimental.do_not_convert
def compare(seed):
    rng = np.random.default_rng(seed)
    room = (6, 200)[seed % 2]

    def batch(lengths):
        rows = len(lengths)
        return [
            rng.uniform(-1, 1, (rows, room, WIDTH)).astype(np.float32),
            rng.integers(0, KEYS, (rows, room), np.int32),
            np.array(lengths, np.int32),
            rng.integers(0, 4, rows, np.int32),
        ]

    short = rng.integers(0, 7, 60)
    batches = [[5, 0, 6, 1], [3, 6, 5], [0, 0], [4], [*short[:20], room, *short[20:]], short]
    flags = [[], ["--memory_budget=0"], [], ["--memory_budget=20000"], ["--max_batch=7"]][seed % 5]
    function = make_map(seed)
    tried = Map(None, *batch([1]), flags=flags, loop=lambda _, inputs: function(*inputs))
    kinds = ["fully hoisted" if "fully hoisted" in tried.summary else "with a loop"]
    for arrays in map(batch, batches):
        # TensorFlow lacks some gradients, and others fail on an empty tensor.
        has_gradients = tried.has_gradients(*arrays)
        tried.assert_agrees(*arrays, gradients=has_gradients)
        kinds += ["batches with gradients"] * has_gradients
    return kinds
