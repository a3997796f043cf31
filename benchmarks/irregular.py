"""Times maps over 256 rows of their own sizes against their loops, as stock graphs."""

import argparse
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

import hoist
from benchmarks import graph_calls, irregular_bodies, timing
from tests.support import running

ROWS = 256


def counts_up_to(most: int) -> Any:
    return np.random.default_rng(most).integers(0, most + 1, ROWS, np.int32)


def with_one_long_row() -> Any:
    counts = counts_up_to(8)
    counts[ROWS // 3] = 1024
    return counts


LENGTHS = {
    "Up to 8": counts_up_to(8),
    "Up to 64": counts_up_to(64),
    "Up to 512": counts_up_to(512),
    "One of 1,024": with_one_long_row(),
}


def over_padded_rows(make: Callable[[Any], irregular_bodies.Program], counts: Any) -> Any:
    body, arrays = make(counts)
    return lambda *xs: running.map_fn(body, list(xs)), arrays


def over_ragged_rows(body: Callable[[Any], Any], counts: Any) -> Any:
    def function(values: Any, lengths: Any) -> Any:
        rows = tf.RaggedTensor.from_row_lengths(values, lengths, validate=False)
        return [tf.map_fn(body, rows).values]

    values = np.random.default_rng(0).random((counts.sum(), 4), np.float32)
    return function, [values, counts.astype(np.int64)]


MAPS = {
    **{
        name: functools.partial(over_padded_rows, make)
        for name, make in irregular_bodies.PROGRAMS.items()
    },
    "ragged_centre": functools.partial(over_ragged_rows, lambda x: x - tf.reduce_mean(x, 0)),
    "ragged_sort": functools.partial(
        over_ragged_rows, lambda x: tf.cumsum(tf.gather(x, tf.argsort(x[:, 0])))
    ),
}


def measure(function: Callable[..., Any], arrays: list[Any]) -> tuple[float, float]:
    """The loop's time over the rewrite's, and how many more megabytes that needs."""
    original = running.graph_of(function, *arrays)
    inputs = [tf.constant(x) for x in arrays]
    calls = {
        name: graph_calls.loaded(running.renamed(graph), inputs)
        for name, graph in {"loop": original, "hoist": hoist.optimize(original)[0]}.items()
    }
    running.assert_same(calls["hoist"]().numpy(), calls["loop"]().numpy())
    seconds = timing.race(calls, rounds=5)
    more = graph_calls.peak_megabytes(calls["hoist"]) - graph_calls.peak_megabytes(calls["loop"])
    return seconds["loop"] / seconds["hoist"], more


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(MAPS))
    timing.print_header("Times as fast, by the items in a row", *LENGTHS, "Most MB more")
    table = []
    for name in parser.parse_args().names:
        ratios, more = zip(*(measure(*MAPS[name](n)) for n in LENGTHS.values()), strict=True)
        timing.print_row(f"`{name}`", *ratios, round(max(more)))
        table.append(ratios)
    timing.print_row("Geometric mean", *map(timing.mean_ratio, zip(*table, strict=True)), "")


if __name__ == "__main__":
    main()
