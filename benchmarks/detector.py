"""A detector's serving graph before and after, as a SavedModel and as a frozen graph."""

import functools
import tempfile
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from benchmarks import timing
from tests.support import detector, running, tool

BATCHES = [1, 8, 64]
Serve = Callable[[Any], Any]


def saved_models(folder: str) -> list[Serve]:
    detector.save(f"{folder}/before")
    tool.run(f"--input={folder}/before", f"--output={folder}/after", check=True)
    models = [tf.saved_model.load(f"{folder}/{name}") for name in ("before", "after")]
    # A function does not keep its model alive.
    return [functools.partial(lambda model, x: model.serve(x), model) for model in models]


def frozen_graphs() -> list[Serve]:
    original = detector.frozen()
    outputs = [f"output_{i}:0" for i in range(4)]
    return [
        running.session(running.load(graph)).make_callable(outputs, ["input_0:0"])
        for graph in (original, tool.optimize(original)[0])
    ]


def speed_up(before: Serve, after: Serve, count: int) -> float:
    jpegs = detector.jpegs(count)
    tf.nest.map_structure(running.assert_same, after(jpegs), before(jpegs))
    seconds = timing.race(
        {"before": functools.partial(before, jpegs), "after": functools.partial(after, jpegs)}
    )
    return seconds["before"] / seconds["after"]


def main() -> None:
    timing.print_header("Times as fast, by the images in a batch", *map(str, BATCHES))
    with tempfile.TemporaryDirectory() as folder:
        styles = {"TensorFlow 2": saved_models(folder), "TensorFlow 1": frozen_graphs()}
    for name, (before, after) in styles.items():
        timing.print_row(name, *(speed_up(before, after, count) for count in BATCHES))


if __name__ == "__main__":
    main()
