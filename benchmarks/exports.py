"""The workloads as a loop and as its rewrite, under XLA, TensorFlow Lite and ONNX Runtime."""

import argparse
import functools
from typing import Any

import tensorflow as tf

from benchmarks import timing, workloads
from tests.support import running, tool
from tools.targets import exporters

# TensorFlow Lite copies all results so far in each iteration, so larger batches would only flatter.
MOST_ROWS = 256
NAMES = {"tflite": "TensorFlow Lite", "onnx": "ONNX Runtime", "xla": "XLA"}


def exported(target: str, graph: Any, inputs: list[Any]) -> Any:
    names = (
        [f"{node.name}:0" for node in graph.node if node.name.startswith(prefix)]
        for prefix in ("input_", "output_")
    )
    run = exporters.EXPORTERS[target](exporters.as_function(graph, *names)).run
    return functools.partial(run, *inputs)


def speed_up(target: str, workload: workloads.Workload) -> float | str:
    inputs = [x[:MOST_ROWS] for x in workload.inputs]
    original = running.graph_of(lambda *xs: running.map_fn(workload.body, list(xs)), *inputs)
    try:
        before = exported(target, original, inputs)
        expected = before()
    except Exception:  # Each exporter has its own.
        return "-"
    rewritten = tool.optimize(original, f"--target={target}")[0]
    if rewritten == original:
        return "stays"
    after = exported(target, rewritten, inputs)
    tf.nest.map_structure(running.assert_same, after(), expected)
    seconds = timing.race({"before": before, "after": after}, rounds=5)
    return seconds["before"] / seconds["after"]


def main() -> None:
    usual = [name for name in workloads.WORKLOADS if not name.endswith(("_8", "_100000"))]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=usual)
    timing.print_header("Times as fast as the loop", *NAMES.values())
    table = []
    for name in parser.parse_args().names:
        workload = workloads.WORKLOADS[name]()
        table.append([speed_up(target, workload) for target in NAMES])
        timing.print_row(name, *table[-1])
    means = [
        timing.mean_ratio(1 if x == "stays" else float(x) for x in column if x != "-")
        for column in zip(*table, strict=True)
    ]
    timing.print_row("**Geometric mean**", *means)


if __name__ == "__main__":
    main()
