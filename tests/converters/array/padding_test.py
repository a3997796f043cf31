import numpy as np
import tensorflow as tf

from tests.support.differential import as_test, body, op
from tests.support.inputs import Batched, Constant, Uniform, floats, rows

PADDINGS = Uniform([[1, 0], [2, 1]])
WIDE_PADDINGS = Uniform(np.array([[1, 2]], np.int64))
CORNERS = Batched(rows([2, 0], [0, 2], [1, 1]))
OFFSETS = Batched(rows(2, 0, 1))


def crop_gradient(image, corner):
    return tf.gradients(tf.sin(tf.slice(image, [corner[0], corner[1], 0], [2, 2, 3])), image)


def place(x, corner):
    return tf.pad(x, [[corner[0], 2 - corner[0]], [corner[1], 3 - corner[1]]])


CASES = [
    op("Pad", floats(3, 3), PADDINGS),
    op("Pad", floats(), Uniform(np.zeros((0, 2), np.int32))),
    op("PadV2", floats(3, 3), PADDINGS, floats()),
    op("PadV2", rows(["a"], ["b"], ["c"]), WIDE_PADDINGS, rows("x", "y", "z")),
    body("crop_gradient", crop_gradient, floats(4, 4, 3), CORNERS, needs="batch"),
    body(
        "place",
        place,
        floats(2, 3),
        CORNERS,
        needs="batch",
        rejects=[[floats(2, 3), rows([3, 0], [0, 0], [0, 0])]],
    ),
    body(
        "place_over",
        lambda x, i, fill: tf.pad(x, [[1, 0], [i, 2 - i]], constant_values=fill),
        Batched(floats(2, 3)),
        OFFSETS,
        floats(),
        needs="batch",
    ),
    *(
        body(
            "own_size",
            lambda x, i, after=after: tf.reduce_mean(tf.pad(x, [[i, after(i)]])),
            Batched(floats(3)),
            OFFSETS,
            needs="rank",
        )
        for after in (lambda i: i, lambda i: 4 - i - i)
    ),
    *(
        op("MirrorPad", floats(3, 3), PADDINGS, mode=mode, needs="rank")
        for mode in ("REFLECT", "SYMMETRIC")
    ),
    op(
        "MirrorPad",
        floats(1, 1, 1, 1, 2),
        Uniform([[0, 0]] * 4 + [[1, 1]]),
        mode="REFLECT",
        needs="rank",
    ),
    op("MirrorPadGrad", floats(4, 6), PADDINGS, mode="REFLECT", needs="rank"),
    op("MirrorPadGrad", floats(6), WIDE_PADDINGS, mode="SYMMETRIC", needs="rank"),
    op("SpaceToBatchND", floats(3, 3, 3, 2), Constant([2, 3]), PADDINGS),
    op("SpaceToBatchND", floats(2, 3), Constant(np.array([3], np.int64)), WIDE_PADDINGS),
    op("BatchToSpaceND", floats(12, 2, 3, 2), Constant([2, 3]), PADDINGS),
    op("BatchToSpaceND", floats(3, 3), Constant(np.array([3], np.int64)), WIDE_PADDINGS),
    op("SpaceToBatch", floats(3, 3, 3, 2), PADDINGS, block_size=2),
    op("BatchToSpace", floats(8, 2, 3, 2), PADDINGS, block_size=2),
    op("SpaceToDepth", floats(3, 2, 4, 3), block_size=2),
    op("DepthToSpace", floats(3, 2, 3, 8), block_size=2),
]
test_case = as_test(CASES)
