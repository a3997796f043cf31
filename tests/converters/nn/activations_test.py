import numpy as np

from tests.support.differential import as_test, op
from tests.support.inputs import floats, ints

CASES = [
    op("BiasAdd", floats(3, 3), floats(3)),
    op("BiasAdd", floats(2, 1, 2, 3, 3), floats(3)),
    op("BiasAdd", floats(3, 3, 3, 3), floats(3), data_format="NCHW"),
    op("BiasAddV1", floats(3, 3), floats(3)),
    op("BiasAddGrad", floats(3, 3)),
    op("BiasAddGrad", floats(2, 3, 4, dtype=np.float16)),
    op("BiasAddGrad", ints(0, 9, 2, 3, 2, dtype=np.uint8), data_format="NCHW"),
    op("BiasAddGrad", floats(3, 3, 2, 3), data_format="NCHW"),
    op("Softmax", floats(3)),
    op("Softmax", floats(3, 3)),
    op("LogSoftmax", floats(3, 3)),
]
test_case = as_test(CASES)
