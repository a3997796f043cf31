import numpy as np

from tests.support.differential import as_test, body, op
from tests.support.inputs import Uniform, floats

SLICES = [
    np.s_[1],
    np.s_[-1, 1:],
    np.s_[..., ::-1],
    np.s_[None, :, 1:3],
    np.s_[1:, ..., None, -2],
    np.s_[2:0:-1],
    np.s_[5:9],
]

CASES = [
    op("Slice", floats(3, 3), Uniform([1, 0]), Uniform([2, -1])),
    op("Slice", floats(3), Uniform(np.array([1], np.int64)), Uniform(np.array([0], np.int64))),
    op(
        "StridedSlice", floats(3, 3), Uniform([0, 2]), Uniform([3, 0]), Uniform([2, -1]), end_mask=2
    ),
    *(body("index", lambda x, index=index: x[index], floats(3, 3, 3)) for index in SLICES),
]
test_case = as_test(CASES)
