"""Rewrites the per-row loops of TensorFlow graphs as batched ops."""

import importlib
from typing import TYPE_CHECKING, Any

from hoist import nest
from hoist._optimize import optimize, optimize_saved_model
from hoist._report import Loop, LoopWarning, Node, Report

if TYPE_CHECKING:
    from hoist._dataset import optimize_dataset
    from hoist._function import function
    from hoist._kernels import enable_fast_kernels
    from hoist._tape import GradientTape
    from hoist._vectorized_map import vectorized_map

__all__ = [
    "GradientTape",
    "Loop",
    "LoopWarning",
    "Node",
    "Report",
    "enable_fast_kernels",
    "function",
    "nest",
    "optimize",
    "optimize_dataset",
    "optimize_saved_model",
    "vectorized_map",
]

# These import TensorFlow, so they load on first use.
_MODULES = {
    "GradientTape": "_tape",
    "enable_fast_kernels": "_kernels",
    "function": "_function",
    "optimize_dataset": "_dataset",
    "vectorized_map": "_vectorized_map",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'hoist' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"hoist.{_MODULES[name]}"), name)
        return globals()[name]
