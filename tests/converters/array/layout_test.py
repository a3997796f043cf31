import numpy as np
import tensorflow as tf

from tests.support.differential import as_test, body, op
from tests.support.inputs import Uniform, complexes, floats, ints, rows


def concat_gradient(x, y):
    return tf.gradients(tf.sin(tf.concat([x, y], 1)), [x, y])


CASES = [
    *(op("Unpack", floats(3, 3), num=3, axis=axis) for axis in (0, 1, -1, -2)),
    *(op("Pack", [floats(3), floats(3)], axis=axis) for axis in (0, 1, -1, -2)),
    op("Pack", [rows("a", "b", "c"), rows("d", "e", "f")]),
    *(op("ConcatV2", [floats(3, 3), floats(3, 3)], Uniform(axis)) for axis in (0, -1)),
    op("ConcatV2", [ints(0, 9, 0), ints(0, 9, 2)], Uniform(np.int64(0))),
    op("Concat", Uniform(1), [floats(3, 3), floats(3, 2)]),
    *(op("Reshape", floats(3, 4), Uniform(shape)) for shape in ([-1], [2, -1], [4, 3, 1])),
    op("Reshape", floats(1), Uniform([])),
    op("Reshape", floats(0, 3), Uniform(np.array([-1, 2], np.int64))),
    *(op("ExpandDims", floats(3, 3), Uniform(axis)) for axis in (0, 2, -1, -3)),
    *(op("Squeeze", floats(1, 3, 1), axis=axes) for axes in ([], [0], [-1, 0])),
    op("Squeeze", floats(3)),
    op("Transpose", floats(3, 3, 3), Uniform([2, 0, 1])),
    op("Transpose", floats(1, 3), Uniform(np.array([1, 0], np.int64))),
    op("ConjugateTranspose", complexes(3, 3), Uniform([1, 0])),
    *(op("ReverseV2", floats(3, 3), Uniform(axes)) for axes in ([0], [-1], [1, 0], [])),
    op("Reverse", floats(3, 3), Uniform([True, False])),
    op("Shape", floats(2, 4)),
    op("Shape", floats(), out_type=tf.int64),
    op("ShapeN", [floats(2, 4), floats(5)]),
    op("Size", floats(2, 4)),
    op("Size", floats(), out_type=tf.int64),
    op("Rank", floats(2, 4)),
    body(
        "shape_arithmetic", lambda x: tf.reshape(x, [tf.shape(x)[1], tf.shape(x)[0]]), floats(3, 4)
    ),
    body("cancelling", lambda x: tf.transpose(tf.transpose(x[None])[..., 0]), floats(3, 4)),
    *(op("Split", Uniform(axis), floats(4, 4), num_split=2) for axis in (0, -1)),
    op("SplitV", floats(3, 3), Uniform([1, -1, 0]), Uniform(0), num_split=3),
    op("SplitV", floats(3, 3), Uniform(np.array([2, 1], np.int64)), Uniform(-1), num_split=2),
    op("Bitcast", floats(3), type=tf.int32),
    op("Bitcast", ints(0, 2**62, dtype=np.int64), type=tf.uint16),
    op("Bitcast", ints(0, 256, 3, 4, dtype=np.uint8), type=tf.int32),
    body("concat_gradient", concat_gradient, floats(3, 2), floats(3, 1), needs="rank"),
]
test_case = as_test(CASES)
