import numpy as np
import pytest
import tensorflow as tf

from tests.support.differential import as_test, body, op
from tests.support.inputs import Batched, Uniform, floats, ints, rows


def window(padding, *strides, **attrs):
    return {"padding": padding, "strides": [1, *strides, 1], **attrs}


def with_backprops(names, x, w, y, dtype=np.float32, **attrs):
    """A convolution and its two gradient ops, for an input, filter and output of these shapes."""
    image, taps, features = (floats(*shape, dtype=dtype) for shape in (x, w, y))
    return [
        op(names[0], image, taps, **attrs),
        op(names[1], Uniform(x), taps, features, **attrs),
        op(names[2], image, Uniform(w), features, **attrs),
    ]


def has_channels_first():
    """Only oneDNN's kernels do on a CPU."""
    try:
        tf.nn.conv2d(tf.ones([1, 1, 2, 2]), tf.ones([1, 1, 1, 1]), 1, "SAME", "NCHW")
    except tf.errors.OpError:
        return False
    return True


def with_nan_row(x):
    x[1] = np.nan
    return x


CONV2D = ["Conv2D", "Conv2DBackpropInput", "Conv2DBackpropFilter"]
CONV3D = ["Conv3D", "Conv3DBackpropInputV2", "Conv3DBackpropFilterV2"]
DEPTHWISE = [f"DepthwiseConv2dNative{end}" for end in ("", "BackpropInput", "BackpropFilter")]
MARGINS = {"explicit_paddings": [0, 0, 2, 0, 1, 3, 0, 0]}
DILATED = window("VALID", 1, 1, dilations=[1, 2, 1, 1])
DILATION = window("SAME", 2, 1, rates=[1, 1, 2, 1])

CASES = [
    *with_backprops(CONV2D, [2, 5, 6, 3], [3, 3, 3, 2], [2, 3, 3, 2], **window("SAME", 2, 2)),
    *with_backprops(
        CONV2D, [1, 4, 3, 2], [2, 3, 2, 3], [1, 5, 3, 3], **window("EXPLICIT", 1, 2, **MARGINS)
    ),
    op("Conv2D", floats(1, 6, 5, 2), floats(2, 2, 2, 3), **DILATED, gradients=False),
    *with_backprops(
        CONV3D, [2, 3, 4, 3, 2], [2, 3, 1, 2, 3], [2, 3, 2, 2, 3], **window("SAME", 1, 2, 2)
    ),
    op("Conv2D", floats(2, 3, 3, 3), floats(1, 1, 3, 3), **window("SAME", 1, 1)),
    op("Conv2D", ints(-5, 5, 1, 6, 3, 2), ints(-5, 5, 2, 2, 2, 3), **window("VALID", 3, 1)),
    op(
        "Conv2D",
        floats(1, 3, 3, 2, dtype=np.float16),
        Batched(floats(2, 2, 2, 2, dtype=np.float16)),
        **window("SAME", 1, 1),
    ),
    op(
        "Conv2D",
        Batched(with_nan_row(floats(1, 3, 3, 2))),
        floats(2, 2, 2, 2),
        **window("VALID", 1, 1),
    ),
    # One channel.
    op("Conv2D", floats(1, 1, 9, 1), Batched(floats(1, 3, 1, 1)), **window("VALID", 1, 1)),
    op("Conv2D", floats(2, 5, 6, 1), Batched(floats(2, 3, 1, 1)), **window("SAME", 2, 3)),
    op(
        "Conv2D",
        floats(1, 1, 4, 1),
        Batched(floats(3, 2, 1, 1)),
        **window("EXPLICIT", 1, 1, dilations=[1, 1, 3, 1], **MARGINS),
        gradients=False,  # TensorFlow has no CPU kernel for them.
    ),
    op("Conv2D", floats(1, 1, 1, 1), Batched(floats(1, 1, 1, 1)), **window("SAME", 1, 1)),
    op("Conv3D", floats(1, 3, 3, 4, 1), Batched(floats(2, 1, 3, 1, 1)), **window("SAME", 1, 2, 1)),
    # Only the height and width are given.
    op(
        "Conv2DBackpropInput",
        Uniform([4, 5]),
        floats(2, 2, 3, 2),
        floats(2, 3, 4, 2),
        **window("VALID", 1, 1),
    ),
    op(
        "Conv3DBackpropInputV2",
        Uniform(np.array([1, 2, 2, 3, 1], np.int64)),
        floats(1, 2, 2, 1, 2),
        Batched(floats(1, 2, 1, 2, 2)),
        **window("VALID", 1, 1, 1),
    ),
    op(
        "Conv2DBackpropFilter",
        floats(1, 3, 3, 1),
        Batched(rows(*[[2, 2, 1, 1]] * 3)),
        Batched(floats(1, 2, 2, 1)),
        **window("VALID", 1, 1),
        stays="'filter_sizes' differs",
    ),
    body(
        "conv1d",
        lambda x, taps: tf.nn.conv1d(x[None, :, None], taps[:, None, None], 1, "VALID")[0, :, 0],
        floats(8),
        floats(3),
    ),
    *with_backprops(DEPTHWISE, [2, 5, 4, 3], [3, 2, 3, 2], [2, 3, 2, 6], **window("SAME", 2, 2)),
    op("Dilation2D", floats(2, 4, 5, 3), floats(2, 2, 3), **DILATION),
    *(
        op(name, floats(2, 4, 5, 3), floats(2, 2, 3), Batched(floats(2, 2, 5, 3)), **DILATION)
        for name in ["Dilation2DBackpropInput", "Dilation2DBackpropFilter"]
    ),
]
test_case = as_test(CASES)

FIRST = {"padding": "SAME", "strides": [1, 1, 2, 2], "data_format": "NCHW"}
ONEDNN_CASES = [
    *with_backprops(CONV2D, [2, 3, 4, 5], [3, 2, 3, 2], [2, 2, 2, 3], **FIRST),
    *with_backprops(DEPTHWISE, [2, 3, 4, 5], [3, 2, 3, 2], [2, 6, 2, 3], **FIRST),
    op("Conv2D", floats(2, 1, 4, 5), Batched(floats(2, 2, 1, 1)), **FIRST),
    *with_backprops(CONV2D, [1, 6, 5, 2], [2, 2, 2, 3], [1, 4, 4, 3], **DILATED),
    # Two groups.
    *with_backprops(CONV2D, [2, 3, 4, 4], [2, 2, 2, 6], [2, 2, 3, 6], **window("VALID", 1, 1)),
]
test_onednn_case = pytest.mark.skipif(not has_channels_first(), reason="needs oneDNN")(
    # TensorFlow gives oneDNN the ops in a While, but not those in a MapDefun.
    as_test(ONEDNN_CASES, form="map_fn")
)
