import numpy as np
import tensorflow as tf

from tests.support.differential import as_test, body, op
from tests.support.inputs import Batched, Constant, Uniform, bools, floats, rows

SLICES = [
    np.s_[1],
    np.s_[-1, 1:],
    np.s_[..., ::-1],
    np.s_[None, :, 1:3],
    np.s_[1:, ..., None, -2],
    np.s_[2:0:-1],
    np.s_[5:9],
]

INDEX = Batched(rows(2, -3, -1))
CORNERS = rows([2, 0], [0, 2], [1, 1])
STICKING_OUT = [rows(corner, [0, 0], [0, 0]) for corner in ([3, 0], [0, 3], [1, -1])]


def crop(image, corner):
    return tf.slice(image, [corner[0], corner[1], 0], [2, 2, 3])


def gradient_of(function):
    return lambda x, *rest: tf.gradients(tf.sin(function(x, *rest)), x)


CASES = [
    op("Slice", floats(3, 3), Uniform([1, 0]), Uniform([2, -1])),
    op("Slice", floats(3), Uniform(np.array([1], np.int64)), Uniform(np.array([0], np.int64))),
    op(
        "StridedSlice", floats(3, 3), Uniform([0, 2]), Uniform([3, 0]), Uniform([2, -1]), end_mask=2
    ),
    *(body("index", lambda x, index=index: x[index], floats(3, 3, 3)) for index in SLICES),
    body(
        "crop", crop, floats(4, 4, 3), CORNERS, rejects=[[floats(4, 4, 3), x] for x in STICKING_OUT]
    ),
    op("Slice", floats(4, 4), CORNERS.astype(np.int64), Constant(np.array([2, 0], np.int64))),
    op("Slice", rows(*[[["a", "b", "c"]] * 3] * 3), Batched(CORNERS), Constant([1, 1])),
    body(
        "columns",
        lambda x, i: tf.slice(x, [0, i], [-1, 2]),
        floats(3, 4),
        Batched(rows(2, 0, 1)),
        rejects=[[floats(3, 4), rows(3, 0, 0)]],
    ),
    body(
        "to_the_end",
        lambda x, i, k: tf.slice(x, [i, k], [1, -1]),
        floats(3, 3),
        Batched(rows(2, 0, 1)),
        Uniform(1),
        needs="rank",
    ),
    body(
        "own_tail",
        lambda x, i: tf.reduce_sum(tf.slice(x, [i], [-1])),
        floats(3),
        Batched(rows(2, 0, 1)),
        needs="rank",
    ),
    body(
        "element",
        lambda x, i: x[i],
        floats(3, 3),
        INDEX,
        rejects=[[floats(3, 3), rows(i, 0, 0)] for i in (3, -4)],
    ),
    body("wide_index", lambda x, i: x[i], bools(3), Batched(INDEX.value.astype(np.int64))),
    body(
        "index_and_range",
        lambda x, i, n: (x[i, 1:3], x[::-1, None, i], x[i, :n]),
        floats(3, 3),
        INDEX,
        Uniform(2),
        needs="rank",
    ),
    body(
        "two_indices",
        lambda x, i, j: x[i, :, j],
        floats(3, 2, 3),
        INDEX,
        rows(0, -2, 2),
        rejects=[[floats(3, 2, 3), rows(0, 0, 0), rows(j, 0, 0)] for j in (3, -4)],
    ),
    body("empty_cells", lambda x, i: (x[i], x[i, i]), floats(3, 3, 0), INDEX),
    body("last_axis", lambda x, i: x[1, ..., i], floats(3, 3, 3), INDEX, needs="rank"),
    body(
        "clamped",
        lambda x, i: tf.reduce_sum(x[i : i + 2]),
        floats(3),
        Batched(rows(2, 0, 1)),
        needs="rank",
    ),
    op(
        "StridedSliceGrad",
        Uniform([3, 3]),
        Uniform([0, -1]),
        Uniform([3, 0]),
        Uniform([2, 1]),
        floats(2),
        shrink_axis_mask=2,
    ),
    body(
        "index_gradient",
        gradient_of(lambda x, i: x[i]),
        floats(3, 3),
        INDEX,
        covers=("StridedSliceGrad",),
    ),
    body(
        "mixed_gradient",
        gradient_of(lambda x, i: x[1:, None, i, -1]),
        Batched(floats(3, 3, 3, 2)),
        INDEX,
    ),
    body("empty_gradient", gradient_of(lambda x, i: x[i]), Batched(floats(3, 0)), INDEX),
    *(
        op(
            "TensorStridedSliceUpdate",
            floats(3, 3),
            Uniform([0]),
            Uniform([3]),
            Uniform([2]),
            update,
        )
        for update in (floats(2, 3), floats(3))
    ),
    op(
        "TensorStridedSliceUpdate",
        floats(3, 3),
        Batched(rows([0, 2], [0, -3], [0, 1])),
        Constant([0, 0]),
        Constant([1, 1]),
        floats(1, 3),
        gradients=False,  # That of the op itself fails here.
        begin_mask=1,
        end_mask=1,
        shrink_axis_mask=2,
    ),
]
test_case = as_test(CASES)
