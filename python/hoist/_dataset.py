from typing import Any

import tensorflow as tf

from hoist import _causes, _dataset_stages, _library, _tensorflow, _traces
from hoist._causes import Cause
from hoist._optimize import optimize

_COPIES_OF_STATE = ("VarHandleOp", "MutableHashTable", "MutableDenseHashTable")
# Serializing a dataset copies its arrays several times.
_MOST_COPIED_ELEMENTS = 1 << 20


def _add_stand_in(graph: Any, name: str, nodes: dict[str, Any], edge: str) -> None:
    copy = nodes[edge.partition(":")[0]]
    while copy.op == "Identity":
        copy = nodes[copy.input[0].partition(":")[0]]
    node = graph.node.add()
    # Its op tells the optimizer that such a table does not change.
    if copy.op == "HashTableV2":
        node.CopyFrom(copy)
    else:
        node.op, node.attr["dtype"].type = "Placeholder", tf.resource.as_datatype_enum
    node.name = name


def _feed_resources(graph: Any, functions: dict[str, Any]) -> dict[str, Any]:
    """Serializing has copied the resources that functions capture. Feeds the real ones instead."""
    feeds: dict[str, Any] = {}
    nodes = {node.name: node for node in graph.node}
    for node in list(graph.node):
        callees = [functions.get(callee.name) for callee in _library.references(node)]
        if len(callees) != 1 or callees[0] is None:
            continue
        # They follow the input dataset, and the state of a scan.
        first = 1 + (len(node.attr["Tstate"].list.type) if "Tstate" in node.attr else 0)
        for position, captured in enumerate(callees[0].captured_inputs, first):
            if captured.dtype == tf.resource:
                name = f"resource_{len(feeds)}"
                _add_stand_in(graph, name, nodes, node.input[position])
                node.input[position] = name
                feeds[f"{name}:0"] = captured
    return feeds


def _rename_functions(graph: Any) -> None:
    """TensorFlow knows functions by name, and still has the originals."""
    suffix = f"_{_tensorflow.unique_number()}"
    names = {function.signature.name for function in graph.library.function}
    for function in graph.library.function:
        function.signature.name += suffix
    for node in [*graph.node, *(n for f in graph.library.function for n in f.node_def)]:
        node.op += suffix if node.op in names else ""
        for callee in _library.references(node):
            callee.name += suffix if callee.name in names else ""


def _all_stays(reason: str, advice: str) -> list[Cause]:
    return [Cause("all of it", reason, advice)]


def _rewrite_in_place(dataset: Any, options: _traces.Options) -> tuple[Any, list[Cause]]:
    taken_whole: list[Any] = []
    traced = _tensorflow.trace(lambda: _dataset_stages.build(dataset, taken_whole))
    rewrite = _traces.rewrite(traced, options)
    reason = "the dataset holds large arrays, and cannot be read past it without a copy"
    causes = rewrite.causes + [
        Cause(
            f"what lies before {type(stage).__name__.strip('_')}",
            reason,
            "Apply optimize_dataset there too.",
        )
        for stage in taken_whole
        if _dataset_stages.functions(stage)
    ]
    if rewrite.concrete is traced:
        return dataset, causes
    return _tensorflow.dataset_from_call(rewrite.concrete, dataset), causes


def _rewrite_copy(dataset: Any, options: _traces.Options) -> tuple[Any, list[Cause]]:
    try:
        graph = _tensorflow.dataset_graph(dataset)
    except tf.errors.OpError as error:
        return dataset, _all_stays(
            f"it cannot be serialized: {error.message}",
            "Batch first, and write the function for a batch.",
        )
    (result,) = (node for node in graph.node if node.op == "_Retval")
    output = result.input[0]
    graph.node.remove(result)
    functions = {f.name.decode(): f for f in _dataset_stages.functions(dataset)}
    feeds = _feed_resources(graph, functions)
    called = {f.name: f for c in functions.values() for f in _tensorflow.functions_of(c)}
    graph.debug_info.CopyFrom(_tensorflow.stack_traces(called.values()))
    graph, report = optimize(graph, fetch=[output, *feeds], **options)
    causes = _causes.first_causes(report)
    if all(loop.outcome == "unchanged" for loop in report.loops):
        return dataset, causes
    if any(node.op.startswith(_COPIES_OF_STATE) for node in graph.node):
        return dataset, _all_stays(
            "a stage uses state that would be frozen",
            "Apply optimize_dataset before that stage, or trace the pipeline with hoist.function.",
        )
    graph.ClearField("debug_info")
    _rename_functions(graph)
    return _tensorflow.dataset_from_graph(graph, feeds, f"{output}:0", dataset), causes


def _rewrite(dataset: Any, options: _traces.Options) -> tuple[Any, list[Cause]]:
    """The new dataset, and what still runs for each element."""
    if not tf.executing_eagerly():
        return dataset, _all_stays(
            "it is built inside a trace", "Build it outside, or trace with hoist.function."
        )
    held = sum(x.shape.num_elements() or 0 for x in _dataset_stages.arrays(dataset))
    return (_rewrite_in_place if held > _MOST_COPIED_ELEMENTS else _rewrite_copy)(dataset, options)


@_tensorflow.hide_from_autograph
def optimize_dataset(dataset: Any, *, warn: bool = True, batch_seeded_random: bool = False) -> Any:
    """A dataset of the same elements, whose maps and filters work on whole batches.

    Args:
      dataset: A `tf.data.Dataset`. The variables and tables that it captures stay live.
      warn: Whether a `LoopWarning` says what still runs for each element, and why.
      batch_seeded_random: Also batches random ops that have a seed. They draw other numbers.
    """
    if not isinstance(dataset, tf.data.Dataset):
        raise TypeError(f"Expected a tf.data.Dataset, not {type(dataset).__name__}.")
    optimized, causes = _rewrite(dataset, {"batch_seeded_random": batch_seeded_random})
    if warn:
        _causes.warn("This still runs for each element:", causes)
    return optimized
