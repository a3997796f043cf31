import numpy as np

from tests.support.differential import as_test, op
from tests.support.inputs import Constant, Uniform, bools, floats, ints

ANY_SIZE = Uniform(-1)
FILL = Uniform(7.0)

CASES = [
    op("Diag", floats(3, 2)),
    op("Diag", ints(0, 9, 3, dtype=np.int64)),
    op("DiagPart", floats(3, 2, 3, 2)),
    op("DiagPart", floats(3, 3, dtype=np.float16)),
    op("MatrixDiag", floats(3)),
    op("MatrixDiagV2", floats(3), Uniform(-1), ANY_SIZE, ANY_SIZE, FILL),
    op("MatrixDiagV3", floats(3, 3), Uniform(2), ANY_SIZE, Uniform(6), FILL),
    op("MatrixDiagV3", floats(3, 3), Uniform([-1, 1]), Uniform(4), ANY_SIZE, FILL),
    op("MatrixDiagPart", floats(3, 4)),
    op("MatrixDiagPartV2", floats(3, 4), Uniform(-1), FILL),
    op("MatrixDiagPartV3", floats(3, 3, 4), Uniform([1, 3]), FILL, align="LEFT_RIGHT"),
    op("MatrixSetDiag", floats(3, 3), floats(3)),
    op("MatrixSetDiagV2", floats(3, 3), floats(2), Uniform(1), needs="rank"),
    op("MatrixSetDiagV3", floats(3, 3), floats(2), Constant([-1, -1])),
    op("MatrixBandPart", floats(3, 3), Uniform(-1), Uniform(0)),
    op("MatrixBandPart", floats(2, 3, 4), ints(-1, 3), ints(-1, 4)),
    op("MatrixBandPart", bools(3, 3), ints(-1, 3, dtype=np.int64), Uniform(np.int64(1))),
    op("MatrixBandPart", bools(3, 3, 4), Uniform(np.int64(1)), Uniform(np.int64(0))),
]
test_case = as_test(CASES)
