import numpy as np

from tests.support.differential import as_test, op
from tests.support.inputs import Batched, Uniform, complexes, floats, ints, rows

INDICES = rows([[0, 1], [1, 0], [1, 2]], [[0, 0], [0, 2], [1, 1]], [[1, 0], [1, 1], [1, 2]])
# Each would lie in the block of the next row.
TOO_LOW_DOWN = INDICES + rows([[0, 0], [0, 0], [1, 0]], [[0, 0]] * 3, [[0, 0]] * 3)
TOO_FAR_RIGHT = INDICES + rows([[0, 0], [0, 0], [0, 1]], [[0, 0]] * 3, [[0, 0]] * 3)
SHAPE = Uniform(np.array([2, 3], np.int64))

CASES = [
    op(
        "SparseTensorDenseMatMul",
        INDICES,
        floats(3),
        SHAPE,
        floats(3, 4),
        rejects=[(bad, floats(3), floats(3, 4)) for bad in (TOO_LOW_DOWN, TOO_FAR_RIGHT)],
    ),
    op(
        "SparseTensorDenseMatMul",
        INDICES.astype(np.int64),
        complexes(3),
        SHAPE,
        complexes(4, 2),
        adjoint_a=True,
        adjoint_b=True,
    ),
    op(
        "SparseToDense",
        INDICES.astype(np.int64),
        SHAPE,
        floats(3),
        Uniform(0.5),
        rejects=[(TOO_LOW_DOWN.astype(np.int64), floats(3))],
    ),
    op(
        "SparseToDense",
        rows([2, 0], [1, 3], [0, 1]),
        Uniform([4]),
        ints(1, 9),
        Uniform(0),
        validate_indices=False,
    ),
    op("SparseToDense", ints(0, 4), Uniform([4]), rows("a", "b", "c"), Uniform("")),
    op(
        "SparseToDense",
        INDICES,
        Uniform([2, 3]),
        floats(3),
        Batched(floats()),
        stays="'default_value'",
    ),
]
test_case = as_test(CASES)
