import numpy as np

from tests.support.differential import as_test, op
from tests.support.inputs import Batched, Uniform, floats, ints, rows

WORDS = rows(["a", "b"], ["c", "d"], ["e", "f"])
# If rows were laid end to end, the first row's indices would reach into the second.
PAST_THE_END = rows([[3, 0]] * 3, [[0, 0]] * 3, [[0, 0]] * 3)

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
    op("GatherV2", WORDS, ints(0, 2, 3), Uniform(0)),
    *(op("OneHot", ints(-1, 4, 3), Uniform(3), floats(), floats(), axis=axis) for axis in (0, -1)),
    op("OneHot", ints(0, 3, dtype=np.uint8), Uniform(3), Uniform("on"), Uniform("off")),
    op("Fill", Uniform([3, 2]), floats()),
    op("Fill", Uniform([]), rows("a", "b", "c")),
    op("BroadcastTo", floats(3), Uniform([3, 3])),
    op("BroadcastTo", floats(3, 1), Uniform(np.array([2, 3, 4], np.int64))),
    op("Tile", floats(3, 1), Uniform([2, 3])),
    op("GatherNd", floats(3, 3, 2), ints(0, 3, 3, 2), rejects=[[floats(3, 3, 2), PAST_THE_END]]),
    op("GatherNd", WORDS, ints(0, 2, 1, dtype=np.int64)),
    # The gradient of the op itself fails for these three.
    op("GatherNd", floats(3), ints(0, 1, 2, 0), gradients=False),
    op("GatherNd", floats(3, 3), ints(-2, 5, 4, 1), bad_indices_policy="IGNORE", gradients=False),
    op(
        "GatherNd",
        floats(*[1] * 7),
        Batched(ints(0, 1, 7)),
        stays="that many axes",
        gradients=False,
        # Where its length is not known, an index is taken to be within the kernel's limit.
        skips=("rank", "none"),
    ),
    op(
        "ScatterNd",
        ints(0, 3, 3, 2),
        floats(3),
        Uniform([3, 3]),
        rejects=[[PAST_THE_END, floats(3)]],
    ),
    op(
        "ScatterNd",
        ints(0, 3, 2, 2, 1, dtype=np.int64),
        floats(2, 2, 3),
        Uniform(np.array([3, 3], np.int64)),
    ),
    op("ScatterNd", ints(0, 3, 0, 1), floats(0), Uniform([3])),
    op("TensorScatterUpdate", floats(3, 3), ints(0, 3, 4, 1), floats(4, 3)),
    op("TensorScatterUpdate", Batched(WORDS), ints(0, 2, 1, 1, dtype=np.int64), Uniform(["z"])),
    *(
        op(
            name,
            Batched(floats(3, 3)),
            ints(0, 3, 3, 2),
            Batched(floats(3)),
            rejects=[[floats(3, 3), PAST_THE_END, floats(3)]],
        )
        for name in (
            "TensorScatterAdd",
            "TensorScatterSub",
            "TensorScatterMin",
            "TensorScatterMax",
            "ScatterNdNonAliasingAdd",
        )
    ),
    op("DynamicStitch", [Uniform([[0, 3], [2, 1]]), Uniform(2)], [floats(2, 2, 3), floats(3)]),
    op("ParallelDynamicStitch", [Uniform([2, 0]), Uniform([1])], [floats(2), floats(1)]),
    op(
        "DynamicStitch",
        [Batched(rows([0, 1], [1, 0], [0, 1]))],
        [Batched(floats(2))],
        needs="batch",
    ),
    op("UnravelIndex", ints(0, 24, 3), Uniform([2, 3, 4])),
    op("UnravelIndex", ints(0, 6, dtype=np.int64), Uniform(np.array([2, 3], np.int64))),
]
test_case = as_test(CASES)
