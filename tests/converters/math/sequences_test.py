import numpy as np

from tests.support.differential import as_test, op
from tests.support.inputs import Uniform, floats, rows

CASES = [
    op("LinSpace", floats(), floats(), Uniform(5)),
    op("LinSpace", floats(dtype=np.float64), floats(dtype=np.float64), Uniform(np.int64(1))),
    op("LinSpace", rows(0.1, 1e30, 2), rows(np.inf, 0.1, 2), Uniform(2), exact=True),
]
test_case = as_test(CASES)
