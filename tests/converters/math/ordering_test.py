import numpy as np
import tensorflow as tf

from tests.support.differential import as_test, op
from tests.support.inputs import Batched, Uniform, floats, ints, rows

CASES = [
    op("TopKV2", floats(2, 5), Uniform(3)),
    op("TopKV2", ints(0, 3, 6), Uniform(np.int64(4)), index_type=tf.int64),
    op("TopKV2", ints(0, 9, 5), Uniform(1), sorted=False),
    # Together the rows have more vectors than int16 can count.
    op(
        "TopKV2", ints(0, 9, 12000, 2), Uniform(1), index_type=tf.int16, flags=["--memory_budget=0"]
    ),
    op("NthElement", floats(2, 5), Uniform(1)),
    op("NthElement", ints(0, 9, 5), Uniform(1), reverse=True),
    op("NthElement", floats(5), Batched(rows(0, 1, 2)), stays="'n' differs"),
    op("LowerBound", np.sort(ints(0, 5, 3, 4)), ints(-1, 6, 3, 2)),
    op("UpperBound", np.sort(floats(1, 4)), floats(1, 5), out_type=tf.int64),
]
test_case = as_test(CASES)
