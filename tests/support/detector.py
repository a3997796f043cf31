"""The serving graph of a small single-shot detector, from JPEGs to boxes, in two styles."""

import contextlib
import itertools

import keras
import numpy as np
import tensorflow as tf
from tensorflow.python.framework import convert_to_constants

from tests.support import running

SIZE = 64
CLASSES = 4
MOST_BOXES = 10
_GRID = SIZE // 8
_CENTRES = (np.arange(_GRID) + 0.5) / _GRID
# As centre y, centre x, height and width.
ANCHORS = np.float32(
    [[y, x, side, side] for y, x, side in itertools.product(_CENTRES, _CENTRES, [0.2, 0.4])]
)


def jpegs(count, sizes=((72, 96), (96, 72), (80, 80))):
    """Of blotches, so that scores differ across an image."""
    rng = np.random.default_rng(count)
    images = (
        tf.image.resize(rng.uniform(0, 255, (6, 6, 3)), size, "bicubic")
        for size in itertools.islice(itertools.cycle(sizes), count)
    )
    return np.array(
        [tf.io.encode_jpeg(tf.saturate_cast(x, tf.uint8)).numpy() for x in images], object
    )


def network():
    keras.utils.set_random_seed(0)
    x = images = keras.Input((SIZE, SIZE, 3))
    for channels in (8, 16, 32):
        x = keras.layers.Conv2D(channels, 3, 2, "same", kernel_initializer="he_normal")(x)
        x = keras.layers.ReLU(6)(keras.layers.BatchNormalization()(x))
    heads = [keras.layers.Conv2D(2 * n, 3, padding="same")(x) for n in (4, CLASSES)]
    return keras.Model(images, [keras.layers.Reshape((len(ANCHORS), -1))(y) for y in heads])


def prepare(jpeg):
    image = tf.io.decode_jpeg(jpeg, channels=3)
    resized = tf.image.resize(image, (SIZE, SIZE))
    return resized / 127.5 - 1, tf.cast(tf.shape(image)[:2], tf.float32)


def detect(offsets, logits, size):
    centres = offsets[:, :2] / 10 * ANCHORS[:, 2:] + ANCHORS[:, :2]
    sides = tf.exp(offsets[:, 2:] / 5) * ANCHORS[:, 2:]
    boxes = tf.clip_by_value(tf.concat([centres - sides / 2, centres + sides / 2], 1), 0, 1)
    chances = tf.sigmoid(logits)
    scores, classes = tf.reduce_max(chances, 1), tf.argmax(chances, 1, tf.int32)
    likely = scores > 0.6
    boxes, scores, classes = (tf.boolean_mask(x, likely) for x in (boxes, scores, classes))
    kept = tf.image.non_max_suppression(boxes, scores, MOST_BOXES, iou_threshold=0.4)
    count = tf.size(kept)

    def padded(x):
        margins = [[0, MOST_BOXES - count], *[[0, 0]] * (x.shape.rank - 1)]
        return tf.ensure_shape(tf.pad(tf.gather(x, kept), margins), [MOST_BOXES, *x.shape[1:]])

    return padded(boxes * tf.tile(size, [2])), padded(scores), padded(classes), count


def _serve(run_network, encoded, **options):
    map_fn = tf.compat.v1.map_fn
    images, sizes = map_fn(prepare, encoded, (tf.float32, tf.float32), name="prepare", **options)
    return map_fn(
        lambda x: detect(*x),
        (*run_network(images), sizes),
        (tf.float32, tf.float32, tf.int32, tf.int32),
        name="detect",
        **options,
    )


def save(folder):
    """As a SavedModel of TensorFlow 2."""
    module = tf.Module()
    model = network()
    module.weights = [weight.value for weight in model.weights]
    names = ["boxes", "scores", "classes", "count"]
    module.serve = tf.function(
        lambda encoded: dict(zip(names, _serve(model, encoded), strict=True)),
        [tf.TensorSpec([None], tf.string)],
    )
    tf.saved_model.save(module, folder, signatures=module.serve)


@contextlib.contextmanager
def _old_control_flow():
    tf.compat.v1.disable_control_flow_v2()
    try:
        yield
    finally:
        tf.compat.v1.enable_control_flow_v2()


def frozen():
    """As a frozen graph of TensorFlow 1, with frames and TensorArrays."""
    trace = tf.function(network()).get_concrete_function(tf.TensorSpec([None, SIZE, SIZE, 3]))
    constant = convert_to_constants.convert_variables_to_constants_v2(trace)

    def run_network(images):
        return tf.import_graph_def(
            constant.graph.as_graph_def(),
            {constant.inputs[0].name: images},
            [y.name for y in constant.outputs],
        )

    def serve(encoded):
        return _serve(run_network, encoded, back_prop=False, parallel_iterations=32)

    example = jpegs(1)
    with _old_control_flow():
        return running.graph_of(serve, example, in_function=False)
