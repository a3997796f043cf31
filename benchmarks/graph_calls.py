"""Calls a graph as a user's function would, and weighs its memory."""

import ctypes
import pathlib
import re
from collections.abc import Callable
from typing import Any

import tensorflow as tf


def loaded(graph_def: Any, inputs: list[Any]) -> Callable[[], Any]:
    imported = tf.compat.v1.wrap_function(lambda: tf.import_graph_def(graph_def, name=""), [])
    pruned = imported.prune([f"input_{i}:0" for i in range(len(inputs))], "output_0:0")
    # Called by itself, that would format its arguments as text each time.
    function = tf.function(lambda *xs: pruned(*xs), autograph=False)
    return lambda: function(*inputs)


def peak_megabytes(call: Callable[[], Any]) -> float:
    def status(key: str) -> float:
        text = pathlib.Path("/proc/self/status").read_text()
        return int(re.findall(rf"{key}:\s*(\d+)", text)[0]) / 1e3

    ctypes.CDLL(None).malloc_trim(0)
    pathlib.Path("/proc/self/clear_refs").write_text("5")
    before = status("VmRSS")
    call()
    return status("VmHWM") - before
