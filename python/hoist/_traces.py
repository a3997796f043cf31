"""Rewriting what TensorFlow has traced, into something that it can still differentiate and save."""

from typing import Any

from hoist import _tensorflow
from hoist._optimize import optimize
from hoist._report import Report

_LOOPS = {"MapDefun", "StatelessWhile", "While"}


def _has_python_gradient(node: Any) -> bool:
    return "_gradient_op_type" in node.attr and node.attr["_gradient_op_type"].s.startswith(
        b"CustomGradient"
    )


def rewrite(concrete: Any, **options: Any) -> tuple[Any, Report | None]:
    """The batched function, or else `concrete`. Without a report, nothing was tried."""
    library = _tensorflow.export(concrete)
    nodes = [node for function in library.function for node in function.node_def]
    # The function of a tf.custom_gradient refers to tensors of the graph that was traced.
    if not any(node.op in _LOOPS or "BatchDataset" in node.op for node in nodes) or any(
        map(_has_python_gradient, nodes)
    ):
        return concrete, None
    library, report = optimize(library, **options)
    if all(loop.outcome == "unchanged" for loop in report.loops):
        return concrete, report
    return _tensorflow.restore(library, concrete), report


def what_remains(report: Report) -> str:
    """A line for each op, or else each loop, that still runs row by row."""
    nodes = [x for loop in report.loops for x in (loop.left or [loop]) if x.reason]
    return "\n".join(f"  {x.name!r} ({x.op}), because {x.reason}" for x in nodes)
