import numpy as np

from tests.support.differential import as_test, op
from tests.support.inputs import Uniform, between, floats, ints, rows

CASES = [
    op("SoftmaxCrossEntropyWithLogits", floats(3, 3), between(0, 1, 3, 3)),
    # TensorFlow's gradient does not undo the broadcasting.
    op("SoftmaxCrossEntropyWithLogits", floats(3), between(0, 1, 2, 3), gradients=False),
    op("SoftmaxCrossEntropyWithLogits", floats(3, 4), between(0, 1, 1, 4), gradients=False),
    op(
        "SparseSoftmaxCrossEntropyWithLogits",
        floats(2, 3),
        ints(0, 3, 2),
        rejects=[(floats(2, 3), rows([0, 3], [0, 0], [0, 0]))],
    ),
    op("SparseSoftmaxCrossEntropyWithLogits", floats(1, 4), ints(0, 4, 1, dtype=np.int64)),
    op("InTopK", floats(3, 4), ints(-1, 6, 3), k=2),
    op("InTopKV2", floats(3, 4), ints(0, 4, 3, dtype=np.int64), Uniform(np.int64(2))),
    op("L2Loss", floats()),
    op("L2Loss", floats(3, 3)),
    op("L2Loss", floats(5, dtype=np.float16)),
]
test_case = as_test(CASES)
