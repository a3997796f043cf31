"""Tests the cost model: times and weighs generated maps against their loops, as stock graphs."""

import argparse
import multiprocessing
import statistics
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

import hoist
from benchmarks import costly_bodies, timing
from benchmarks.graph_calls import loaded, peak_megabytes
from tests.support import running

FLOOR = 0.9
MORE_MEGABYTES = 256


class Result(NamedTuple):
    description: str
    # The loop's time over the rewrite's.
    ratio: float
    expected_ratio: float
    more_megabytes: float


def check(got: Any, want: Any, original: Any, program: costly_bodies.Program) -> None:
    # Sums of up to a million floats, in another order.
    tolerance = {"rtol": 1e-3, "atol": 1e-3 * np.abs(want[np.isfinite(want)]).max(initial=1)}
    if not np.allclose(got, want, equal_nan=True, **tolerance):
        # Grappler makes tanh(max(x)) of max(tanh(x)), which is wrong where x is empty.
        with running.session(running.load(original), grappler=False) as session:
            want = session.run(
                "output_0:0", {f"input_{i}:0": x for i, x in enumerate(program.inputs)}
            )
    np.testing.assert_allclose(got, want, err_msg=program.description, **tolerance)


def measure(seed: int) -> Result:
    program = costly_bodies.make(seed)
    original = running.graph_of(program.function, *program.inputs)
    rewritten, report = hoist.optimize(original)
    inputs = [tf.constant(x) for x in program.inputs]
    calls = {
        "loop": loaded(running.renamed(original), inputs),
        "hoist": loaded(running.renamed(rewritten), inputs),
    }
    check(calls["hoist"]().numpy(), calls["loop"]().numpy(), original, program)
    seconds = timing.race(calls, rounds=5)
    estimate = report.loops[0].estimate
    return Result(
        f"{seed}: {program.description}",
        seconds["loop"] / seconds["hoist"],
        estimate.seconds_before / estimate.seconds_after if estimate else 1.0,
        peak_megabytes(calls["hoist"]) - peak_megabytes(calls["loop"]),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="a seed")
    parser.add_argument("--count", type=int, default=200)
    args = parser.parse_args()
    timing.print_header("Map", "Times as fast", "Expected", "More MB")
    results = []
    # TensorFlow keeps something of every graph.
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=20) as pool:
        for result in pool.imap(measure, range(args.first, args.first + args.count)):
            timing.print_row(*result)
            results.append(result)
    ratios = [result.ratio for result in results]
    holds = sum(r.ratio >= FLOOR and r.more_megabytes <= MORE_MEGABYTES for r in results)
    print(
        f"\n{holds} of {len(results)} have at least {FLOOR} of the loop's speed and at most"
        f" {MORE_MEGABYTES} MB more. Geometric mean {timing.mean_ratio(ratios):.2f},"
        f" median {statistics.median(ratios):.2f}, worst {min(ratios):.2f};"
        f" most memory {max(r.more_megabytes for r in results):.0f} MB more."
    )


if __name__ == "__main__":
    main()
