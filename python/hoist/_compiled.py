"""Running a trace with row programs."""

import copy
import functools
from typing import Any, NamedTuple

import tensorflow as tf

from hoist import _custom_gradients, _library, _loading, _native, _plans, _tensorflow, _traces
from hoist._optimize import optimize
from hoist._plans import Runner

_ROWS_OP = "HoistRows"
# The plug-in would also replace the unary kernel of other functions, and it may be loaded later.
# So the extension runs row programs itself, under a name of its own.
_OWN_OP = "HoistFunctionRows"
# All but time_row_programs, since nothing cancels a plain call.
_PASSES = [name for name in _native.default_passes() if name != "time_row_programs"]
_PLAIN_OPS = {
    _ROWS_OP,
    "Const",
    "Identity",
    "IdentityN",
    "NoOp",
    "PartitionedCall",
    "StatefulPartitionedCall",
}


@functools.cache
def _register_op() -> bool:
    return _native.register_rows_op(_OWN_OP)


class _Direct:
    """A function that is one row program, without TensorFlow's executor."""

    def __init__(self, program: bytes, sources: list[Any], results: list[int]) -> None:
        threads = tf.config.threading.get_intra_op_parallelism_threads()
        self._run = _native.RowProgram(program, threads).run
        # For each input of the program a tensor, or a position among the function's.
        self._sources = sources
        self._results = results

    def __call__(self, inputs: list[Any]) -> list[Any] | None:
        capsules = self._run([inputs[x] if type(x) is int else x for x in self._sources])
        # It has no effects, so the stock ops can say what is wrong in their own words.
        if capsules is None:
            return None
        outputs = _tensorflow.from_capsules(capsules)
        return [outputs[i] for i in self._results]


class _NotOneProgramError(Exception):
    pass


class _Output(NamedTuple):
    position: int


class _Walk:
    """Follows the values of a function through the functions that it calls.

    Each is a position among its inputs, a constant, or an output of the one row program.
    """

    def __init__(self, functions: dict[str, Any]) -> None:
        self._functions = functions
        self.program = b""
        self.sources: list[Any] = []

    def results(self, name: str, arguments: list[Any]) -> list[Any]:
        function = self._functions[name]
        nodes = {node.name: node for node in function.node_def}
        values = {x.name: [y] for x, y in zip(function.signature.input_arg, arguments, strict=True)}

        def outputs_of(name: str) -> list[Any]:
            if name not in values:
                edges = [edge for edge in nodes[name].input if not edge.startswith("^")]
                values[name] = self._outputs(nodes[name], list(map(follow, edges)))
            return values[name]

        def follow(edge: str) -> Any:
            name, *output = edge.split(":")
            return outputs_of(name)[int(output[-1]) if output else 0]

        if any(node.op not in _PLAIN_OPS for node in nodes.values()):
            raise _NotOneProgramError
        for name in nodes:
            outputs_of(name)
        return [follow(function.ret[y.name]) for y in function.signature.output_arg]

    def _outputs(self, node: Any, inputs: list[Any]) -> list[Any]:
        if node.op == "Const":
            return [node.attr["value"].tensor]
        if node.op.endswith("Call"):
            return self.results(node.attr["f"].func.name, inputs)
        if node.op != _ROWS_OP:
            return inputs
        if self.program:
            raise _NotOneProgramError
        self.program = node.attr["program"].s
        self.sources = [x if type(x) is int else tf.constant(tf.make_ndarray(x)) for x in inputs]
        return [_Output(i) for i in range(len(node.attr["Tout"].list.type))]


def _direct(functions: dict[str, Any], name: str) -> _Direct | None:
    walk = _Walk(functions)
    try:
        results = walk.results(name, list(range(len(functions[name].signature.input_arg))))
    except _NotOneProgramError:
        return None
    if not results or not all(isinstance(y, _Output) for y in results):
        return None
    return _Direct(walk.program, walk.sources, [y.position for y in results])


def with_programs(source: _traces.Source) -> Any:
    """Its library for the target hoist. None if that has no row program."""
    library = copy.deepcopy(source.library)
    _custom_gradients.erase(library)
    _library.prune(library, source.name)
    # A second copy of such an op would draw the same numbers again.
    if _library.has_seeds(library):
        return None
    try:
        library, _ = optimize(library, **source.options, target="hoist", passes=_PASSES)
    except ValueError:
        # The stock rewrite has warned of it.
        return None
    return library if any(node.op == _ROWS_OP for node in _library.nodes(library)) else None


def runner_of(library: Any, name: str, concrete: Any) -> Runner | None:
    """For what `with_programs` has made of `concrete`."""
    if direct := _direct(_library.by_name(library), name):
        return direct
    if not _register_op():
        return None
    for node in _library.nodes(library):
        if node.op == _ROWS_OP:
            node.op = _OWN_OP
    return _plans.runner_of(_loading.restore(_loading.load(library)[name], concrete))


def _compile(concrete: Any, options: _traces.Options) -> Runner | None:
    source = _traces.source_of(concrete, options)
    library = with_programs(source)
    return library and runner_of(library, source.name, concrete)


def runner_for(concrete: Any, options: _traces.Options) -> Runner | None:
    """None if nothing in `concrete` compiles, or it is not to run on the CPU."""
    if not _tensorflow.is_just_executed(concrete) or not _tensorflow.runs_on_first_cpu():
        return None
    if "_hoist_runner" not in vars(concrete):
        concrete._hoist_runner = _compile(concrete, options)
    runner: Runner | None = concrete._hoist_runner
    return runner
