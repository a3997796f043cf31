"""Random loops over rows. Their carries gather, or only seem to."""

import random

import numpy as np
import tensorflow as tf

from tests.support import scheduling

FIRST_SEED = 2_000_000
WIDTH = 3


def _start():
    """Each kind of carry, with the shape that it keeps."""
    return {
        "total": (tf.ones([WIDTH]), [WIDTH]),
        "best": (tf.constant(0.5), []),
        "place": (tf.constant(-1), []),
        "flag": (tf.constant(False), []),
        "count": (tf.constant(0), []),
        "rows": (tf.ones([1, WIDTH]), [None, WIDTH]),
        "list": (tf.TensorArray(tf.float32, 0, True, element_shape=[WIDTH]), None),
    }


def _appended(s, items):
    return {"rows": tf.concat([s["rows"], items], 0)}


def _added_in_a_loop(total, row, i):
    return tf.while_loop(lambda j, _: j < i % WIDTH, lambda j, t: (j + 1, t + row[j]), (0, total))[
        1
    ]


# From the carries, the row and its index to the carries that change.
GATHERING = [
    lambda s, row, i: {"total": s["total"] + row},
    lambda s, row, i: {"total": s["total"] - tf.sin(row)},
    lambda s, row, i: {"total": tf.maximum(s["total"], row)},
    lambda s, row, i: {"total": row * s["total"]},
    lambda s, row, i: {"total": tf.tensor_scatter_nd_add(s["total"], [[i % WIDTH]], row[:1])},
    lambda s, row, i: {"total": tf.where(row < s["total"], row, s["total"])},
    lambda s, row, i: {"total": _added_in_a_loop(s["total"], row, i)},
    lambda s, row, i: {"total": s["total"] + s["best"] * row, "best": row[2]},
    lambda s, row, i: {"best": row[1]},
    lambda s, row, i: {"place": i},
    lambda s, row, i: {"flag": tf.constant(True)},
    lambda s, row, i: {"flag": s["flag"] | (row[2] > 0)},
    lambda s, row, i: {"flag": tf.cond(s["flag"], lambda: s["flag"], lambda: row[1] > 0)},
    lambda s, row, i: {"count": s["count"] + 1},
    lambda s, row, i: {"count": s["count"] - 2, "place": s["place"] + i},
    lambda s, row, i: _appended(s, row[None]),
    lambda s, row, i: _appended(s, tf.stack([row, -row])[: tf.cast(row[1] > 0, tf.int32) + 1]),
    lambda s, row, i: {"list": s["list"].write(s["list"].size(), 2 * row)},
    lambda s, row, i: {"list": s["list"].write(s["list"].size(), row), "count": s["count"] + 1},
]
WITH_STATE = [
    lambda s, row, i: {"total": row - s["total"]},
    lambda s, row, i: {"total": s["total"] + s["best"]},
    lambda s, row, i: {"total": s["total"] + tf.cast(s["count"], tf.float32)},
    lambda s, row, i: {"flag": tf.constant(False)},
    lambda s, row, i: {"flag": row[0] > 0},
    lambda s, row, i: {"place": s["list"].size()},
    lambda s, row, i: {"place": tf.shape(s["rows"])[0]},
    lambda s, row, i: {"rows": tf.concat([row[None], s["rows"]], 0)},
    lambda s, row, i: _appended(s, s["total"][None]),
]
CONDITIONS = [
    lambda s, row, i: row[0] > 0,
    lambda s, row, i: row[1] <= row[2],
    lambda s, row, i: tf.equal(i % 2, 0),
]
CONDITIONS_ON_STATE = [
    lambda s, row, i: s["flag"],
    lambda s, row, i: s["count"] < 2,
    lambda s, row, i: row[0] > s["best"],
]


def _nothing(s, row, i):
    return {}


def _branch(test, taken, other):
    """As AutoGraph does, the If gives only the carries that a branch changes."""

    def statement(s, row, i):
        with tf.Graph().as_default():
            trial = {name: value for name, (value, _) in _start().items()}, tf.ones([WIDTH]), 0
            names = [*taken(*trial), *other(*trial)]
        kept = {name: s[name] for name in names}
        return tf.cond(
            test(s, row, i), lambda: kept | taken(s, row, i), lambda: kept | other(s, row, i)
        )

    return statement


def _contest(rng):
    compare = rng.choice([tf.greater, tf.greater_equal, tf.less, tf.less_equal])
    side = rng.choice([1, -1])
    beside = rng.choice([_nothing, lambda s, row, i: {"place": i}, _statement(rng, 0)])
    return _branch(
        lambda s, row, i: compare(*[row[0], s["best"]][::side]),
        lambda s, row, i: beside(s, row, i) | {"best": row[0]},
        _nothing,
    )


def _statement(rng, depth):
    kind = rng.random()
    if depth and kind < 0.45:
        test = rng.choice(CONDITIONS_ON_STATE if rng.random() < 0.1 else CONDITIONS)
        other = _statement(rng, depth - 1) if rng.random() < 0.3 else _nothing
        return _branch(test, *rng.sample([_statement(rng, depth - 1), other], 2))
    if depth and kind < 0.6:
        return _contest(rng)
    return rng.choice(WITH_STATE if rng.random() < 0.12 else GATHERING)


def _write_at_count(s, row, i):
    return {"list": s["list"].write(s["count"], row), "count": s["count"] + 1}


def _range(rng, rows):
    """Where the index starts, its step, and whether it goes on."""
    step, margin = rng.choice([1, 1, 1, 2, 3]), rng.choice([0, 0, 1, 2])
    return rng.choice(
        [
            (margin, step, lambda i: i < rows),
            (margin, step, lambda i: rows - 1 >= i),
            (0, step, lambda i: i + margin < rows),
            (rows - 1, -step, lambda i: i >= margin),
            (rows - 1 - margin, -step, lambda i: i > -1),
        ]
    )


def _loop(seed, x):
    rng = random.Random(seed)
    statements = [_statement(rng, 2) for _ in range(rng.randint(1, 3))]
    if rng.random() < 0.05:
        statements = [_branch(CONDITIONS[0], _write_at_count, _nothing)] * rng.randint(1, 2)
    first, step, goes_on = _range(rng, tf.shape(x)[0])

    def body(i, s):
        row = x[i]
        for statement in statements:
            s = s | statement(s, row, i)
        return i + step, s

    start = _start()
    i, s = tf.while_loop(
        lambda i, _: goes_on(i),
        body,
        (first, {name: value for name, (value, _) in start.items()}),
        (tf.TensorShape([]), {name: tf.TensorShape(shape) for name, (_, shape) in start.items()}),
    )
    return [i, *(s | {"list": s["list"].stack()}).values()]


def compare(seed):
    """Rounded rows have ties."""
    rng = np.random.default_rng(seed)
    x = np.float32(rng.integers(-3, 4, (7, WIDTH)) / 2)
    flags = [f"--max_batch={seed % 3 + 2}"] if seed % 7 == 0 else []
    work = scheduling.Map(None, x, flags=flags, loop=lambda _, inputs: _loop(seed, *inputs))
    if work.rewritten == work.original:
        return ["the loop stays"]
    work.assert_agrees(x, gradients=work.has_gradients(x))
    wild = np.where(rng.random(x.shape) < 0.2, np.nan, x)
    for rows in (x[:0], x[:1], x[1:], wild):
        work.assert_agrees(rows, gradients=False)
    return ["partly hoisted" if "left in" in work.summary else "fully hoisted"]
