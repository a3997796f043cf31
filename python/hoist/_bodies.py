"""Finding the tensors of a trace in the FunctionDef that TensorFlow has made of it."""

from collections.abc import Iterator
from typing import Any


class Body:
    """The graph of one function below `concrete`, beside the FunctionDef that was made of it."""

    def __init__(self, executable: Any, definition: Any, concrete: Any) -> None:
        self.definition = definition
        self._graph, self._concrete = executable.graph, concrete
        inputs = self._graph.inputs
        arguments = zip(inputs, definition.signature.input_arg, strict=False)
        self._arguments = {id(x): argument.name for x, argument in arguments}
        # A node may have been renamed, but they are in order. Gradients add more at the end.
        placeholders = {x.op for x in inputs}
        inner = [op for op in self._graph.get_operations() if op not in placeholders]
        self._names = dict(zip(inner, (n.name for n in definition.node_def), strict=False))
        self._ops = {name: op for op, name in self._names.items()}

    def op(self, node: Any) -> Any:
        return self._ops[node.name]

    def edge(self, tensor: Any) -> str:
        """As the input of a node."""
        if id(tensor) in self._arguments:
            return str(self._arguments[id(tensor)])
        op, index = tensor.op, tensor.value_index
        name = self._names[op]
        if not name.startswith(op.name):
            raise ValueError(f"{op.name} is not in its function's definition.")
        for output in op.op_def.output_arg:
            count = op.get_attr(output.number_attr) if output.number_attr else 1
            count = len(op.get_attr(output.type_list_attr)) if output.type_list_attr else count
            if index < count:
                break
            index -= count
        return f"{name}:{output.name}:{index}"

    def find(self, tensor: Any) -> Any:
        """What stands for it in the graph, or None."""
        if getattr(tensor, "graph", None) is self._graph:
            return tensor
        for outside, inside in self._graph.captures:
            if id(inside) in self._arguments and any(x is tensor for x in _origins(outside)):
                return inside
        return None

    def is_outside(self, tensor: Any) -> bool:
        """Whether it was there before `concrete` was traced."""
        graph = self._concrete.graph
        while graph := getattr(graph, "outer_graph", None):
            if getattr(tensor, "graph", graph) is graph:
                return True
        return False


def _origins(tensor: Any) -> Iterator[Any]:
    """It, what it is a capture of, and so on."""
    yield tensor
    for outside, inside in getattr(getattr(tensor, "graph", None), "captures", ()):
        if inside is tensor:
            yield from _origins(outside)


def origin(tensor: Any) -> Any:
    """What it is a capture of, in the end."""
    return list(_origins(tensor))[-1]
