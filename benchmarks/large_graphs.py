"""Graphs that grow in one respect, built as messages because tracing them takes too long."""

from collections.abc import Callable
from typing import Any

from tensorflow.core.framework import graph_pb2, types_pb2

FLOAT = types_pb2.DT_FLOAT
WIDTH = 4


def _start() -> Any:
    graph = graph_pb2.GraphDef(versions={"producer": 2000})
    x = graph.node.add(name="x", op="Placeholder")
    x.attr["dtype"].type = FLOAT
    x.attr["shape"].shape.dim.add(size=-1)
    x.attr["shape"].shape.dim.add(size=WIDTH)
    return graph


def _add_body(graph: Any, name: str, nodes: int, outputs: int = 1) -> None:
    """A chain in which unary ops and sums with the row alternate. Its last values are returned."""
    function = graph.library.function.add()
    function.signature.name = name
    function.signature.input_arg.add(name="row", type=FLOAT)
    values = ["row"]
    for i in range(nodes):
        op, inputs, output = ("AddV2", ["row"], "z") if i % 2 else ("Tanh", [], "y")
        node = function.node_def.add(name=f"n{i}", op=op, input=[values[-1], *inputs])
        node.attr["T"].type = FLOAT
        values.append(f"n{i}:{output}:0")
    for i, value in enumerate(values[-outputs:]):
        function.signature.output_arg.add(name=f"out{i}", type=FLOAT)
        function.ret[f"out{i}"] = value


def _add_map(graph: Any, name: str, body: str, outputs: int = 1) -> None:
    node = graph.node.add(name=name, op="MapDefun", input=[graph.node[-1].name])
    node.attr["f"].func.name = body
    node.attr["Targuments"].list.type.append(FLOAT)
    node.attr["output_types"].list.type.extend([FLOAT] * outputs)
    for _ in range(outputs):
        node.attr["output_shapes"].list.shape.add().dim.add(size=WIDTH)


def with_nodes(count: int, outputs: int = 1) -> Any:
    graph = _start()
    _add_body(graph, "body", count, outputs)
    _add_map(graph, "map", "body", outputs)
    return graph


def with_outputs(count: int) -> Any:
    return with_nodes(count, outputs=count)


def with_functions(count: int) -> Any:
    graph = _start()
    for i in range(count):
        _add_body(graph, f"body{i}", 4)
        _add_map(graph, f"map{i}", f"body{i}")
    return graph


def with_maps(count: int) -> Any:
    graph = _start()
    _add_body(graph, "body", 4)
    for i in range(count):
        _add_map(graph, f"map{i}", "body")
    return graph


def with_weights(megabytes: int) -> Any:
    """Five constants of that size in all, inside the body."""
    graph = with_nodes(1)
    function = graph.library.function[0]
    height = megabytes * 10**6 // (5 * 4 * WIDTH)
    axis = function.node_def.add(name="axis", op="Const")
    axis.attr["dtype"].type = axis.attr["value"].tensor.dtype = types_pb2.DT_INT32
    axis.attr["value"].tensor.int_val.append(0)
    for i in range(5):
        weights = function.node_def.add(name=f"w{i}", op="Const")
        tensor = weights.attr["value"].tensor
        weights.attr["dtype"].type = tensor.dtype = FLOAT
        tensor.tensor_shape.dim.add(size=height)
        tensor.tensor_shape.dim.add(size=WIDTH)
        tensor.tensor_content = bytes([i + 1]) * (4 * WIDTH * height)
        for name, op, inputs in [
            (f"product{i}", "Mul", [function.ret["out0"], f"w{i}:output:0"]),
            (f"sum{i}", "Sum", [f"product{i}:z:0", "axis:output:0"]),
        ]:
            function.node_def.add(name=name, op=op, input=inputs).attr["T"].type = FLOAT
        function.ret["out0"] = f"sum{i}:output:0"
    return graph


GROWING: dict[str, Callable[[int], Any]] = {
    "nodes": with_nodes,
    "outputs": with_outputs,
    "functions": with_functions,
    "MapDefuns": with_maps,
}
