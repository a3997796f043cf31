"""What is exported: random bodies, and the cases of the converters."""

import dataclasses
import functools
import random

import numpy as np
import tensorflow as tf

from tests.converters import cases
from tests.random_bodies import generator, scope
from tests.support import differential, running
from tests.targets.compare import Rewrite


@tf.autograph.experimental.do_not_convert
def compare_body(target, seed, on_step=lambda step: None):
    rng, numbers = random.Random(-seed), np.random.default_rng(seed)
    own_shapes, shared_shape = generator.input_shapes(seed)

    def draw(rows):
        floats = [numbers.uniform(-1, 1, (rows, *s)).astype(np.float32) for s in own_shapes]
        ints = list(numbers.integers(0, scope.BOUND, (2, rows), np.int32))
        return [*floats, *ints, numbers.uniform(-1, 1, shared_shape).astype(np.float32)]

    shapes = rng.choice(["batch", "batch", "static"])
    rows = rng.randint(2, 7)
    batches = [draw(n) for n in [rows, rows, *([1, 0] if shapes == "batch" else [])]]
    with tf.Graph().as_default() as graph:
        inputs = [running.placeholder(x, shapes, i < 4) for i, x in enumerate(batches[0])]
        body = generator.make_body(seed, inputs[4], is_portable=target in ("tflite", "onnx"))
        dtypes = (tf.float32, tf.float32, tf.int32)
        outputs = tf.map_fn(lambda row: body(*row), inputs[:4], fn_output_signature=dtypes)
        names = [x.name for x in inputs], [tf.identity(y).name for y in outputs]
    if not all(y.shape[1:].is_fully_defined() for y in outputs):
        batches = batches[:3]
    flags = [f"--max_batch={rng.randint(2, 4)}"] if rng.random() < 0.15 else []
    return [Rewrite(target, graph.as_graph_def(), *names, flags).compare(batches, on_step)]


@functools.cache
def converter_cases():
    return [case for case in cases.all_cases() if not case.flags and not case.stays]


@tf.autograph.experimental.do_not_convert
def compare_case(target, number, on_step=lambda step: None):
    if number >= len(converter_cases()):
        return []
    case = dataclasses.replace(converter_cases()[number], form="map_fn")
    variants = [v for v in differential.variants_of(case) if v.shapes == "batch"]
    if not variants:
        return ["needs other shapes"]
    variant = variants[-1] if number % 3 else random.Random(number).choice(variants)
    with tf.Graph().as_default() as graph:
        differential.add_loop(case, variant)
    sized = all(y.shape[1:].is_fully_defined() for y in variant.outputs)
    feeds = [
        differential.feeds_of(case.inputs, [variant], rows)
        for rows in [slice(None), slice(-1, None), *[slice(0)] * sized]
    ]
    rewrite = Rewrite(
        target, graph.as_graph_def(), list(feeds[0]), [y.name for y in variant.outputs]
    )
    try:
        return [rewrite.compare([list(feed.values()) for feed in feeds], on_step)]
    except Exception as error:
        raise AssertionError(f"{case.name}: {error}") from error
