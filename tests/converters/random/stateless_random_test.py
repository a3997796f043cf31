import numpy as np
import tensorflow as tf

from tests.support.differential import as_test, body, op
from tests.support.inputs import Batched, Constant, Uniform, floats, ints, rows

SEEDS = Batched(rows([0, 0], [-1, 2**31 - 1], [-(2**31), 7]))
WIDE_SEEDS = Batched(rows([1, 2], [-1, 2**63 - 1], [-(2**40), 2**33], dtype=np.int64))
KEYS = rows([1], [2**64 - 1], [2**40 + 5], dtype=np.uint64)
# These carry from word to word, and wrap around.
COUNTERS = rows([2**32 - 1, 0], [2**64 - 1, 2**32 - 1], [2**64 - 2, 2**64 - 1], dtype=np.uint64)
PHILOX = Constant(1)
SHAPE = Constant([3, 3])


def keyed(name, *bounds, shape=SHAPE, **options):
    return op(name, shape, Batched(KEYS), Batched(COUNTERS), PHILOX, *bounds, **options)


def in_every_dtype(draw, *dtypes):
    return lambda key, counter: [
        draw(shape=[9], key=key, counter=counter, alg=1, dtype=dtype) for dtype in dtypes
    ]


def augment(image, seed):
    first, second = tf.unstack(tf.random.split(seed))
    image = tf.image.stateless_random_brightness(image, 0.2, first)
    return image + tf.random.stateless_normal([3], tf.random.fold_in(second, 5), stddev=0.1)


def unconverted(seed):
    return [
        tf.random.stateless_gamma([2], seed, 1.5) * 2,
        tf.random.stateless_poisson([2], seed, 3.0) * 2,
        tf.random.stateless_binomial([2], seed, 9.0, 0.5) * 2,
        tf.random.stateless_categorical([[0.0, 1.0]], 2, seed) * 2,
        tf.random.stateless_truncated_normal([2], seed) * 2,
        tf.random.stateless_parameterized_truncated_normal([2], seed) * 2,
    ]


FLOATS = [tf.half, tf.bfloat16, tf.float32, tf.float64]
INTEGERS = [tf.int32, tf.uint32, tf.int64, tf.uint64]
BOTH = [Batched(KEYS), Batched(COUNTERS)]

CASES = [
    op("StatelessRandomGetKeyCounter", SEEDS),
    op("StatelessRandomGetKeyCounterAlg", WIDE_SEEDS),
    op("StatelessRandomUniformV2", Uniform([2, 3]), KEYS, COUNTERS, Uniform(3), exact=True),
    op("StatelessRandomUniformV2", SHAPE, *BOTH, Batched(rows(1, 3, 1)), stays="'alg' differs"),
    keyed("StatelessRandomUniformV2", shape=Constant([2, 0])),
    keyed("StatelessRandomUniformV2", shape=Constant([1025]), stays="more than 1024"),
    keyed("StatelessRandomNormalV2", shape=Uniform(np.array([5], np.int64))),
    keyed("StatelessRandomUniformFullIntV2", shape=Constant([])),
    keyed(
        "StatelessRandomUniformIntV2",
        rows(-(2**31), 0, -5),
        rows(2**31 - 1, 1, 5),
        shape=Constant([0]),
    ),
    keyed(
        "StatelessRandomUniformIntV2",
        Batched(rows(-(2**31), 0, -5)),
        Batched(rows(2**31 - 1, 1, 5)),
        rejects=[[KEYS, COUNTERS, rows(0, 2, 0), rows(1, 1, 1)]],
    ),
    op("StatelessRandomUniform", SHAPE, WIDE_SEEDS, exact=True),
    op("StatelessRandomNormal", Constant([]), SEEDS, dtype=tf.float64),
    op("StatelessRandomUniformFullInt", SHAPE, SEEDS, dtype=tf.int32),
    op(
        "StatelessRandomUniformInt",
        SHAPE,
        Uniform([3, 4]),
        rows(-(2**63), 0, -5, dtype=np.int64),
        rows(2**63 - 1, 1, 2**40, dtype=np.int64),
    ),
    body(
        "uniform_dtypes",
        in_every_dtype(tf.raw_ops.StatelessRandomUniformV2, *FLOATS),
        *BOTH,
        exact=True,
    ),
    body("normal_dtypes", in_every_dtype(tf.raw_ops.StatelessRandomNormalV2, *FLOATS), *BOTH),
    body(
        "full_int_dtypes",
        in_every_dtype(tf.raw_ops.StatelessRandomUniformFullIntV2, *INTEGERS),
        *BOTH,
    ),
    body(
        "explicit_philox",
        lambda seed: tf.random.stateless_uniform([2], seed, 3, 9, tf.int32, alg="philox"),
        Batched(ints(0, 99, 2)),
        needs="batch",
    ),
    body("augment", augment, Batched(floats(2, 2, 3)), SEEDS, needs="batch"),
    body("unconverted", unconverted, SEEDS, stays="no converter for StatelessRandomGamma"),
]
test_case = as_test(CASES)
