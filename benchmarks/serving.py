"""A SavedModel before and after, and the memory that chunks save."""

import subprocess
import sys
import tempfile
from typing import Any

import tensorflow as tf

from benchmarks import timing, workloads
from tests.support import running, tool


def saved_model(folder: str) -> float:
    module = tf.Module()
    module.w = tf.Variable(workloads.floats(32, 16))
    module.b = tf.Variable(workloads.floats(16))
    module.serve = tf.function(
        lambda x: tf.map_fn(lambda row: tf.nn.relu(row[None] @ module.w + module.b)[0], x),
        [tf.TensorSpec([None, 32])],
    )
    tf.saved_model.save(module, f"{folder}/before", signatures=module.serve)
    tool.run(f"--input={folder}/before", f"--output={folder}/after", "--strict", check=True)
    before, after = (
        tf.saved_model.load(f"{folder}/{name}").signatures["serving_default"]
        for name in ("before", "after")
    )
    x = tf.constant(workloads.floats(2048, 32))
    running.assert_same(after(x)["output_0"], before(x)["output_0"])
    seconds = timing.race({"before": lambda: before(x), "after": lambda: after(x)})
    return seconds["before"] / seconds["after"]


PEAK = """
import re, sys, time, numpy as np, tensorflow as tf
from tests.support import running
graph = tf.compat.v1.GraphDef.FromString(sys.stdin.buffer.read())
kilobytes = lambda key: int(re.search(key + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
before, start = kilobytes("VmRSS"), time.perf_counter()
running.evaluate(graph, np.ones((8192, 256), np.float32))
print((kilobytes("VmHWM") - before) // 1024, time.perf_counter() - start)
"""


def memory() -> None:
    def spread(x: Any) -> Any:
        return tf.reduce_mean(tf.abs(x[:, None] - x[None]), 1)

    original = running.graph_of(lambda x: tf.map_fn(spread, x), workloads.floats(1, 256))
    timing.print_header("Flag", "Peak memory, MB", "Time over that of the whole batch")
    whole = 0.0
    for flag in ("--memory_budget=0", "--passes=default", "--memory_budget=8000000"):
        graph = tool.optimize(original, flag)[0].SerializeToString()
        megabytes, seconds = subprocess.check_output(
            [sys.executable, "-c", PEAK], input=graph
        ).split()
        whole = whole or float(seconds)
        timing.print_row(flag, int(megabytes), float(seconds) / whole)


def main() -> None:
    timing.print_header("What is rewritten", "Times as fast")
    with tempfile.TemporaryDirectory() as folder:
        timing.print_row(
            "A SavedModel that maps a dense layer over 2,048 rows", saved_model(folder)
        )
    memory()


if __name__ == "__main__":
    main()
