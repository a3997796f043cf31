"""Sorts, searches and ranges whose length differs by row."""

import numpy as np
import tensorflow as tf

from tests.support.differential import as_test
from tests.support.inputs import Batched, floats, ints, rows
from tests.support.own_sizes import SOME, M, N, case, digest, digested, poisoned

SORTS = {
    "sort": lambda x, n: tf.sort(x[:n]),
    "argsort": lambda x, n: tf.argsort(x[:n], direction="DESCENDING"),
    "top_half": lambda x, n: tf.math.top_k(x[:n], (n + 1) // 2),
    "own_k": lambda x, n: tf.math.top_k(x, n),
    "ranks": lambda x, n: tf.math.invert_permutation(tf.argsort(x[:n])),
}
TIES = rows([1, 1, 0, 1], [-np.inf] * 4, [-np.inf, 2, -np.inf, 2])
NANS = rows([np.nan, 1, 0, 1], [1, np.nan, 3, 2], [0, np.nan, 2, 1])
LOWEST = np.iinfo(np.int32).min


def equal(x, y, op="Equal"):
    """What == and != make."""
    return getattr(tf.raw_ops, op)(x=x, y=y, incompatible_shape_error=False)


def positions(functions, prefix):
    return {f"{prefix}_{k}": functions[k] for k in ("argsort", "ranks")} | {
        f"{prefix}_top": lambda x, n: tf.math.top_k(x[:n], (n + 1) // 2).indices,
        f"{prefix}_own_k": lambda x, n: tf.math.top_k(x, n).indices,
    }


CASES = [
    *digested(SORTS, floats(4), SOME),
    # TensorFlow has no gradient for sorting nothing.
    *digested({f"empty_{k}": f for k, f in SORTS.items()}, poisoned(4), N, gradients=False)[:3],
    *digested(positions(SORTS, "ties"), TIES, SOME),
    *digested(positions(SORTS, "nans"), NANS, SOME),
    *digested(positions(SORTS, "integers"), ints(0, 3, 4), N),
    *digested({"lowest": SORTS["top_half"]}, np.full([3, 4], LOWEST, np.int32), SOME),
    case(
        "too_few",
        lambda x, n: tf.math.top_k(x[:n], 1),
        floats(4),
        SOME,
        rejects=[[floats(4), N.value]],
    ),
    *digested(
        {
            side: lambda x, n, m, side=side: tf.searchsorted(tf.sort(x[:n]), x[:m], side)
            for side in ("left", "right")
        },
        rows([1, 0, 2, 1], [3, 1, 1, 0], [np.inf, 2, 2, 5]),
        N,
        M,
    ),
    case(
        "real_range",
        lambda start, limit, step: digest(tf.range(start, limit, step)),
        Batched(rows(0.1, 2.0, 5.0)),
        Batched(rows(2.2, 2.0, -0.6)),
        Batched(rows(0.3, 0.1, -0.7)),
        covers=("Range",),
        gradients=False,
        rejects=[[rows(0.0, 2.0, 5.0), rows(1.0, 1.0, 6.0), rows(1.0, 1.0, 1.0)]],
    ),
    *digested({"linspace": lambda x, n: tf.linspace(x[0], x[1], n)}, floats(2), SOME),
    *digested(
        {
            "repeat": lambda x, counts: tf.repeat(x, counts, 0),
            "repeat_some": lambda x, counts: tf.repeat(x[: counts[0], 0], counts[: counts[0]]),
        },
        floats(3, 2),
        rows([1, 0, 3], [0, 0, 0], [3, 2, 1]),
    ),
    case(
        "shuffle",
        lambda x, n: digest(tf.sort(tf.random.shuffle(x[:n]))),
        poisoned(4),
        N,
        gradients=False,
    ),
    *digested(
        {
            "reverse_sequence": lambda x, n: tf.reverse_sequence(x[None, :n], [n - n // 4], 1),
            "histogram": lambda x, n: tf.histogram_fixed_width(x[:n], [0.7, 1.5], 3),
        },
        poisoned(4),
        N,
    ),
    *digested(
        {
            "equal_to_a_number": lambda x, n, m: equal(x[:n], 1),
            "accuracy": lambda x, n, m: tf.reduce_mean(
                tf.cast(equal(x[:n], x[::-1][:m]), tf.float32)
            ),
            "any_differs": lambda x, n, m: tf.reduce_any(equal(x[:n], x[:m], "NotEqual")),
        },
        ints(0, 2, 4),
        Batched(rows(3, 1, 2)),
        Batched(rows(3, 4, 1)),
    ),
    case(
        "may_be_a_scalar",
        lambda x, n, m: tf.size(equal(x[:n], x[:m])),
        ints(0, 2, 4),
        N,
        M,
        stays="Write tf.equal",
    ),
    case(
        "draws",
        lambda n, m: tf.reduce_sum(tf.cast(tf.random.uniform([n, m]) < 1, tf.int32)),
        N,
        SOME,
    ),
]
test_case = as_test(CASES)
