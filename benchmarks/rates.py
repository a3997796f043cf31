"""Measures the rates of the cost model, and prints each beside the figure that it has."""

import pathlib
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from benchmarks import timing, workloads
from tests.support import running

# Of 4 MB, like the tensors of a chunk.
ELEMENTS = 1 << 20
SHORT, LONG = 4, 256
ROWS = 2000

# Each takes a matrix, and sorted ids of its lines.
KERNELS: dict[str, Callable[[Any, Any], Any]] = {
    "arithmetic": lambda x, _: x * x,
    "function": lambda x, _: tf.exp(x),
    "slow_function": lambda x, _: tf.math.lgamma(x),
    "broadcast": lambda x, ids: x - tf.cast(ids, tf.float32)[:, None],
    "reduction": lambda x, _: tf.reduce_sum(x, 1),
    "copy": lambda x, _: x[:, 1:],
    "lookup": tf.gather,
    "segments": lambda x, ids: tf.math.unsorted_segment_sum(x, ids, 1024),
    "scan": lambda x, _: tf.cumsum(x, 1),
    "search": lambda x, _: tf.math.top_k(x, x.shape[1]).indices,
    "other": lambda x, _: tf.transpose(x),
}


def nanoseconds(function: Callable[..., Any], *arrays: Any) -> float:
    """Without the call itself."""
    tensors = [tf.constant(x) for x in arrays]
    specs = [tf.TensorSpec([None, *x.shape[1:]], x.dtype) for x in tensors]
    work, idle = (
        tf.function(f, autograph=False).get_concrete_function(*specs)
        for f in (function, lambda x, *_: x)
    )
    seconds = timing.race({"work": lambda: work(*tensors), "idle": lambda: idle(*tensors)})
    return (seconds["work"] - seconds["idle"]) * 1e9


def kernel_rate(kernel: Callable[[Any, Any], Any]) -> tuple[float, float]:
    """For each element and each run, from runs of two lengths."""

    def per_element(width: int) -> float:
        x = np.abs(workloads.floats(ELEMENTS // width, width))
        return nanoseconds(kernel, x, np.arange(len(x), dtype=np.int32) * 1024 // len(x)) / ELEMENTS

    short, long = per_element(SHORT), per_element(LONG)
    run = max((short - long) / (1 / SHORT - 1 / LONG), 0.0)
    return long - run / LONG, run


def chain(steps: int) -> Callable[[Any], Any]:
    def body(x: Any) -> Any:
        for _ in range(steps):
            x = tf.sin(x) * x
        return x

    return body


def executor_rates() -> dict[str, float]:
    x = workloads.floats(ROWS, 4)
    few, many = (nanoseconds(lambda x, n=n: tf.map_fn(chain(n), x), x) / ROWS for n in (1, 21))
    start = (many - few) / 40
    call = nanoseconds(lambda x: running.map_defun(chain(1), [x]), x) / ROWS
    # Chunks so large that TensorFlow hands their kernels to its threads.
    chunks = workloads.floats(64, 128, 256)
    apart = nanoseconds(lambda x: tf.map_fn(chain(1), x, parallel_iterations=2), chunks)
    w = workloads.floats(256, 256)
    return {
        "start": start,
        "iteration": few - 2 * start,
        "call": call - 2 * start,
        "chunk": (apart - nanoseconds(chain(1), chunks)) / len(chunks),
        "product": nanoseconds(lambda x: x @ w, workloads.floats(4096, 256)) / (4096 * w.size),
    }


def main() -> None:
    source = pathlib.Path("graph/target/rates.h").read_text()
    model = dict(re.findall(r"(\w+) = \{?([\d., ]+)\}?;", source))
    timing.print_header("Rate, ns", "Measured", "In the model")
    for name, rate in executor_rates().items():
        timing.print_row(name, f"{rate:.3g}", model[name])
    kernels = {name: kernel_rate(kernel) for name, kernel in KERNELS.items()}
    both, plain = kernels["broadcast"], kernels["arithmetic"]
    kernels["broadcast"] = both[0] - plain[0], both[1] - plain[1]
    for name, (element, run) in kernels.items():
        timing.print_row(name, f"{element:.2f}, {run:.1f}", model[name])


if __name__ == "__main__":
    main()
