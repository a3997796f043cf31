import numpy as np
import tensorflow as tf

from tests.support.differential import as_test, body, op
from tests.support.inputs import Batched, Uniform, between, floats, ints, rows

IMAGES, RESIZED = (2, 3, 4, 3), (2, 5, 2, 3)
SIZE = Uniform([5, 2])
SCALING = [Uniform([1.5, 0.5]), Uniform([0.25, 0.0])]
BOXES, CROPS = between(-0.1, 1.1, 3, 4), floats(3, 5, 2, 3)
# Each of these would be an image of a neighbouring row.
STRAY = [rows([0, 2, 0], [0, 0, 0], [0, 0, 0]), rows([0, 0, 0], [0, -1, 0], [0, 0, 0])]
PNGS = rows(
    *(tf.io.encode_png(ints(0, 256, 2 + i, 3, 3, dtype=np.uint8)[0]).numpy() for i in range(3))
)


def transforms(count):
    return np.float32([1, 0, 0, 0, 1, 0, 0, 0]) + between(-0.1, 0.1, count, 8)


CASES = [
    op("ResizeArea", floats(*IMAGES), SIZE),
    op("ResizeBicubic", floats(*IMAGES), SIZE, half_pixel_centers=True),
    op("ResizeBilinear", floats(*IMAGES), SIZE, align_corners=True),
    op("ResizeBilinear", ints(0, 256, *IMAGES, dtype=np.uint8), SIZE),
    op("ResizeNearestNeighbor", floats(*IMAGES), SIZE),
    op("ResizeBicubicGrad", floats(*RESIZED), floats(*IMAGES)),
    op("ResizeBilinearGrad", floats(*RESIZED), floats(*IMAGES)),
    op("ResizeNearestNeighborGrad", floats(*IMAGES), SIZE),
    op("ScaleAndTranslate", floats(*IMAGES), SIZE, *SCALING),
    op("ScaleAndTranslateGrad", floats(*RESIZED), floats(*IMAGES), *SCALING),
    op(
        "CropAndResize",
        floats(*IMAGES),
        BOXES,
        ints(0, 2, 3),
        SIZE,
        rejects=[(floats(*IMAGES), BOXES, indices) for indices in STRAY],
    ),
    op("CropAndResize", floats(*IMAGES), Batched(floats(0, 4)), Batched(ints(0, 1, 0)), SIZE),
    op("CropAndResizeGradBoxes", CROPS, floats(*IMAGES), BOXES, ints(0, 2, 3)),
    op(
        "CropAndResizeGradImage",
        CROPS,
        BOXES,
        ints(0, 2, 3),
        Uniform(IMAGES),
        T=tf.float32,
        rejects=[(CROPS, BOXES, indices) for indices in STRAY],
    ),
    op("ImageProjectiveTransformV2", floats(*IMAGES), transforms(2), SIZE, interpolation="NEAREST"),
    op(
        "ImageProjectiveTransformV3",
        floats(*IMAGES),
        transforms(1),
        SIZE,
        Uniform(0.5),
        interpolation="BILINEAR",
    ),
    op(
        "ExtractImagePatches",
        floats(*IMAGES),
        ksizes=[1, 2, 2, 1],
        strides=[1, 2, 1, 1],
        rates=[1, 1, 2, 1],
        padding="VALID",
    ),
    op(
        "ExtractVolumePatches",
        floats(2, 3, 2, 3, 2),
        ksizes=[1, 2, 1, 2, 1],
        strides=[1, 2, 1, 1, 1],
        padding="SAME",
        skips=("rank", "none"),
    ),
    op("DrawBoundingBoxes", floats(*IMAGES), between(0, 1, 2, 3, 4)),
    op("DrawBoundingBoxesV2", floats(*IMAGES), between(0, 1, 2, 3, 4), Uniform(floats(2, 4)[0])),
    # The images differ in size until they are resized.
    body(
        "decode_and_resize",
        lambda png: tf.image.resize(tf.io.decode_png(png, channels=3), [4, 4]) / 255,
        PNGS,
        stays="DecodePng",
    ),
]
test_case = as_test(CASES)
