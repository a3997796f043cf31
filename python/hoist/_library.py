"""Reading and editing a FunctionDefLibrary."""

import copy
import hashlib
from collections.abc import Iterator
from typing import Any


def nodes(library: Any) -> Iterator[Any]:
    return (node for function in library.function for node in function.node_def)


def by_name(library: Any) -> dict[str, Any]:
    return {function.signature.name: function for function in library.function}


def has_seeds(library: Any) -> bool:
    """Whether it has a random op whose numbers depend on which copy of it runs."""
    return any(
        name in node.attr and node.attr[name].i
        for node in nodes(library)
        for name in ("seed", "seed2")
    )


def merge(library: Any, other: Any) -> None:
    present = by_name(library)
    library.function.extend(f for name, f in by_name(other).items() if name not in present)


def references(node: Any, but: str = "") -> Iterator[Any]:
    for key in sorted(set(node.attr) - {but}):
        value = node.attr[key]
        yield from [value.func] if value.HasField("func") else value.list.func


def reachable(library: Any, root: str, but: str = "") -> list[str]:
    """Through any attr `but` one, in an order that does not depend on their names."""
    functions, found = by_name(library), [root]
    for name in found:
        for node in functions[name].node_def:
            for callee in (node.op, *(reference.name for reference in references(node, but))):
                if callee in functions and callee not in found:
                    found.append(callee)
    return found


def prune(library: Any, root: str) -> None:
    kept = set(reachable(library, root))
    kept.update(name for g in library.gradient for name in (g.function_name, g.gradient_func))
    for i in reversed(range(len(library.function))):
        if library.function[i].signature.name not in kept:
            del library.function[i]


def fingerprint(library: Any, root: str) -> bytes:
    """Is the same for traces that differ only in the names that TensorFlow counts up."""
    functions, digest = by_name(library), hashlib.sha256()
    numbers = {name: str(i) for i, name in enumerate(reachable(library, root))}
    for name in numbers:
        function = copy.deepcopy(functions[name])
        function.signature.name = ""
        arguments = {x.name: f"#{i}" for i, x in enumerate(function.signature.input_arg)}
        for argument in function.signature.input_arg:
            argument.name = ""
        for attrs in function.arg_attr.values():
            attrs.attr.pop("_user_specified_name", None)
        for output, edge in list(function.ret.items()):
            function.ret[output] = arguments.get(edge, edge)
        for node in function.node_def:
            node.input[:] = [arguments.get(edge, edge) for edge in node.input]
            if callees := list(references(node)):
                # The function says what the gradient is.
                node.attr.pop("_gradient_op_type", None)
            for reference in callees:
                reference.name = numbers[reference.name]
        digest.update(function.SerializeToString(deterministic=True))
    return digest.digest()


def inline(caller: Any, call: Any, callee: Any) -> None:
    """Puts the nodes of `callee` in the place of `call`, which stays as a NoOp."""
    waits = [edge for edge in call.input if edge.startswith("^")]
    names = [x.name for x in callee.signature.input_arg]
    arguments: dict[str, str] = dict(zip(names, call.input, strict=False))
    scope = f"{call.name}/inlined/"

    def renamed(edge: str) -> str:
        if edge.startswith("^"):
            return "^" + renamed(edge[1:]).partition(":")[0]
        return arguments.get(edge, scope + edge)

    effects = [renamed(f"^{name}") for name in callee.control_ret.values()] + waits
    results = {}
    for i, output in enumerate(callee.signature.output_arg):
        result = caller.node_def.add(name=f"{call.name}/result_{i}", op="Identity")
        result.input[:] = [renamed(callee.ret[output.name]), *effects]
        result.attr["T"].type = output.type
        results[f"{call.name}:output:{i}"] = f"{result.name}:output:0"
    for node in caller.node_def:
        node.input[:] = [results.get(edge, edge) for edge in node.input]
    for output, edge in list(caller.ret.items()):
        caller.ret[output] = results.get(edge, edge)
    for original in callee.node_def:
        node = caller.node_def.add()
        node.CopyFrom(original)
        node.name, node.device = scope + node.name, node.device or call.device
        takes_argument = any(edge in arguments for edge in node.input)
        node.input[:] = [*map(renamed, node.input), *(waits if takes_argument else [])]
        node.attr.pop("_class", None)
    call.op = "NoOp"
    call.input[:] = effects
    call.ClearField("attr")
