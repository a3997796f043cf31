"""The time and the memory that optimize_graph itself takes, as a whole process."""

import pathlib
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Any

import tensorflow as tf

from benchmarks import large_graphs, timing
from tests.support import tool

# A child starts with its parent's peak memory, so a small process stands in between.
MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stderr=subprocess.DEVNULL).pid, 0)
assert status == 0
print(time.perf_counter() - start, usage.ru_maxrss * 1024)
"""


def measure(graph: Any, runs: int) -> tuple[float, float]:
    """Median seconds, and peak bytes."""
    with tempfile.TemporaryDirectory() as folder:
        pathlib.Path(folder, "in.pb").write_bytes(graph.SerializeToString())
        command = [
            sys.executable,
            "-Sc",
            MEASURE,
            tool.TOOL,
            f"--input={folder}/in.pb",
            f"--output={folder}/out.pb",
            "--strict",
        ]
        samples = [list(map(float, subprocess.check_output(command).split())) for _ in range(runs)]
    return statistics.median(seconds for seconds, _ in samples), samples[0][1]


def vectorized_map_seconds(nodes: int) -> float:
    """Its conversion alone, of the body that `large_graphs.with_nodes` has."""
    moments = []

    def body(row: Any) -> Any:
        y = row
        for i in range(nodes):
            y = y + row if i % 2 else tf.tanh(y)
        moments.append(time.perf_counter())
        return y

    def convert(x: Any) -> None:
        tf.vectorized_map(body, x)
        moments.append(time.perf_counter())

    tf.function(convert, autograph=False).get_concrete_function(
        tf.TensorSpec([None, large_graphs.WIDTH])
    )
    return moments[1] - moments[0]


def main() -> None:
    ours, _ = measure(large_graphs.with_nodes(10_000), runs=15)
    theirs = statistics.median(vectorized_map_seconds(10_000) for _ in range(3))
    print(f"10,000 nodes: {ours * 1e3:.0f} ms; tf.vectorized_map takes {theirs / ours:.1f}x")

    timing.print_header("From 10,000 to 100,000", "Time grows by", "Memory grows by")
    for name, make in large_graphs.GROWING.items():
        small, large = measure(make(10_000), runs=15), measure(make(100_000), runs=5)
        timing.print_row(name, large[0] / small[0], large[1] / small[1])

    seconds, peak = measure(large_graphs.with_nodes(1_000_000), runs=1)
    print(f"\nA million nodes: {seconds:.1f} s, {peak / 1e6:.0f} MB")
    _, peak = measure(large_graphs.with_weights(500), runs=1)
    print(f"500 MB of weights: peak memory {peak / 500e6:.2f} times the file")


if __name__ == "__main__":
    main()
