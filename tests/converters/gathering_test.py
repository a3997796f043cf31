import numpy as np

from tests.support.differential import as_test, op
from tests.support.inputs import Uniform, floats, ints, rows

CASES = [
    op("Gather", floats(3, 3), ints(0, 3, 2)),
    *(op("GatherV2", floats(3, 3, 3), ints(0, 3, 3), Uniform(axis)) for axis in (0, 1, -1, -3)),
    op("GatherV2", floats(3, 2), ints(0, 3, dtype=np.int64), Uniform(np.int64(0))),
    op(
        "GatherV2",
        floats(2, 3),
        ints(0, 3, 2, 4),
        Uniform(1),
        rejects=[[floats(2, 3), ints(3, 4, 2, 4)]],
    ),
    *(
        op("GatherV2", floats(3, 3, 3), ints(0, 3, 3, 2), Uniform(axis), batch_dims=1)
        for axis in (1, 2, -1)
    ),
    op("GatherV2", rows(["a", "b"], ["c", "d"], ["e", "f"]), ints(0, 2, 3), Uniform(0)),
    *(op("OneHot", ints(-1, 4, 3), Uniform(3), floats(), floats(), axis=axis) for axis in (0, -1)),
    op("OneHot", ints(0, 3, dtype=np.uint8), Uniform(3), Uniform("on"), Uniform("off")),
    op("Fill", Uniform([3, 2]), floats()),
    op("Fill", Uniform([]), rows("a", "b", "c")),
    op("BroadcastTo", floats(3), Uniform([3, 3])),
    op("BroadcastTo", floats(3, 1), Uniform(np.array([2, 3, 4], np.int64))),
    op("Tile", floats(3, 1), Uniform([2, 3])),
]
test_case = as_test(CASES)
