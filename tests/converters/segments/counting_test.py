import numpy as np
import tensorflow as tf

from tests.support.differential import as_test, body, op
from tests.support.inputs import Batched, Uniform, floats, ints, rows

NO_WEIGHTS = Uniform(np.zeros(0, np.float32))
NEGATIVE = rows([0, 1, 2, 3], [0, -1, 2, 3], [0, 1, 2, 3])
SIZE = Uniform(np.int64(3))


def longs(*arguments):
    return ints(*arguments, dtype=np.int64)


def on_edges(ranges, bins):
    """For each range, the edges of its bins and the numbers next to them."""
    edges = np.linspace(ranges[:, 0], ranges[:, 1], bins + 1, axis=1).astype(ranges.dtype)
    return np.stack([np.nextafter(edges, -np.inf), edges, np.nextafter(edges, np.inf)], 1)


def histogram(values, value_range, bins, **options):
    return op("HistogramFixedWidth", values, value_range, Uniform(bins), **options)


def all_integers(low, high, bins, dtype=np.int32):
    limits = np.iinfo(dtype)
    values = np.array([limits.min, limits.max, *range(low - 3, high + 3)], dtype)
    values = np.stack([values, values // 2, values // 3])
    return histogram(values, Uniform(np.array([low, high], dtype)), bins)


RANGES = rows([0.1, 0.8], [-3.3, 7.7], [0, 49], dtype=np.float64)
SPECIAL = rows([np.inf, -np.inf, 1], [1e30, 0, 4], [1, 2, 3])
WITH_NAN = rows([1, 2, 3], [1, np.nan, 3], [1, 2, 3])

BINCOUNTS = [
    op("Bincount", ints(0, 5, 2, 3), Uniform(4), floats(2, 3)),
    op("Bincount", ints(0, 5, 4), Uniform(4), NO_WEIGHTS, rejects=[(NEGATIVE,)]),
    op("DenseBincount", longs(0, 5, 2, 4), SIZE, longs(0, 9, 2, 4)),
    op("DenseBincount", ints(0, 5, 6), Uniform(4), floats(0), binary_output=True),
    op("DenseBincount", ints(0, 3, 1), Uniform(4), NO_WEIGHTS),
    op("DenseBincount", ints(0, 3, 0), Uniform(4), NO_WEIGHTS),
    body(
        "fixed_length",
        lambda x: tf.math.bincount(x, minlength=4, maxlength=4),
        ints(0, 6, 5),
        needs="rank",
    ),
    body("own_length", lambda x: tf.math.bincount(x, minlength=4), ints(0, 4, 5), needs="rank"),
    op(
        "SparseBincount",
        longs(0, 2, 4, 2),
        longs(0, 5, 4),
        Uniform(np.array([2, 2])),
        SIZE,
        floats(4),
        needs="batch",
    ),
    op(
        "SparseBincount",
        longs(0, 9, 4, 1),
        longs(0, 5, 4),
        Uniform(np.array([9])),
        SIZE,
        NO_WEIGHTS,
        needs="batch",
    ),
    op(
        "RaggedBincount",
        rows([0, 1, 1, 4], [0, 0, 2, 4], [0, 3, 4, 4], dtype=np.int64),
        ints(0, 5, 4),
        Uniform(3),
        floats(4),
    ),
]

HISTOGRAMS = [
    histogram(on_edges(RANGES, 49), RANGES, 49),
    histogram(on_edges(RANGES.astype(np.float32), 7), RANGES.astype(np.float32), 7, dtype=tf.int64),
    histogram(on_edges(RANGES[[0, 0, 0]], 35), Uniform(RANGES[0]), 35),
    histogram(SPECIAL, Uniform([0.0, 4.0]), 4, rejects=[(WITH_NAN,)]),
    histogram(WITH_NAN, Uniform([0.0, 4.0]), 1),
    histogram(
        ints(0, 9, 4),
        rows([0, 9], [-(2**31), 2**31 - 1], [3, 4]),
        4,
        rejects=[(ints(0, 9, 4), rows([0, 9], [4, 4], [3, 4]))],
    ),
    histogram(floats(), Uniform([-1.0, 1.0]), 3),
    all_integers(0, 256, 16),
    all_integers(-6, 15, 7, np.int64),
    all_integers(2, 9, 7),
    all_integers(0, 100, 7),
    # The bins are 7 wide, but not after rounding.
    all_integers(5, 26, 3),
    op(
        "HistogramFixedWidth",
        floats(3),
        Uniform([0.0, 1.0]),
        Batched(rows(2, 2, 2)),
        stays="'nbins'",
    ),
]

CASES = [*BINCOUNTS, *HISTOGRAMS]
test_case = as_test(CASES)
