import numpy as np
import tensorflow as tf

from tests.support.differential import as_test, body, op
from tests.support.inputs import Uniform, bools, floats, ints

CASES = [
    *(
        op(name, floats(3, 3), Uniform(0))
        for name in ["EuclideanNorm", "Max", "Mean", "Min", "Prod", "Sum"]
    ),
    *(op(name, bools(3, 3), Uniform([-1])) for name in ["All", "Any"]),
    *(op(name, floats(3, 3), Uniform(axis)) for name in ["ArgMax", "ArgMin"] for axis in (0, -1)),
    op("ArgMax", ints(0, 3, 3), Uniform(np.int64(-1)), output_type=tf.int32),
    op("Sum", floats(3, 3, 3), Uniform(np.array([0, -1], np.int64)), keep_dims=True),
    op("Sum", floats(3), Uniform([])),
    op("Max", floats(0, 3), Uniform(0), gradients=False),
    op("Mean", ints(-9, 9, 3), Uniform(0)),
    body("all_axes", tf.reduce_sum, floats(3, 3)),
    body("scalar", tf.reduce_max, floats()),
    *(
        op(name, floats(3, 3), Uniform(axis), exclusive=flag, reverse=flag)
        for name in ["Cumprod", "Cumsum", "CumulativeLogsumexp"]
        for axis, flag in [(0, False), (np.int64(-1), True)]
    ),
]
test_case = as_test(CASES)
