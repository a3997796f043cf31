"""Draws cannot be compared one by one, so these tests compare their distributions."""

import itertools

import numpy as np
import pytest
import tensorflow as tf

from tests.support import running, tool
from tests.support.inputs import rows

raw = tf.raw_ops
REPEATS = 500
SHAPE = [2, 3]
RATES = rows([1.0, 9.0, 30.0], [4.0, 60.0, 2.0], [20.0, 0.5, 7.0])
LOGITS = rows([[0.0, 3, 0], [3, 0, 0]], [[0, 0, 3], [0, 3, 0]], [[3, 0, 0], [0, 0, -np.inf]])

# The op, a function that calls it, and three rows for each argument.
DRAWS = [
    ("RandomUniform", lambda: raw.RandomUniform(shape=SHAPE, dtype=tf.half)),
    ("RandomStandardNormal", lambda: tf.random.normal(tf.constant(SHAPE, tf.int64))),
    ("TruncatedNormal", lambda: tf.random.truncated_normal([])),
    (
        "RandomUniformInt",
        lambda low, high: raw.RandomUniformInt(shape=SHAPE, minval=low, maxval=high),
        rows(-3, 0, -(2**31)),
        rows(4, 2, 2**31 - 1),
    ),
    (
        "RandomUniformInt",
        lambda high: tf.random.uniform([], -(2**62), high, tf.int64),
        rows(0, 2**62, -(2**62) + 2**40, dtype=np.int64),
    ),
    ("RandomGamma", lambda alpha: raw.RandomGamma(shape=SHAPE, alpha=alpha), RATES),
    (
        "RandomPoissonV2",
        lambda rate: raw.RandomPoissonV2(shape=tf.zeros([0], tf.int32), rate=rate),
        RATES,
    ),
    ("Multinomial", lambda logits: raw.Multinomial(logits=logits, num_samples=3), LOGITS),
    (
        "ParameterizedTruncatedNormal",
        lambda mean, top: raw.ParameterizedTruncatedNormal(
            shape=[3, 2], means=mean, stdevs=2.0, minvals=[-1.0], maxvals=top
        ),
        RATES / 10,
        rows(1.0, 3.0, 9.0),
    ),
    ("RandomShuffle", lambda x: raw.RandomShuffle(value=x), np.stack([RATES, RATES * 3], -1)),
]
TESTED_OPS = [name for name, *_ in DRAWS]


def rewrite(function, arrays, shapes="batch", batched=None, flags=()):
    """The loop over `x` and the `batched` arguments, its rewrite, and the summary."""
    batched = range(len(arrays)) if batched is None else batched
    with tf.Graph().as_default() as original:
        inputs = [
            running.placeholder(array if i in batched else array[0], shapes, i in batched, f"in{i}")
            for i, array in enumerate(arrays)
        ]

        def per_row(_, *sliced):
            own = dict(zip(batched, sliced, strict=True))
            return function(*(own.get(i, x) for i, x in enumerate(inputs)))

        x = running.placeholder(np.zeros(3), name="x")
        tf.identity(running.map_defun(per_row, [x, *(inputs[i] for i in batched)])[0], name="y")
    rewritten, summary = tool.optimize(original.as_graph_def(), *flags)
    return original, running.load(rewritten), summary


def run(graph, arrays, batched, repeats):
    feeds = {"x:0": np.zeros(3 * repeats)}
    for i, array in enumerate(arrays):
        feeds[f"in{i}:0"] = array[np.arange(3 * repeats) % 3] if i in batched else array[0]
    with running.session(graph) as session:
        return session.run("y:0", feeds)


def assert_alike(actual, expected):
    """Each element of each kind of row has the same distribution."""
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    actual, expected = (x.reshape(REPEATS, -1) for x in (actual, expected))
    below = [np.mean(x[:, None] <= expected[::10], axis=0) for x in (actual, expected)]
    # Chance exceeds this for one element in a billion.
    assert np.abs(below[0] - below[1]).max() < 0.21


@pytest.mark.parametrize("draw", DRAWS, ids=TESTED_OPS)
def test_each_row_draws_from_its_own_distribution(draw):
    name, function, *arrays = draw
    places = range(len(arrays))
    mixes = [mix for n in range(len(arrays) + 1) for mix in itertools.combinations(places, n)]
    for shapes, mix in itertools.product(
        ["batch", "rank" if name == "RandomShuffle" else "none"], mixes
    ):
        original, rewritten, summary = rewrite(function, arrays, shapes, mix)
        assert tool.count_ops(original.as_graph_def(), name)
        assert "fully hoisted" in summary, summary
        assert_alike(run(rewritten, arrays, mix, REPEATS), run(original, arrays, mix, REPEATS))
        if shapes == "batch":
            running.assert_same(run(rewritten, arrays, mix, 0), run(original, arrays, mix, 0))


def test_shuffle_keeps_the_items_of_each_row():
    words = rows(["a", "b", "c"], ["d", "e", "f"], ["g", "h", "i"])
    _, rewritten, _ = rewrite(tf.random.shuffle, [words])
    running.assert_same(np.sort(run(rewritten, [words], [0], 9)), np.tile(words, (9, 1)))


def test_an_empty_range_still_fails():
    tops = rows(3, -1, 3)
    _, rewritten, _ = rewrite(lambda top: tf.random.uniform([], 0, top, tf.int32), [tops])
    with pytest.raises(tf.errors.InvalidArgumentError, match="minval < maxval"):
        run(rewritten, [tops], [0], 1)


def test_gamma_has_the_gradient_of_its_draws():
    _, graph, _ = rewrite(lambda alpha: raw.RandomGamma(shape=[2], alpha=alpha), [RATES])
    with graph.as_default():
        alpha, y = graph.get_tensor_by_name("in0:0"), graph.get_tensor_by_name("y:0")
        expected = tf.reduce_sum(raw.RandomGammaGrad(alpha=alpha[:, None], sample=y), 1)
        fetches = [tf.gradients(y, alpha)[0], expected]
    with running.session(graph) as session:
        running.assert_same(*session.run(fetches, {alpha: RATES, "x:0": np.zeros(3)}))


def test_a_fixed_seed_is_batched_on_request_and_stays_fixed():
    def shuffle(x):
        return raw.RandomShuffle(value=x, seed=1, seed2=2)

    assert "fixed seed" in rewrite(shuffle, [RATES])[2]
    _, graph, summary = rewrite(shuffle, [RATES], flags=["--batch_seeded_random"])
    assert "fully hoisted" in summary
    running.assert_same(run(graph, [RATES], [0], 9), run(graph, [RATES], [0], 9))
