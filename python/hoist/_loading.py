"""From a concrete function to a FunctionDefLibrary and back, by private interfaces."""

import logging
from typing import Any

import tensorflow as tf
from tensorflow.core.framework import full_type_pb2
from tensorflow.core.function.polymorphism import function_type
from tensorflow.python.eager.polymorphic_function import (
    concrete_function,
)
from tensorflow.python.ops import (
    cond_v2,
    handle_data_util,
    while_v2,
)
from tensorflow.python.saved_model import function_deserialization

from hoist import _tensorflow

# See DeclaredType() in graph/analysis/inference.cc.
_ITEM_DTYPE, _ITEM_SHAPE = "_hoist_item_dtype", "_hoist_item_shape"


def function_of(graph: Any) -> Any:
    """A concrete function from the inputs of a loaded graph to the list of its outputs."""
    graph.structured_outputs = list(graph.outputs)
    specs = [tf.TensorSpec(x.shape, x.dtype) for x in graph.inputs]
    signature = function_type.from_structured_signature((specs, {}), graph.structured_outputs)
    return concrete_function.ConcreteFunction.from_func_graph(graph, signature, {})


def _item_of_list(tensor: Any) -> Any:
    """The dtype and shape of the tensors that it holds, if it is a list and they have one."""
    if tensor.dtype != tf.variant:
        return None
    held = handle_data_util.get_resource_handle_data(tensor).shape_and_type
    is_list = len(held) == 1 and held[0].type.type_id == full_type_pb2.TFT_ARRAY
    if not is_list or held[0].dtype == tf.variant.as_datatype_enum:
        return None
    return held[0] if tf.TensorShape(held[0].shape).is_fully_defined() else None


def export(concrete: Any) -> Any:
    """A FunctionDefLibrary of `concrete` and all that it calls, with their shapes."""
    graph = tf.Graph()
    concrete.add_to_graph(graph)
    library = graph.as_graph_def(add_shapes=True).library
    (function,) = (f for f in library.function if f.signature.name == concrete.name.decode())
    for argument, placeholder in zip(function.signature.input_arg, concrete.inputs, strict=True):
        if placeholder.dtype == tf.resource and not argument.handle_data:
            for held in handle_data_util.get_resource_handle_data(placeholder).shape_and_type:
                argument.handle_data.add(dtype=held.dtype, shape=held.shape)
    for i, placeholder in enumerate(concrete.inputs):
        if item := _item_of_list(placeholder):
            function.arg_attr[i].attr[_ITEM_DTYPE].type = item.dtype
            function.arg_attr[i].attr[_ITEM_SHAPE].shape.CopyFrom(item.shape)
    return library


def _keep_inner_graphs(graph: Any) -> None:
    """Gives the branches and loops of a loaded graph the inner graphs that traced ones have.

    Without them each gradient loads its own, and adds to it what an earlier one has added. For a
    loop in a branch, a persistent or nested tape then never finishes.
    """
    for op in graph.get_operations():
        kind = op.type.removeprefix("Stateless")
        if kind == "While":
            inner = {"_body_graph": while_v2._get_graph(op, "body", "_body_graph")}
        elif kind == "If":
            inner = dict(
                zip(["_true_graph", "_false_graph"], cond_v2.get_func_graphs(op), strict=True)
            )
        elif kind == "Case":
            inner = {f"_branch_graph_{i}": g for i, g in enumerate(cond_v2.get_func_graphs(op))}
        else:
            continue
        for attribute, inner_graph in inner.items():
            setattr(op, attribute, inner_graph)
            _keep_inner_graphs(inner_graph)


def load(library: Any) -> dict[str, Any]:
    """The concrete functions of `library`, which this spoils, by name."""

    def is_news(record: logging.LogRecord) -> bool:
        return "unsaved custom gradients" not in str(record.msg)

    for attrs in (attrs for function in library.function for attrs in function.arg_attr.values()):
        attrs.attr.pop(_ITEM_DTYPE, None)
        attrs.attr.pop(_ITEM_SHAPE, None)
    logging.getLogger("absl").addFilter(is_news)
    try:
        return dict(function_deserialization.load_function_def_library(library))
    finally:
        logging.getLogger("absl").removeFilter(is_news)


def prepare_for_tapes(functions: dict[str, Any], name: str) -> None:
    """For the loaded function of that name, and those that it calls."""
    by_name = {function.name.decode(): function.graph for function in functions.values()}
    operations = [op for graph in by_name.values() for op in graph.get_operations()]
    if any(op.type.endswith("While") for op in operations):
        called = {op.get_attr("f").name for op in operations if op.type.endswith("PartitionedCall")}
        for graph in (functions[name].graph, *map(by_name.__getitem__, called)):
            _keep_inner_graphs(graph)


def copy_types(graph: Any, original: Any) -> None:
    for ours, theirs in zip(
        graph.inputs + graph.outputs, original.inputs + _tensorflow.results(original), strict=True
    ):
        ours.set_shape(theirs.shape)
        handle_data_util.copy_handle_data(theirs, ours)


def restore(loaded: Any, original: Any) -> Any:
    """The `loaded` function, with the signature and the captures of `original`."""
    graph = loaded.graph
    graph.structured_input_signature = original.structured_input_signature
    graph.structured_outputs = original.function_type.pack_output(graph.outputs)
    graph.variables = original.graph.variables
    copy_types(graph, original)
    captured = original.captured_inputs
    for outside, inside in zip(
        captured, graph.inputs[len(graph.inputs) - len(captured) :], strict=True
    ):
        graph.replace_capture(outside, inside)
    restored = concrete_function.ConcreteFunction.from_func_graph(
        graph, original.function_type, original._attrs, shared_func_graph=False
    )
    restored.set_external_captures(original._captured_inputs)
    restored._arg_keywords = original._arg_keywords
    restored._num_positional_args = original._num_positional_args
    # The Python functions that it calls live as long as the graph that they were traced in.
    graph._traced_as = original.graph
    return restored
