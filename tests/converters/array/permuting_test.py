import numpy as np

from tests.support.differential import as_test, op
from tests.support.inputs import Batched, Constant, Uniform, floats, ints, rows

PERMUTATIONS = rows([2, 0, 1], [0, 1, 2], [1, 2, 0])
# Laid end to end, the first of these would be a permutation.
NO_PERMUTATIONS = [rows([0, 1, 3], [-1, 1, 2], [0, 1, 2]), rows([0, 0, 1], [0, 1, 2], [0, 1, 2])]

CASES = [
    op("Roll", floats(3, 3), Uniform([1, -4]), Uniform([0, -1])),
    op("Roll", floats(3, 3), rows(1, -(2**31) + 9, 2**31 - 9), Constant(-1)),
    op("Roll", floats(3, 4), ints(-9, 9, 3, dtype=np.int64), Uniform([1, 0, -1]), needs="batch"),
    op(
        "Roll",
        rows(["a", "b"], ["c", "d"], ["e", "f"]),
        Batched(rows(1, 0, 3)),
        Constant(np.int64(0)),
    ),
    op("Roll", ints(0, 9, 0), Batched(rows(1, 0, 3)), Constant(0)),
    op(
        "ReverseSequence",
        floats(3, 3),
        ints(0, 4, 3),
        seq_dim=1,
        rejects=[[floats(3, 3), ints(4, 5, 3)]],
    ),
    op("ReverseSequence", floats(3, 3, 3), ints(0, 4, 3, dtype=np.int64), seq_dim=0, batch_dim=2),
    op("ReverseSequence", floats(3, 3, 3), Batched(ints(0, 4, 3)), seq_dim=2, batch_dim=1),
    op("InvertPermutation", PERMUTATIONS, rejects=[[x] for x in NO_PERMUTATIONS]),
    op("InvertPermutation", PERMUTATIONS.astype(np.int64)),
]
test_case = as_test(CASES)
