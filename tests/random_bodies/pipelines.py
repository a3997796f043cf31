"""Makes input pipelines of random stages, and compares each with its rewrite.

Usage: tools/bazel run //tests/random_bodies:pipelines -- [--first=N] [--count=N]
"""

import argparse
import collections
import random
import traceback

import numpy as np
import tensorflow as tf

import hoist
from tests.support import running

Dataset = tf.data.Dataset
WORDS = ["a", "bb", "ccc", "dd"]

# Between stages, an element is a pair of a float vector of 3 and an int64 scalar.
MAPS = [
    lambda x, i: (tf.sin(x) * 2, i + 1),
    lambda x, i: (x - tf.reduce_mean(x), i * 3 % 17),
    lambda x, i: (tf.gather(x, [2, 0, 1]) + tf.one_hot(i % 3, 3), i),
    lambda x, i: (tf.cond(i % 2 == 0, lambda: -x, lambda: tf.sort(x)), i // 2),
    lambda x, i: (x + tf.reduce_sum(x[: i % 4]), i),
    lambda x, i: (tf.debugging.check_numerics(x, ""), i),
    lambda x, i: (x, tf.strings.to_number(tf.strings.as_string(i), tf.int64)),
    lambda x, i: (x, tf.cast(tf.strings.length(tf.io.serialize_tensor(i)), tf.int64) + i),
]
TO_OWN_LENGTHS = [
    lambda x, i: (x[: i % 4], i),
    lambda x, i: (tf.range(i % 5) + i, x),
    lambda x, i: (
        tf.strings.split(tf.strings.reduce_join(tf.gather(WORDS, tf.range(i % 4)), separator=" ")),
        i,
    ),
    lambda x, i: (tf.tile(x[None], [i % 3, 1]), x[: i % 2]),
]


def source(r):
    count = r.choice([0, 1, 5, 33, 64, 150])
    x = np.random.default_rng(r.getrandbits(32)).standard_normal([count, 3], np.float32)
    kind = r.randrange(5)
    if kind == 0:
        numbers = Dataset.range(r.randrange(3), count * 2, r.randrange(1, 4))
        return numbers.map(lambda i: (tf.cast([i, -i, i % 3], tf.float32) / 9, i))
    if kind == 1:
        windows = Dataset.from_tensor_slices(x[:, 0]).window(
            3, r.randrange(1, 4), r.randrange(1, 3), True
        )
        return windows.flat_map(lambda w: w.batch(3)).map(
            lambda w: (tf.ensure_shape(w, [3]), tf.argmax(w))
        )
    if kind == 2:
        return Dataset.from_tensor_slices(x).enumerate().map(lambda i, x: (x, i))
    return Dataset.from_tensor_slices((x, np.arange(count)))


def mapped(r, dataset, functions=MAPS):
    return dataset.map(r.choice(functions), r.choice([None, None, 2, tf.data.AUTOTUNE]))


def expanded(r, dataset):
    def inner(x, i):
        return mapped(
            random.Random(seed), Dataset.from_tensor_slices((tf.stack([x, -x]), [i, i + 1]))
        )

    seed = r.random()
    if r.random() < 0.5:
        return dataset.flat_map(inner)
    return dataset.interleave(inner, r.randrange(2, 4), r.randrange(1, 3), r.choice([None, 2]))


def filtered(r, dataset):
    modulus = r.choice([1, 2, 3, 50])
    return dataset.filter(lambda _, i: i % modulus == 1)


# They suit elements of any kind.
POSITIONAL = [
    lambda r, d: d.shuffle(r.choice([1, 7, 500]), r.randrange(1, 99), r.random() < 0.5),
    # TensorFlow itself fails on a shuffle that is repeated 0 times.
    lambda r, d: d.repeat(r.randrange(1, 4)),
    lambda r, d: d.repeat().take(r.randrange(200)) if d.cardinality() > 0 else d,
    lambda r, d: d.take(r.randrange(100)),
    lambda r, d: d.skip(r.randrange(9)),
    lambda r, d: d.shard(2, r.randrange(2)),
    lambda r, d: d.prefetch(r.choice([1, 9, tf.data.AUTOTUNE])),
    lambda r, d: d.with_options(tf.data.Options()),
    lambda r, d: d.cache(),
    lambda r, d: d.concatenate(d),
]
STAGES = [
    *[mapped] * 8,
    *POSITIONAL,
    expanded,
    filtered,
    filtered,
    lambda r, d: d.concatenate(mapped(r, source(r))),
    lambda r, d: Dataset.zip(d, mapped(r, source(r))).map(lambda a, b: (a[0] + b[0], a[1] + b[1])),
    lambda r, d: d.batch(r.randrange(1, 5)).unbatch(),
]


def pipeline(seed):
    r = random.Random(seed)
    dataset = source(r)
    for _ in range(r.randrange(1, 6)):
        dataset = r.choice(STAGES)(r, dataset)
    size, drops = r.choice([1, 3, 32, 40, 256]), r.random() < 0.3
    end = r.randrange(10)
    if end < 5:
        return dataset.batch(size, drops, r.choice([None, None, 2]))
    if end == 5:
        return dataset
    dataset = mapped(r, dataset, TO_OWN_LENGTHS)
    if r.random() < 0.5:
        dataset = r.choice(POSITIONAL)(r, dataset)
    if end == 6:
        return dataset.bucket_by_sequence_length(lambda x, _: tf.shape(x)[0], [2], [size, 2])
    return (
        dataset.ragged_batch(size, drops)
        if end == 7
        else dataset.padded_batch(size, drop_remainder=drops)
    )


def compare(seed):
    """Returns whether it was rewritten. Two epochs must agree, element by element."""
    given = pipeline(seed)
    rewritten = hoist.optimize_dataset(given, warn=False)
    if rewritten is given:
        return False
    # Those two share the state that reshuffles each epoch.
    original = pipeline(seed)
    assert rewritten.element_spec == original.element_spec
    if original.cardinality() != tf.data.UNKNOWN_CARDINALITY:
        assert rewritten.cardinality() == original.cardinality()
    for _ in range(2):
        epochs = (tf.nest.flatten(list(d), expand_composites=True) for d in (rewritten, original))
        for got, want in zip(*epochs, strict=True):
            running.assert_same(got, want)
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=2000)
    flags = parser.parse_args()
    outcomes = collections.Counter()
    for seed in range(flags.first, flags.first + flags.count):
        try:
            outcomes["rewritten, and agrees" if compare(seed) else "unchanged"] += 1
        except Exception:
            outcomes["FAILS"] += 1
            print(f"seed {seed}: {traceback.format_exc()[-600:]}", flush=True)
    print(dict(outcomes))
    return "FAILS" in outcomes


if __name__ == "__main__":
    raise SystemExit(main())
