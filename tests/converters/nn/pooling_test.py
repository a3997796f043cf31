import numpy as np
import tensorflow as tf

from tests.support.differential import as_test, body, op
from tests.support.inputs import Batched, Constant, Uniform, floats, ints

SIZE, STRIDES = [1, 2, 3, 1], [1, 2, 1, 1]
FLAT = {"ksize": SIZE, "strides": STRIDES, "padding": "SAME"}
DEEP = {"ksize": [1, 2, 2, 1, 1], "strides": [1, 1, 2, 1, 1], "padding": "VALID"}
FRACTIONAL = {"pooling_ratio": [1, 1.5, 1.4, 1], "deterministic": True, "seed": 1, "seed2": 2}
IMAGES, POOLED = (2, 3, 4, 3), (2, 2, 4, 3)
VOLUMES, POOLED_VOLUMES = (2, 3, 4, 2, 3), (2, 2, 2, 2, 3)
SEQUENCES = [Uniform(np.array(cuts, np.int64)) for cuts in ([0, 2, 3], [0, 1, 2, 3, 4])]


def backward(name, forward, shape, gradient_shape, **attrs):
    """A case for an op that takes the input and the output of a pool, and a gradient."""

    def function(x, gradient):
        y = getattr(tf.raw_ops, forward)(input=x, **attrs)
        return getattr(tf.raw_ops, name)(orig_input=x, orig_output=y, grad=gradient, **attrs)

    return body(name, function, floats(*shape), floats(*gradient_shape), covers=(name,))


def fractional(name, attrs, **options):
    """TensorFlow infers a wrong length for the other outputs, so no map can return them."""
    function = getattr(tf.raw_ops, name)
    return body(
        name, lambda x: function(value=x, **attrs)[0], floats(2, 5, 7, 3), covers=(name,), **options
    )


def fractional_max_gradient(x, gradient):
    y = tf.raw_ops.FractionalMaxPool(value=x, **FRACTIONAL)[0]
    return tf.gradients(y, x, gradient)


def argmax_gradient(include_batch):
    argmax = ints(0, 36, *POOLED, dtype=np.int64)
    argmax[:, 1] += 36 * include_batch
    return op(
        "MaxPoolGradWithArgmax",
        floats(*IMAGES),
        floats(*POOLED),
        Batched(argmax),
        include_batch_in_index=include_batch,
        **FLAT,
    )


CASES = [
    op("AvgPool", floats(*IMAGES), **FLAT),
    op("AvgPool3D", floats(*VOLUMES), **DEEP),
    op("AvgPoolGrad", Uniform(IMAGES), floats(*POOLED), **FLAT),
    op("AvgPool3DGrad", Uniform(VOLUMES), floats(*POOLED_VOLUMES), **DEEP),
    op("MaxPool", floats(*IMAGES), **FLAT),
    op(
        "MaxPool",
        ints(0, 99, *IMAGES),
        **FLAT | {"padding": "EXPLICIT", "explicit_paddings": [0, 0, 1, 0, 2, 1, 0, 0]},
    ),
    op(
        "MaxPool",
        ints(0, 99, 2, 2, 2, 4),
        ksize=[1, 1, 1, 2],
        strides=[1, 1, 1, 2],
        padding="VALID",
    ),
    op("MaxPoolV2", floats(*IMAGES), Uniform(SIZE), Uniform(STRIDES), padding="VALID"),
    op("MaxPool3D", floats(*VOLUMES), **DEEP),
    backward("MaxPoolGrad", "MaxPool", IMAGES, POOLED, **FLAT),
    backward("MaxPoolGradGrad", "MaxPool", IMAGES, IMAGES, **FLAT),
    backward("MaxPoolGradV2", "MaxPoolV2", IMAGES, POOLED, **FLAT),
    backward("MaxPoolGradGradV2", "MaxPoolV2", IMAGES, IMAGES, **FLAT),
    backward("MaxPool3DGrad", "MaxPool3D", VOLUMES, POOLED_VOLUMES, **DEEP),
    backward("MaxPool3DGradGrad", "MaxPool3D", VOLUMES, VOLUMES, **DEEP),
    op("MaxPoolWithArgmax", floats(*IMAGES), **FLAT),
    op("MaxPoolWithArgmax", floats(*IMAGES), include_batch_in_index=True, **FLAT),
    argmax_gradient(include_batch=False),
    argmax_gradient(include_batch=True),
    # Its gradient needs to know the batch size, so where there is one to keep, it stays.
    fractional("FractionalAvgPool", FRACTIONAL, gradients=False),
    fractional(
        "FractionalAvgPool", FRACTIONAL, form="map_fn", stays="its gradient", gradients=False
    ),
    # The wrong length also breaks the gradient of the loop itself.
    fractional("FractionalMaxPool", FRACTIONAL, gradients=False),
    fractional(
        "FractionalMaxPool", {"pooling_ratio": [1, 5, 7, 1]}, stays="afresh", gradients=False
    ),
    op("FractionalAvgPoolGrad", Constant(np.array(IMAGES, np.int64)), floats(*POOLED), *SEQUENCES),
    body(
        "FractionalMaxPoolGrad",
        fractional_max_gradient,
        floats(2, 5, 7, 3),
        floats(2, 3, 5, 3),
        covers=("FractionalMaxPoolGrad",),
    ),
]
test_case = as_test(CASES)
