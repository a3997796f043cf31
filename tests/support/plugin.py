"""Loads the plug-in, and runs graphs that have row programs."""

import contextlib
import ctypes
import pathlib

import tensorflow as tf

PATH = str(pathlib.Path("kernels/libhoist_tf_kernels.so").resolve())
tf.load_library(PATH)

# Highway's bits for what each leaves out. A processor without AVX-512 runs AVX2 twice.
TARGETS = {"best": 0, "AVX2": (1 << 9) - 1, "portable": (1 << 13) - 1}


@contextlib.contextmanager
def simd(target):
    """For the kernels that first run inside it."""
    disable = ctypes.CDLL(PATH)["_ZN3hwy14DisableTargetsEl"]
    disable(ctypes.c_int64(TARGETS[target]))
    try:
        yield
    finally:
        disable(ctypes.c_int64(0))
