"""Compares a map that is compiled with the loop."""

import numpy as np
import pytest
import tensorflow as tf

from tests.support import plugin, running, tool

# Whole packs of 16, and a rest.
ROWS = 37
rng = np.random.default_rng(0)


def floats(*shape, dtype=np.float32):
    return rng.standard_normal((ROWS, *shape)).astype(dtype)


def ints(low, high, *shape, dtype=np.int32):
    return rng.integers(low, high, (ROWS, *shape)).astype(dtype)


def graphs(body, *arrays, shapes="static"):
    """The loop, its rewrite and the summary."""
    loop = running.graph_of(lambda *xs: running.map_fn(body, xs), *arrays, shapes=shapes)
    return loop, *tool.optimize(loop, "--target=hoist")


def count_programs(graph_def):
    return tool.count_ops(graph_def, "HoistRows", "HoistTimedRows")


def results(body, *arrays):
    """Pairs of what the compiled map gives, on each SIMD target, and what the loop gives."""
    loop, compiled, summary = graphs(body, *arrays)
    assert count_programs(compiled) == 1, summary
    assert "not compiled" not in summary, summary
    expected = running.evaluate(loop, *arrays)
    for target in plugin.TARGETS:
        with plugin.simd(target):
            yield from zip(running.evaluate(compiled, *arrays), expected, strict=True)


def assert_agrees(body, *arrays, exact=False):
    for i, (actual, expected) in enumerate(results(body, *arrays)):
        running.assert_same(actual, expected, f"result {i}", exact)


def assert_both_fail(message, body, *arrays):
    loop, compiled, summary = graphs(body, *arrays)
    assert count_programs(compiled) == 1, summary
    with pytest.raises(tf.errors.InvalidArgumentError):
        running.evaluate(loop, *arrays)
    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        running.evaluate(compiled, *arrays)
