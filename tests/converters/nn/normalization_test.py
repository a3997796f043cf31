import numpy as np
import tensorflow as tf

from tests.support.differential import as_test, body, op
from tests.support.inputs import Batched, Uniform, between, floats

IMAGES = (2, 3, 2, 3)


def forward(name, x, statistics=3, outputs=3, **attrs):
    """The outputs after the first `outputs` are scratch space, which may hold anything."""

    def function(x, scale, offset, mean, variance):
        return getattr(tf.raw_ops, name)(
            x=x, scale=scale, offset=offset, mean=mean, variance=variance, **attrs
        )[:outputs]

    inputs = [x, floats(3), floats(3), floats(statistics), between(0.5, 2, statistics)]
    return body(name, function, *inputs, covers=(name,))


def backward(version, shape, **attrs):
    name = f"FusedBatchNormGrad{version}"

    def function(gradient, x, scale):
        saved = getattr(tf.raw_ops, f"FusedBatchNorm{version}")(
            x=x, scale=scale, offset=[0.0] * 3, mean=[0.1, 0.2, 0.3], variance=[1.0, 2, 3], **attrs
        )[3:]
        if not attrs.get("is_training", True):
            saved = ([0.1, 0.2, 0.3], [1.0, 2, 3], *saved[2:])
        spaces = {f"reserve_space_{i + 1}": space for i, space in enumerate(saved)}
        return getattr(tf.raw_ops, name)(y_backprop=gradient, x=x, scale=scale, **spaces, **attrs)[
            :3
        ]

    return body(name, function, floats(*shape), floats(*shape), floats(3), covers=(name,))


def lrn_gradient(x, gradient):
    return tf.gradients(tf.nn.lrn(x, depth_radius=1), x, gradient)


CASES = [
    forward("FusedBatchNorm", Batched(floats(*IMAGES)), statistics=0),
    forward("FusedBatchNormV2", Batched(floats(*IMAGES, dtype=np.float16)), is_training=False),
    forward("FusedBatchNormV3", floats(*IMAGES), exponential_avg_factor=0.25),
    forward("FusedBatchNormV3", Batched(floats(*IMAGES)), is_training=False, data_format="NCHW"),
    forward("FusedBatchNormV3", Batched(floats(2, 3, 1, 2, 2)), data_format="NCDHW"),
    backward("", IMAGES),
    backward("V2", IMAGES, data_format="NCHW"),
    backward("V3", IMAGES, is_training=False),
    backward("V3", (2, 1, 2, 2, 3), data_format="NDHWC"),
    body(
        "own_scratch_space",
        lambda gradient, x, space: tf.raw_ops.FusedBatchNormGradV3(
            y_backprop=gradient,
            x=x,
            scale=[1.0, 2, 3],
            reserve_space_1=[0.0, 1, 2],
            reserve_space_2=[3.0, 2, 1],
            reserve_space_3=space,
            is_training=False,
        )[:3],
        Batched(floats(*IMAGES)),
        Uniform(floats(*IMAGES)[0]),
        Batched(floats(0)),
    ),
    op("LRN", floats(*IMAGES), depth_radius=1),
    body("LRNGrad", lrn_gradient, floats(*IMAGES), floats(*IMAGES), covers=("LRNGrad",)),
]
test_case = as_test(CASES)
