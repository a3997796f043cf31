"""Rewriting what TensorFlow has traced, into something that it can still differentiate and save."""

import weakref
from typing import Any, NamedTuple

import tensorflow as tf

from hoist import _tensorflow
from hoist._causes import Cause, first_causes
from hoist._optimize import optimize
from hoist._report import Report

_LOOPS = {"MapDefun", "StatelessWhile", "While"}

# The functions that `rewrite` has returned, and their callees. A trace that calls one holds its
# loops too, but they are no news there.
_reported: weakref.WeakSet[Any] = weakref.WeakSet()
# For each function that `rewrite` has batched, what it was before.
_sources: weakref.WeakKeyDictionary[Any, "Source"] = weakref.WeakKeyDictionary()


class Source(NamedTuple):
    """A function as the user wrote it, in a FunctionDefLibrary."""

    name: str
    library: Any


class Rewrite(NamedTuple):
    # The batched function, or else the original.
    concrete: Any
    # Of all that stays in a loop, and of what no earlier rewrite has reported.
    causes: list[Cause]
    new_causes: list[Cause]


def _is_loop(node: Any) -> bool:
    return node.op in _LOOPS or ("Map" in node.op and "Dataset" in node.op)


def _has_python_gradient(node: Any) -> bool:
    return "_gradient_op_type" in node.attr and node.attr["_gradient_op_type"].s.startswith(
        b"CustomGradient"
    )


def _located_report(library: Any, concrete: Any, options: dict[str, Any]) -> Report:
    """Stack traces take time to gather, so only a trace with something to report pays for them."""
    traces = _tensorflow.stack_traces(_tensorflow.functions_of(concrete))
    return optimize(tf.compat.v1.GraphDef(library=library, debug_info=traces), **options)[1]


def _blame_gradient(report: Report, place: str) -> list[Cause]:
    reason = f"the trace holds a tf.custom_gradient{place and f' ({place})'}, which is Python code"
    advice = "Call that function outside the trace, on the whole batch."
    return [
        Cause(f"{loop.name!r} ({loop.op})", reason, advice, loop.location, loop.function)
        for loop in report.loops
        if not loop.sequential
    ]


def _with_loops(library: Any, concrete: Any) -> Source:
    """Changes `library` so that it calls the originals of what has been batched already."""
    inner = {
        f.name.decode(): _sources[f] for f in _tensorflow.functions_of(concrete) if f in _sources
    }
    if not inner:
        return Source(concrete.name.decode(), library)
    for node in (node for f in library.function for node in f.node_def):
        if "f" in node.attr and (source := inner.get(node.attr["f"].func.name)):
            node.attr["f"].func.name = source.name
    present = {f.signature.name for f in library.function}
    missing = {f.signature.name: f for s in inner.values() for f in s.library.function}
    library.function.extend(f for name, f in missing.items() if name not in present)
    return Source(concrete.name.decode(), library)


def source_of(concrete: Any) -> Source:
    """What `concrete` was before it, or anything that it calls, was batched."""
    known = _sources.get(_tensorflow.executable(concrete))
    return known or _with_loops(_tensorflow.export(concrete), concrete)


def _batch(concrete: Any, options: dict[str, Any]) -> tuple[Any, list[Cause]]:
    library = _tensorflow.export(concrete)
    nodes = [(f.signature.name, node) for f in library.function for node in f.node_def]
    if not any(_is_loop(node) for _, node in nodes):
        return concrete, []
    # The function of a tf.custom_gradient refers to tensors of the graph that was traced.
    for function, node in nodes:
        if _has_python_gradient(node):
            place = _tensorflow.locate(concrete, function, node.name)
            return concrete, _blame_gradient(_located_report(library, concrete, options), place)
    batched, report = optimize(library, **options)
    causes = first_causes(report) and first_causes(_located_report(library, concrete, options))
    if all(loop.outcome == "unchanged" for loop in report.loops):
        return concrete, causes
    restored = _tensorflow.restore(batched, concrete)
    if not any(options.values()):
        _sources[_tensorflow.executable(restored)] = _with_loops(library, concrete)
    return restored, causes


def rewrite(concrete: Any, **options: Any) -> Rewrite:
    old = {f.name.decode() for f in _tensorflow.functions_of(concrete) if f in _reported}
    try:
        result, causes = _batch(concrete, options)
    except ValueError as error:
        # TensorFlow has traced it, so TensorFlow can run it.
        advice = "It runs as tf.function would run it."
        result, causes = concrete, [Cause("all of it", f"it cannot be rewritten: {error}", advice)]
    _reported.update(_tensorflow.functions_of(result))
    return Rewrite(result, causes, [cause for cause in causes if cause.function not in old])
