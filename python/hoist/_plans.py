"""What the native dispatcher needs to know to run a concrete function by itself."""

import functools
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import tensorflow as tf

from hoist import _native, _tensorflow, nest

DISPATCHER = _native.Dispatcher(_tensorflow.Runtime)
_MOST_SMALL_OPS = 128
_MOST_SMALL_ELEMENTS = 1024

# From all the inputs of a function to its flat outputs, or to None if it gives the call back.
Runner = Callable[[list[Any]], list[Any] | None]


class Plan(NamedTuple):
    """python/native/dispatch.cc reads the fields by position."""

    name: str
    output_count: int
    # From the list of outputs to what the call returns.
    pack: Callable[[list[Any]], Any]
    # For each input a tensor, or a position among the tensors of the call.
    sources: tuple[Any, ...]
    variables: Iterable[Any]
    # Makes the call where a tape watches it, given the inputs and the order of gradients.
    record: Callable[[list[Any], int], Any] | None
    # What an error is traced back through.
    executable: Any
    # Whether it is done before another thread would have woken.
    is_small: bool
    # Is tried first where no tape watches.
    untaped: Runner | None = None


class _Variables:
    """Those that a graph reads. It holds them weakly, and so must its plan."""

    def __init__(self, graph: Any) -> None:
        self._graph = graph

    def __iter__(self) -> Iterator[Any]:
        return iter(self._graph.variables)


def _packer(concrete: Any) -> Callable[[list[Any]], Any]:
    pack: Callable[[list[Any]], Any] = concrete.function_type.pack_output
    model = pack(_tensorflow.results(concrete))
    if list(map(id, nest.flatten(model))) != list(map(id, _tensorflow.results(concrete))):
        return pack
    if not nest.is_nested(model):
        return operator.itemgetter(0)
    return functools.partial(nest.pack_sequence_as, model)


def _is_small_op(op: Any) -> bool:
    """One that only computes, on the caller's device, a few numbers."""
    return (
        not op.device
        and (op.type == "ReadVariableOp" or not _tensorflow.is_stateful(op.type))
        and not any(attr.type.startswith(("func", "list(func")) for attr in op.op_def.attr)
        and all(
            y.dtype not in (tf.string, tf.variant)
            and y.shape.is_fully_defined()
            and y.shape.num_elements() <= _MOST_SMALL_ELEMENTS
            for y in op.outputs
        )
    )


def _plan_to_run(
    executable: Any, graph: Any, output_count: int, pack: Callable[[list[Any]], Any]
) -> Plan:
    ops = graph.get_operations()
    is_small = (
        len(ops) <= _MOST_SMALL_OPS
        and _tensorflow.runs_on_first_cpu()
        and all(map(_is_small_op, ops))
    )
    return Plan(executable.name.decode(), output_count, pack, (), (), None, executable, is_small)


def _bare_plan(concrete: Any) -> Plan:
    count = len(_tensorflow.results(concrete))
    return _plan_to_run(_tensorflow.executable(concrete), concrete.graph, count, _packer(concrete))


def runner_of(concrete: Any) -> Runner:
    plan = _bare_plan(concrete)._replace(pack=list, variables=_Variables(concrete.graph))
    return functools.partial(DISPATCHER.run, plan)


class _Taped:
    """Runs a forward function, and leaves its backward function on the tapes."""

    def __init__(self, concrete: Any, inputs: list[Any], order: int) -> None:
        self._functions = functions = _tensorflow.TapeFunctions(concrete, inputs, order)
        self._recorded = max(functions.trainable, default=-1) + 1
        self._forward = _plan_to_run(
            functions.forward, functions.graph, len(functions.outputs), list
        )
        self._backward = _bare_plan(functions.backward)
        positions = {id(y): i for i, y in enumerate(functions.outputs)}
        self._captures = [positions.get(id(x), x) for x in functions.backward.captured_inputs]
        # TensorFlow does more for lists and handles.
        self.is_simple = bool(functions.backward.outputs) and all(
            map(_tensorflow.is_plain_tensor, functions.backward.outputs)
        )

    def __call__(self, inputs: list[Any]) -> list[Any]:
        outputs: list[Any] = DISPATCHER.run(self._forward, inputs)
        backward = functools.partial(self._run_backward, outputs)
        _tensorflow.record(self._forward.name, outputs[: self._recorded], inputs, backward)
        return outputs

    def _run_backward(self, outputs: list[Any], *gradients: Any) -> Any:
        inputs = [gradients[i] for i in self._functions.trainable]
        runtime = _tensorflow.Runtime
        if (
            self.is_simple
            and all(type(g) is runtime.tensor_type for g in inputs)
            and runtime.has_no_tape()
            and DISPATCHER.is_plain_eager()
        ):
            inputs += [outputs[x] if type(x) is int else x for x in self._captures]
            return DISPATCHER.run(self._backward, inputs)
        return self._functions.run_backward(outputs, gradients)


def make_plan(concrete: Any, inputs: list[Any], tensors: list[Any]) -> Plan | None:
    """The plan for calls like one that had `tensors`, and gave `concrete` these inputs.

    There is none if an input was made from something else, which may differ next time.
    """
    positions = {id(x): i for i, x in enumerate(tensors)}
    if positions.keys() != set(map(id, inputs)) or not _tensorflow.is_just_executed(concrete):
        return None
    plan = _bare_plan(concrete)
    taped: dict[int, _Taped] = {}

    def record(all_inputs: list[Any], order: int) -> Any:
        if _tensorflow.has_tangents(all_inputs):
            return _tensorflow.call(concrete, all_inputs)
        if order not in taped:
            taped[order] = _Taped(concrete, all_inputs, order)
        return plan.pack(taped[order](all_inputs)[: plan.output_count])

    sources = [positions[id(x)] for x in inputs] + concrete.captured_inputs
    return plan._replace(
        sources=tuple(sources), variables=_Variables(concrete.graph), record=record
    )
