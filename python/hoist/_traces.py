"""Rewriting what TensorFlow has traced, into something that it can still differentiate and save."""

import dataclasses
import weakref
from typing import Any, NamedTuple

import tensorflow as tf

from hoist import _custom_gradients, _library, _loading, _tensorflow
from hoist._causes import Cause, first_causes
from hoist._optimize import optimize
from hoist._report import Report

_LOOPS = {"MapDefun", "StatelessWhile", "While"}

# The functions that `rewrite` has returned, and their callees. A trace that calls one holds its
# loops too, but they are no news there.
_reported: weakref.WeakSet[Any] = weakref.WeakSet()
# For each function that `rewrite` has batched, what it was before.
_sources: weakref.WeakKeyDictionary[Any, "Source"] = weakref.WeakKeyDictionary()

Options = dict[str, Any]


class Source(NamedTuple):
    """A function as the user wrote it, in a FunctionDefLibrary."""

    name: str
    library: Any
    options: Options
    # Whether it is nothing but a map, of which nothing has to stay in a loop.
    is_whole_map: bool = False


class Rewrite(NamedTuple):
    # The batched function, or else the original.
    concrete: Any
    # Of all that stays in a loop, and of what no earlier rewrite has reported.
    causes: list[Cause]
    new_causes: list[Cause]
    # What `concrete` was loaded from, if it is batched.
    library: bytes = b""


def _is_loop(node: Any) -> bool:
    return node.op in _LOOPS or (
        "Dataset" in node.op and any(x in node.op for x in ("Map", "Filter"))
    )


def _located_report(source: Source, concrete: Any) -> Report:
    """Stack traces take time to gather, so only a trace with something to report pays for them."""
    traces = _tensorflow.stack_traces(_tensorflow.functions_of(concrete))
    graph = tf.compat.v1.GraphDef(library=source.library, debug_info=traces)
    found = optimize(graph, **source.options)[1]
    idle = _custom_gradients.only_for_gradients(source.library, source.name)
    return dataclasses.replace(found, loops=tuple(x for x in found.loops if x.function not in idle))


def _blame_all(report: Report, reason: str, advice: str) -> list[Cause]:
    return [
        Cause(f"{loop.name!r} ({loop.op})", reason, advice, loop.location, loop.function)
        for loop in report.loops
        if not loop.sequential
    ]


def _inner_sources(concrete: Any, options: Options) -> dict[str, Source]:
    """Of the batched functions below `concrete`, if `options` would do as much for them."""
    return {
        f.name.decode(): _sources[f]
        for f in _tensorflow.functions_of(concrete)
        if f in _sources and _sources[f].options.items() <= options.items()
    }


def _with_loops(source: Source, concrete: Any) -> Source:
    """Changes its library so that it calls the originals of what has been batched already."""
    inner = _inner_sources(concrete, source.options)
    for node in _library.nodes(source.library):
        if "f" in node.attr and (original := inner.get(node.attr["f"].func.name)):
            node.attr["f"].func.name = original.name
    for original in inner.values():
        _library.merge(source.library, original.library)
    return source


def source_of(concrete: Any, options: Options) -> Source:
    """What `concrete` was before it, or anything that it calls, was batched."""
    known = _sources.get(_tensorflow.executable(concrete))
    return known or _with_loops(_as_it_is(concrete, options), concrete)


def _maps_to_open(library: Any, inner: dict[str, Source]) -> list[tuple[Any, Any, Source]]:
    """The calls of a vectorized_map whose results their function goes on to work on."""
    calls: list[tuple[Any, Any, Source]] = []
    for function in library.function:
        worked_on = {
            edge.partition(":")[0]
            for node in function.node_def
            if node.op != "Identity"
            for edge in node.input
        }
        for node in function.node_def:
            source = inner.get(node.attr["f"].func.name) if "f" in node.attr else None
            if source and source.is_whole_map and node.name in worked_on:
                calls.append((function, node, source))
    return calls


def _with_options_of_maps(concrete: Any, library: Any, options: Options) -> Options:
    """`batch_seeded_random` holds for the trace if it does for each of its loops."""
    below = _tensorflow.functions_of(concrete)
    functions = _library.by_name(library)
    own = [functions[f.name.decode()] for f in below if f not in _reported]
    allowed = [_sources[f].options.get("batch_seeded_random") for f in below if f in _sources]
    if allowed and all(allowed) and not any(_is_loop(n) for f in own for n in f.node_def):
        return options | {"batch_seeded_random": True}
    return options


def _export(concrete: Any, options: Options) -> Source | None:
    """None if it has no loop. The maps that it sums over are batched again, with the sums."""
    library = _loading.export(concrete)
    options = _with_options_of_maps(concrete, library, options)
    maps = _maps_to_open(library, _inner_sources(concrete, options))
    if not maps and not any(map(_is_loop, _library.nodes(library))):
        return None
    _custom_gradients.spell_out(library, concrete)
    for function, call, source in maps:
        _library.inline(function, call, _library.by_name(source.library)[source.name])
        _library.merge(library, source.library)
    name = concrete.name.decode()
    _library.prune(library, name)
    return Source(name, library, options)


def _as_it_is(concrete: Any, options: Options) -> Source:
    return Source(concrete.name.decode(), _loading.export(concrete), options)


def report(concrete: Any, options: Options) -> Report:
    return _located_report(_export(concrete, options) or _as_it_is(concrete, options), concrete)


def load(library: Any, name: str) -> Any:
    functions = _custom_gradients.load(library)
    _loading.prepare_for_tapes(functions, name)
    return functions[name]


def _last_line(error: BaseException | None) -> str:
    return str(error).strip().rpartition("\n")[2].strip().rstrip(".") or type(error).__name__


def _batch(concrete: Any, options: Options, is_map: bool) -> Rewrite:
    try:
        source = _export(concrete, options)
    except _custom_gradients.UntraceableError as error:
        place = _tensorflow.locate(concrete, error.function, error.node)
        reason = (
            f"the gradient of a tf.custom_gradient{place and f' ({place})'} cannot be traced: "
            + _last_line(error.__cause__)
        )
        advice = "Call that function outside the trace, on the whole batch."
        located = _located_report(_as_it_is(concrete, options), concrete)
        return Rewrite(concrete, _blame_all(located, reason, advice), [])
    if source is None:
        return Rewrite(concrete, [], [])
    batched, outcome = optimize(source.library, **source.options)
    causes = first_causes(outcome) and first_causes(_located_report(source, concrete))
    # A map that is faster as it is may yet be batched with what is done to its results.
    is_whole = is_map and not causes
    if all(loop.outcome == "unchanged" for loop in outcome.loops) and not is_whole:
        return Rewrite(concrete, causes, [])
    serialized = batched.SerializeToString() if is_map else b""
    restored = _loading.restore(load(batched, source.name), concrete)
    _sources[_tensorflow.executable(restored)] = _with_loops(source, concrete)._replace(
        is_whole_map=is_whole
    )
    return Rewrite(restored, causes, [], serialized)


def rewrite(concrete: Any, options: Options, is_map: bool = False) -> Rewrite:
    old = {f.name.decode() for f in _tensorflow.functions_of(concrete) if f in _reported}
    try:
        result = _batch(concrete, options, is_map)
    except ValueError as error:
        # TensorFlow has traced it, so TensorFlow can run it.
        advice = "It runs as tf.function would run it."
        cause = Cause("all of it", f"it cannot be rewritten: {error}".rstrip("."), advice)
        result = Rewrite(concrete, [cause], [])
    _reported.update(_tensorflow.functions_of(result.concrete))
    return result._replace(new_causes=[c for c in result.causes if c.function not in old])
