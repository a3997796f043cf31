import numpy as np
import tensorflow as tf

from tests.support.differential import as_test, body, op
from tests.support.inputs import Batched, Uniform, floats, ints, rows

REDUCTIONS = ["Max", "Min", "Prod", "Sum"]
NORMS = ["Mean", "SqrtN", "Sum"]

IDS = rows([2, -1, 0, 2], [-3, 1, 1, 0], [0, -(2**31), 2, 1])
SORTED = rows([0, 0, 2, 2], [1, 1, 1, 1], [0, 1, 1, 2])
SAME_END = rows([0, 0, 2, 2], [1, 1, 1, 2], [0, 1, 1, 2])
WITH_NAN = rows([np.nan, 1, 2, 0.5], [1, np.nan, 3, 4], [1, 2, 3, np.nan])
# Each would be a valid place in the row after it, or before it.
TOO_HIGH = rows([0, 0, 1, 3], [1, 1, 1, 1], [0, 1, 1, 2])
TOO_LOW = rows([0, 0, 1, 1], [-1, 1, 1, 1], [0, 1, 1, 2])


def sum_up_to_segment_3(x, ids):
    return tf.math.segment_sum(x, tf.concat([ids, [3]], 0))


UNSORTED = [
    *(op(f"UnsortedSegment{name}", floats(4), IDS, Uniform(3)) for name in REDUCTIONS),
    op("UnsortedSegmentSum", floats(4, 2), IDS, Uniform(3), rejects=[(floats(4, 2), TOO_HIGH)]),
    op("UnsortedSegmentSum", floats(2, 3, 2), ints(-1, 4, 2, 3, dtype=np.int64), Uniform(4)),
    op("UnsortedSegmentSum", ints(0, 9, 3), ints(0, 2, dtype=np.int16), Uniform(np.int64(20000))),
    op("UnsortedSegmentSum", ints(0, 9, 2), ints(-3, 0, 2), Uniform(0)),
    op(
        "UnsortedSegmentProd",
        Batched(rows([np.nan, 2], [1, 2], [3, 4])),
        Batched(rows([0, 0], [-1, 0], [1, -1])),
        Uniform(2),
    ),
    op("UnsortedSegmentMax", WITH_NAN, SORTED, Uniform(3), gradients=False),
    op("UnsortedSegmentSum", floats(4), SORTED, Batched(rows(3, 3, 3)), needs="rank"),
    op(
        "UnsortedSegmentJoin",
        rows(list("abcd"), list("efgh"), list("ijkl")),
        SORTED,
        Uniform(3),
        separator="-",
    ),
]

SORTED_CASES = [
    *(op(f"Segment{name}", floats(4, 2), Uniform([1, 1, 3, 3])) for name in [*REDUCTIONS, "Mean"]),
    op("SegmentMean", ints(-9, 9, 4), Uniform(np.array([0, 0, 0, 2], np.int64))),
    op("SegmentProd", floats(4), Uniform([1, 1, 3, 3])),
    op("SegmentMax", WITH_NAN, Uniform([0, 0, 1, 1]), gradients=False),
    op("SegmentSum", floats(0, 2), Uniform([])),
    op("SegmentSum", floats(4), Batched(SAME_END), needs="batch"),
    body("same_last_id", sum_up_to_segment_3, floats(5), SORTED, needs="batch"),
]

SPARSE = [
    *(op(f"SparseSegment{n}", floats(3, 2), ints(0, 3, 4), Uniform([1, 1, 1, 3])) for n in NORMS),
    *(
        op(
            f"SparseSegment{name}WithNumSegments",
            floats(3, 2),
            ints(0, 3, 4, dtype=dtype),
            SORTED.astype(dtype),
            Uniform(4),
        )
        for name, dtype in zip(NORMS, [np.int32, np.int64, np.int32], strict=True)
    ),
    op(
        "SparseSegmentSumWithNumSegments",
        floats(3),
        SORTED,
        SORTED,
        Uniform(3),
        sparse_gradient=True,
        rejects=[
            (floats(3), *bad)
            for bad in [
                (TOO_HIGH, SORTED),
                (TOO_LOW, SORTED),
                (SORTED, TOO_HIGH),
                (SORTED, TOO_LOW),
            ]
        ],
    ),
    op("SparseSegmentSum", floats(3), SORTED, Batched(SAME_END), needs="rank"),
    *(op(f"SparseSegment{n}Grad", floats(3, 2), ints(0, 5, 4), SORTED, Uniform(5)) for n in NORMS),
    *(
        op(
            f"SparseSegment{n}GradV2",
            floats(3, 2),
            Uniform([4, 0, 4]),
            Uniform([0, 0, 2]),
            Uniform(5),
        )
        for n in NORMS
    ),
]

CASES = [*UNSORTED, *SORTED_CASES, *SPARSE]
test_case = as_test(CASES)
