"""Makes from a seed a map whose rows may be large, share a table, or differ in length or time."""

import dataclasses
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

# Each batch's loop should take some milliseconds.
MOST_ELEMENTS = 1 << 23


@dataclasses.dataclass
class Row:
    """What a body sees. `own` and `table` have one shape, and `n` is at most their length."""

    own: Any
    n: Any
    scale: Any
    trips: Any
    table: Any

    @property
    def length(self) -> int:
        return int(self.table.shape[0])

    @property
    def place(self) -> Any:
        return self.n % self.length


def first_of(x: Any) -> Any:
    """One number of each item."""
    return x if x.shape.rank == 1 else x[:, 0]


def one_hot_product(r: Row) -> Any:
    return tf.tensordot(tf.one_hot([r.place, r.place // 2], r.length), r.table, 1)


def updated(r: Row) -> Any:
    return tf.tensor_scatter_nd_update(r.table, [[r.place]], r.table[:1] * r.scale)


def pairs(r: Row) -> Any:
    x = first_of(r.own)[:256]
    return x[:, None] - x[None]


SOURCES: dict[str, Callable[[Row], Any]] = {
    "own": lambda r: r.own,
    "scaled_table": lambda r: r.table * r.scale,
    "own_minus_table": lambda r: r.own - r.table,
    "prefix": lambda r: r.own[: r.n],
    "suffix": lambda r: r.own[r.length - r.n :],
    "table_prefix": lambda r: r.table[: r.n],
    "table_window": lambda r: r.table[r.place // 2 : r.place // 2 + 8],
    "table_run": lambda r: r.table[r.trips : r.trips + r.n],
    "range": lambda r: tf.cast(tf.range(r.n), tf.float32) / r.length,
    "gathered": lambda r: tf.gather(r.table, tf.range(r.n)),
    "own_mask": lambda r: tf.boolean_mask(r.own, first_of(r.own) > r.scale),
    "table_mask": lambda r: tf.boolean_mask(r.table, first_of(r.table) > 2 * r.scale),
    "rolled": lambda r: tf.roll(r.table, r.n, 0),
    "one_hot": one_hot_product,
    "updated": updated,
    "pairs": pairs,
}


def iterate(r: Row, x: Any) -> Any:
    def step(i: Any, y: Any) -> Any:
        return i + 1, tf.ensure_shape(tf.sin(y) + 0.1, x.shape)

    return tf.while_loop(lambda i, _: i < r.trips, step, (0, x))[1]


def project(_: Row, x: Any) -> Any:
    x = x[:, None] if x.shape.rank == 1 else x
    width = x.shape[1]
    return x @ (np.cos(np.arange(width * 8, dtype=np.float32)).reshape(width, 8) / width)


STEPS: dict[str, Callable[[Row, Any], Any]] = {
    "affine": lambda r, x: x * r.scale + 1,
    "tanh": lambda _, x: tf.tanh(x),
    "lgamma": lambda _, x: tf.math.lgamma(tf.abs(x) + 3),
    "square": lambda _, x: tf.square(x),
    "centre": lambda _, x: x - tf.reduce_mean(x, 0),
    "softmax": lambda _, x: tf.nn.softmax(x),
    "project": project,
    "cumsum": lambda r, x: tf.cumsum(x) / r.length,
    "reverse": lambda _, x: x[::-1],
    "concat": lambda _, x: tf.concat([x, -x], 0),
    "branch": lambda r, x: tf.cond(r.scale > 1, lambda: tf.exp(-tf.abs(x)), lambda: x),
    "iterate": iterate,
}

SINKS: dict[str, Callable[[Any], Any]] = {
    "sum": lambda x: tf.reduce_sum(tf.abs(x)),
    "sum_of_items": lambda x: tf.reduce_sum(x, 0),
    "max": lambda x: tf.reduce_max(x, 0),
    "mean": lambda x: tf.reduce_mean(x, 0),
    "head": lambda x: tf.reduce_sum(x[:4], 0),
    "all": lambda x: x if x.shape.is_fully_defined() else tf.reduce_min(x),
}


def counts(spread: str, most: int, rows: int, numbers: np.random.Generator) -> Any:
    low, high = {"alike": (most - most // 4, most), "any": (1, most)}.get(spread, (1, min(most, 4)))
    drawn = numbers.integers(low, high + 1, rows, np.int32)
    if spread == "one_long":
        drawn[numbers.integers(rows)] = most
    return drawn


@dataclasses.dataclass
class Program:
    description: str
    function: Callable[..., Any]
    inputs: list[Any]


def make(seed: int) -> Program:
    rng, numbers = random.Random(seed), np.random.default_rng(seed)
    shape = (rng.choice([16, 128, 1024, 8192, 65536]), *rng.choice([(), (), (4,), (32,)]))
    shape = shape[:1] if np.prod(shape) > MOST_ELEMENTS // 16 else shape
    rows = min(rng.choice([64, 512, 4096]), MOST_ELEMENTS // int(np.prod(shape)))
    source, sink = rng.choice(list(SOURCES)), rng.choice(list(SINKS))
    steps = rng.sample(list(STEPS), rng.randint(0, 3))
    spread = rng.choice(["short", "alike", "any", "one_long"])
    if source == "pairs":
        rows = min(rows, 512)
    table = numbers.standard_normal(shape, np.float32)

    def body(arguments: Any) -> Any:
        own, n, scale, trips = arguments
        row = Row(own, n, scale, trips, tf.constant(table))
        x = SOURCES[source](row)
        for step in steps:
            x = STEPS[step](row, x)
        return SINKS[sink](x)

    inputs = [
        numbers.standard_normal((rows, *shape), np.float32),
        counts(spread, shape[0], rows, numbers),
        numbers.standard_normal(rows, np.float32),
        counts(spread, 200 if spread == "one_long" else 8, rows, numbers),
    ]
    return Program(
        f"{rows} x {list(shape)}, {spread}: {', '.join([source, *steps, sink])}",
        lambda *xs: tf.map_fn(body, xs, fn_output_signature=tf.float32),
        inputs,
    )
