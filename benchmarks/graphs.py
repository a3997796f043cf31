"""Races the graphs that Hoist writes against the other ways to run a per-row function."""

import argparse
import functools
import os
from collections.abc import Callable
from typing import Any

import jax
import matplotlib.figure
import numpy as np
import tensorflow as tf

from benchmarks import timing
from benchmarks.workloads import WORKLOADS, Workload
from tests.support import running, tool

PEERS = ["MapDefun", "tf.map_fn", "tf.vectorized_map"]
OTHERS = ["best of these", "by hand", "XLA", "jax.vmap"]


def runner(graph_def: Any, inputs: list[Any]) -> Callable[[], Any]:
    outputs = sorted(f"{node.name}:0" for node in graph_def.node if node.name.startswith("output_"))
    feeds = {f"input_{i}:0": x for i, x in enumerate(inputs)}
    return functools.partial(running.session(running.load(graph_def)).run, outputs, feeds)


def contenders(work: Workload) -> dict[str, Callable[[], Any]]:
    """Those that can do the work, and get it right."""

    def graph(function: Callable[..., Any]) -> Any:
        return running.graph_of(function, *work.inputs)

    def vectorized(*xs: Any) -> Any:
        return tf.vectorized_map(lambda row: work.body(*row), xs, warn=False)

    loop = graph(lambda *xs: running.map_defun(work.body, list(xs)))
    graphs = {
        "MapDefun": loop,
        "Hoist": tool.optimize(loop)[0],
        "tf.map_fn": graph(lambda *xs: running.map_fn(work.body, xs)),
        "tf.vectorized_map": graph(vectorized),
        "by hand": graph(work.by_hand),
        "XLA": graph(tf.function(work.by_hand, autograph=False, jit_compile=True)),
    }
    runs = {name: runner(graph_def, work.inputs) for name, graph_def in graphs.items()}
    if work.in_jax:
        compiled = jax.jit(jax.vmap(work.in_jax))
        runs["jax.vmap"] = lambda: [np.asarray(compiled(*work.inputs))]
    expected = runs["MapDefun"]()
    for name, run in list(runs.items()):
        try:
            for got, want in zip(run(), expected, strict=True):
                running.assert_same(got, want)
        except (AssertionError, tf.errors.OpError):
            if name == "Hoist":
                raise
            del runs[name]
    return runs


def draw(ratios: dict[str, dict[str, float]], path: str) -> None:
    figure = matplotlib.figure.Figure((8, 7), layout="constrained")
    axes = figure.subplots()
    for name, marker in zip(PEERS + OTHERS[1:], "osD*^v", strict=True):
        axes.plot(
            [row.get(name, np.nan) for row in ratios.values()], list(ratios), marker, label=name
        )
    axes.axvline(1, color="black", linewidth=1)
    axes.set(xscale="log", xlabel="Time over Hoist's time: right of the line, Hoist is faster")
    axes.invert_yaxis()
    axes.grid(axis="y", color="0.9")
    figure.legend(loc="outside upper center", ncols=3)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chart", default="benchmarks.png")
    parser.add_argument("--only", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    args = parser.parse_args()
    ratios = {}
    timing.print_header("Workload", *PEERS, *OTHERS)
    for name in args.only:
        seconds = timing.race(contenders(WORKLOADS[name]()), rounds=5)
        seconds["best of these"] = min(seconds[peer] for peer in PEERS if peer in seconds)
        ratios[name] = {other: time / seconds["Hoist"] for other, time in seconds.items()}
        timing.print_row(name, *(ratios[name].get(other, "-") for other in PEERS + OTHERS))
    columns = [[row[other] for row in ratios.values() if other in row] for other in PEERS + OTHERS]
    timing.print_row(
        "Geometric mean", *(timing.mean_ratio(column) if column else "-" for column in columns)
    )
    draw(ratios, os.path.join(os.environ.get("BUILD_WORKING_DIRECTORY", "."), args.chart))


if __name__ == "__main__":
    main()
