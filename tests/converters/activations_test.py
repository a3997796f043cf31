from tests.support.differential import as_test, op
from tests.support.inputs import floats

CASES = [
    op("BiasAdd", floats(3, 3), floats(3)),
    op("BiasAdd", floats(2, 1, 2, 3, 3), floats(3)),
    op("BiasAdd", floats(3, 3, 3, 3), floats(3), data_format="NCHW"),
    op("BiasAddV1", floats(3, 3), floats(3)),
    op("Softmax", floats(3)),
    op("Softmax", floats(3, 3)),
    op("LogSoftmax", floats(3, 3)),
]
test_case = as_test(CASES)
