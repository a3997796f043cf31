import numpy as np
import tensorflow as tf

from tests.support.differential import as_test, op
from tests.support.inputs import complexes, floats, ints

FLAGS = [(False, False), (False, True), (True, False), (True, True)]

CASES = [
    *(
        op("MatMul", complexes(3, 3), complexes(3, 3), transpose_a=a, transpose_b=b)
        for a, b in FLAGS
    ),
    *(op("BatchMatMulV2", complexes(3, 3), complexes(3, 3), adj_x=a, adj_y=b) for a, b in FLAGS),
    op("MatMul", floats(2, 4), floats(4, 5)),
    op("MatMul", floats(1, 4), floats(4, 1)),
    op("MatMul", floats(4, 1), floats(1, 2)),
    op("MatMul", floats(2, 0), floats(0, 5)),
    op("MatMul", ints(0, 9, 4, 2), ints(0, 9, 5, 4), transpose_a=True, transpose_b=True),
    op("BatchMatMul", floats(3, 2, 4), floats(3, 5, 4), adj_y=True),
    op("BatchMatMulV2", floats(3, 2, 4), floats(4, 5)),
    op("BatchMatMulV2", floats(4, 2), floats(3, 1, 4, 5), adj_x=True),
    op("BatchMatMulV2", floats(3, 2, 4), floats(2, 1, 4, 5)),
    op("BatchMatMulV2", ints(0, 9, 2, 4, dtype=np.int16), ints(0, 9, 4, 2, dtype=np.int16)),
    op("BatchMatMulV3", floats(3, 2, 4), floats(4, 5), Tout=tf.float32),
    op(
        "BatchMatMulV3",
        ints(0, 9, 2, 4, dtype=np.int8),
        ints(0, 9, 4, 2, dtype=np.int8),
        Tout=tf.int32,
    ),
]
test_case = as_test(CASES)
