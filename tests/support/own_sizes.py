"""For cases in which the size of a value differs by row."""

import numpy as np
import tensorflow as tf

from tests.support.differential import body
from tests.support.inputs import Batched, between, rows

# Lengths of at most 4. With M, one row is empty along each axis.
N = Batched(rows(2, 0, 4))
M = Batched(rows(0, 3, 2))
SOME = Batched(rows(2, 1, 4))
OTHERS = Batched(rows(3, 4, 1))


def poisoned(*shape):
    """Has NaNs past each row's N."""
    x = between(0.5, 2, *shape)
    x[0, 2:] = x[1] = np.nan
    return Batched(x)


def case(name, function, *inputs, **options):
    """Without a budget, the graph cannot choose its loop for so few rows."""
    defaults = {"needs": "batch", "flags": ("--memory_budget=0",)}
    return body(name, function, *inputs, **(defaults | options))


def ramp(x):
    """A sum that tells the order of its terms."""
    weights = tf.cast(tf.range(tf.size(x)) + 1, x.dtype)
    return tf.reduce_sum(tf.reshape(x, [-1]) * weights)


def digest(*values):
    """Results of one shape, which tell the shape and the elements of each tensor in `values`."""
    results = []
    for x in tf.nest.flatten(values, expand_composites=True):
        if x.dtype == tf.string:
            results.append(tf.strings.reduce_join(tf.reshape(x, [-1]), separator="<>"))
        else:
            results.append(ramp(x if x.dtype.is_floating else tf.cast(x, tf.int64)))
        results.append(ramp(tf.shape(x)))
    return results


def covering(cases, **ops):
    """Says which ops, separated by spaces, the cases with those names test."""
    for one in cases:
        one.covers = tuple(ops.pop(one.name, "").split()) or one.covers
    assert not ops
    return cases


def digested(functions, *inputs, **options):
    """A case for each of `functions`, a dict by name, whose results may have any sizes."""
    options = {"skips": ("static", "rank", "none"), **options}
    inputs = [Batched(x) if isinstance(x, np.ndarray) else x for x in inputs]
    return [
        case(name, lambda *xs, f=f: digest(f(*xs)), *inputs, **options)
        for name, f in functions.items()
    ]
