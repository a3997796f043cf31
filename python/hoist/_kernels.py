import functools
import pathlib

import tensorflow as tf


@functools.cache
def enable_fast_kernels() -> None:
    """Makes TensorFlow run chains of unary ops with Hoist's SIMD kernel, and gives it the
    ops of graphs that were optimized for the target "hoist".

    Functions that have run already keep the kernels that they have.
    """
    tf.load_library(str(pathlib.Path(__file__).with_name("libhoist_tf_kernels.so")))
