"""The optimizer on messages and folders. It does not need TensorFlow."""

import os
from collections.abc import Sequence
from typing import Any, Literal, TypedDict, TypeVar, Unpack

from hoist import _native
from hoist._report import Report, parse_report

_Graph = TypeVar("_Graph")
# In the order of hoist::MessageKind.
_KINDS = ["GraphDef", "FunctionDefLibrary", "MetaGraphDef"]


class _Options(TypedDict, total=False):
    """The flags of `optimize_graph` that have these names."""

    target: Literal["tensorflow", "hoist", "gpu", "xla", "tflite", "onnx"]
    passes: Sequence[str]
    fetch: Sequence[str]
    leftover: Literal["auto", "map_defun"]
    max_batch: int
    memory_budget: int
    batch_seeded_random: bool
    batch_function: str
    uniform_args: Sequence[str | int]
    # An OpList, or its bytes.
    op_defs: Any
    strict: bool
    dot: bool


def _serialized(message: Any) -> bytes:
    if isinstance(message, bytes | bytearray | memoryview):
        return bytes(message)
    if not hasattr(message, "SerializeToString"):
        raise TypeError(f"Expected a message or its bytes, not {type(message).__name__}.")
    return bytes(message.SerializeToString())


def _names(names: Sequence[str | int]) -> list[str]:
    if isinstance(names, str):
        return names.split(",") if names else []
    return [str(name) for name in names]


def _native_options(options: _Options) -> _native.Options:
    if unknown := sorted(options.keys() - _Options.__annotations__.keys()):
        raise TypeError(f"There is no option {unknown[0]!r}.")
    if options.get("leftover", "auto") not in ("auto", "map_defun"):
        raise ValueError(f"leftover is 'auto' or 'map_defun', not {options['leftover']!r}.")
    native = _native.Options()
    native.passes = _names(options.get("passes", ["default"]))
    native.target = options.get("target", "tensorflow")
    native.fetch = _names(options.get("fetch", []))
    native.leftover_map_defun = options.get("leftover") == "map_defun"
    native.max_batch = options.get("max_batch", 0)
    native.memory_budget = options.get("memory_budget", native.memory_budget)
    native.batch_seeded_random = options.get("batch_seeded_random", False)
    native.draw = options.get("dot", False)
    native.set_op_defs(_serialized(options.get("op_defs", b"")))
    if "batch_function" in options:
        native.add_batch_function(
            options["batch_function"], _names(options.get("uniform_args", []))
        )
    elif "uniform_args" in options:
        raise ValueError("uniform_args needs batch_function.")
    return native


def optimize(
    graph_def: _Graph, *, message: str = "GraphDef", **options: Unpack[_Options]
) -> tuple[_Graph, Report]:
    """Rewrites the per-row loops of a graph as batched ops.

    Args:
      graph_def: A GraphDef, FunctionDefLibrary or MetaGraphDef, or the bytes of one.
      message: Which of these the bytes are.
      **options: The flags of `optimize_graph`.

    Returns:
      The new graph, of the same type, and the report.

    Raises:
      ValueError: The graph or an option is not valid, or a loop remains under `strict`.
    """
    given: Any = graph_def
    is_message = hasattr(given, "DESCRIPTOR")
    kind = given.DESCRIPTOR.name if is_message else message
    if kind not in _KINDS:
        raise ValueError(f"Expected one of {', '.join(_KINDS)}, not {kind}.")
    data, report = _native.optimize(
        _serialized(given),
        _KINDS.index(kind),
        _native_options(options),
        options.get("strict", False),
    )
    return given.FromString(data) if is_message else type(given)(data), parse_report(*report)


def check_options(options: Any) -> None:
    """Raises now what `optimize` would raise for them."""
    optimize(b"", **options)


def optimize_saved_model(
    src: str | os.PathLike[str],
    dst: str | os.PathLike[str],
    *,
    overwrite: bool = False,
    **options: Unpack[_Options],
) -> Report:
    """Rewrites the SavedModel in the folder `src`. `dst` appears whole or not at all.

    Raises:
      ValueError: As in `optimize`.
      OSError: A file cannot be read or written, or `dst` is in the way. An empty folder never
        is, and with `overwrite` a SavedModel is not.
    """
    return parse_report(
        *_native.optimize_saved_model(
            os.fsencode(src),
            os.fsencode(dst),
            _native_options(options),
            options.get("strict", False),
            overwrite,
        )
    )
