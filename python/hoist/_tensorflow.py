"""Every use of TensorFlow's private interfaces."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import tensorflow as tf
from tensorflow.python import pywrap_tfe
from tensorflow.python.data.ops import dataset_ops
from tensorflow.python.eager import backprop_util, cancellation, context, core, wrap_function
from tensorflow.python.eager.polymorphic_function import (
    atomic_function,
    concrete_function,
    eager_function_run,
    function_type_utils,
    polymorphic_function,
)
from tensorflow.python.framework import composite_tensor, ops
from tensorflow.python.ops import (
    cond_v2,
    handle_data_util,
    op_selector,
    resource_variable_ops,
    while_v2,
)
from tensorflow.python.saved_model import function_deserialization
from tensorflow.python.util import tf_stack

_Callable = TypeVar("_Callable", bound=Callable[..., Any])
_THREAD = (context, "_context", "_thread_local_data")
_CALL_OPTIONS = (*_THREAD, "function_call_options")


def is_composite(value: Any) -> bool:
    return isinstance(value, composite_tensor.CompositeTensor)


class Runtime:
    """What the native dispatcher needs. A path is an object and names of attributes."""

    tensor_type = ops.EagerTensor
    variable_type = resource_variable_ops.ResourceVariable
    dtype_of = ops.EagerTensor._datatype_enum
    shape_of = ops.EagerTensor._shape_tuple
    # Paths to what must be true, and false, for a call to be nothing but its execution.
    required = ((*_THREAD, "is_eager"), _CALL_OPTIONS)
    forbidden = (
        (*_THREAD, "op_callbacks"),
        (eager_function_run, "RUN_FUNCTIONS_EAGERLY"),
        (ops._default_graph_stack, "stack"),
        (ops._default_graph_stack, "_global_default_graph", "_distribution_strategy_stack"),
    )
    cancellation_manager = cancellation.context
    execute = pywrap_tfe.TFE_Py_Execute
    execute_paths = (
        (context, "_context", "_context_handle"),
        (*_THREAD, "device_name"),
        (*_CALL_OPTIONS, "_executor_type"),
        (*_CALL_OPTIONS, "_config_proto_serialized"),
    )
    has_no_tape = pywrap_tfe.TFE_Py_TapeSetIsEmpty
    gradient_order = pywrap_tfe.TFE_Py_TapeSetPossibleGradientTypes
    watchers = (
        pywrap_tfe.TFE_Py_TapeVariableAccessed,
        pywrap_tfe.TFE_Py_VariableWatcherVariableAccessed,
    )

    @staticmethod
    def split(value: Any) -> tuple[Any, list[Any]] | None:
        """What a trace depends on of `value`, and the tensors that it is passed as."""
        if type(value) is Runtime.variable_type:
            return (value.dtype, value.shape, value.trainable), [value.handle]
        if type(value) is tf.DType:
            return value, []
        if not is_composite(value) or isinstance(value, tf.Variable):
            return None
        parts = tf.nest.flatten(value, expand_composites=True)
        return (value._type_spec, parts) if all(map(is_plain_tensor, parts)) else None

    @staticmethod
    def translate_error(error: BaseException, function: Any) -> None:
        with atomic_function.InterpolateRuntimeError(function):
            if isinstance(error, core._NotOkStatusException):
                raise core._status_to_exception(error) from None
            raise error


def is_plain_tensor(value: Any) -> bool:
    return isinstance(value, tf.Tensor) and value.dtype not in (tf.resource, tf.variant)


class RewritingFunction(polymorphic_function.Function):  # type: ignore[misc]
    """A tf.function whose traces go through `_rewrite` before anything runs or saves them."""

    # AutoGraph calls it as it is.
    autograph_info__ = None

    def _rewrite(self, concrete: Any) -> Any:
        raise NotImplementedError

    def _get_concrete_function_garbage_collected(self, *args: Any, **kwargs: Any) -> Any:
        traced = super()._get_concrete_function_garbage_collected(*args, **kwargs)
        if not hasattr(traced, "_hoisted"):
            rewritten = self._rewrite(traced)
            traced._hoisted = None if rewritten is traced else rewritten
        return traced._hoisted or traced

    def _defaults(self) -> list[Any]:
        return list(self._default_values.values())

    def _resolve(self, args: Sequence[Any], kwargs: dict[str, Any]) -> tuple[Any, list[Any]]:
        """The concrete function for a call, and its inputs without the captured ones."""
        bound = function_type_utils.canonicalize_function_inputs(
            args, kwargs, self._function_type, self._default_values, self._is_pure
        )
        concrete = self._get_concrete_function_garbage_collected(*bound.args, **bound.kwargs)
        signature = concrete.function_type
        return concrete, signature.unpack_inputs(signature.bind(*bound.args, **bound.kwargs))

    def _call(self, /, *args: Any, **kwargs: Any) -> Any:
        try:
            concrete, inputs = self._resolve(args, kwargs)
        except op_selector.UnliftableError:
            # A variable starts from an argument, so only the first trace can initialize it.
            return self._concrete_variable_creation_fn(*args, **kwargs)
        return self._run(concrete, inputs + concrete.captured_inputs)

    def _run(self, concrete: Any, all_inputs: list[Any]) -> Any:
        return call(concrete, all_inputs)


def call(concrete: Any, all_inputs: list[Any]) -> Any:
    count = len(all_inputs) - len(concrete.captured_inputs)
    return concrete._call_flat(all_inputs[:count], all_inputs[count:])


def results(concrete: Any) -> list[Any]:
    """The outputs of its graph, without those that gradients have added."""
    return list(concrete.outputs[: len(concrete.function_type.flat_outputs)])


def executable(concrete: Any) -> Any:
    """What the runtime knows `concrete` as."""
    return concrete._inference_function


def functions_of(concrete: Any) -> list[Any]:
    """Its executable, and those of all that it calls."""
    found = {}
    pending = [executable(concrete)]
    while pending:
        function = pending.pop()
        if function.name not in found:
            found[function.name] = function
            pending += function.children
    return list(found.values())


def stack_traces(executables: Iterable[Any]) -> Any:
    """A GraphDebugInfo of where their nodes were made."""
    builder = tf_stack.GraphDebugInfoBuilder()
    for function in executables:
        builder.AppendGraphDebugInfo(function.name, function.graph_debug_info)
    return builder.Build()


def locate(concrete: Any, function: str, node: str) -> str:
    """The user's "file:line" for a node in or below `concrete`, or else nothing."""
    owners = [f for f in functions_of(concrete) if f.name.decode() == function]
    trace = tf_stack.LoadTracesFromDebugInfo(stack_traces(owners)).get(f"{node}@{function}")
    frame = trace and trace.last_user_frame()
    return f"{frame.filename}:{frame.lineno}" if frame and frame.filename else ""


def seed_owner() -> Any:
    """What hands out the seeds of ops here. `tf.random.set_seed` replaces the eager one."""
    return context.context()._rng if tf.executing_eagerly() else ops.get_default_graph()


def graph_seed() -> int | None:
    seed: int | None = (
        context.global_seed() if tf.executing_eagerly() else ops.get_default_graph().seed
    )
    return seed


def is_just_executed(concrete: Any) -> bool:
    """Whether a call needs nothing but fixed captures before it, and nothing after."""
    return (
        not any(map(callable, concrete._captured_inputs))
        and all(map(is_plain_tensor, results(concrete)))
        and all(type(v) is Runtime.variable_type for v in concrete.graph.variables)
        and not concrete._attrs.get("_XlaMustCompile")
    )


def runs_on_first_cpu() -> bool:
    """Whether an op that names no device would."""
    first, *others = tf.config.list_logical_devices()
    return context.context().device_name in ([first.name] if others else [first.name, ""])


def from_capsules(capsules: list[Any]) -> list[Any]:
    """Eager tensors that own the memory of these DLPack capsules."""
    handle = context._context._context_handle
    return [pywrap_tfe.TFE_FromDlpackCapsule(capsule, handle) for capsule in capsules]


def trace(function: Callable[..., Any], *specs: Any) -> Any:
    """A concrete function. Unless this is inside another trace, it may create variables."""
    return tf.function(function, autograph=False).get_concrete_function(*specs)


def hide_from_autograph(function: _Callable) -> _Callable:
    """Unlike `do_not_convert`, this leaves AutoGraph on for the user's code that it calls."""
    vars(function)["autograph_info__"] = None
    return function


def with_autograph(function: Callable[..., Any]) -> Any:
    """Converted by AutoGraph, unless the trace around it has that turned off."""
    return tf.__internal__.autograph.tf_convert(
        function, tf.__internal__.autograph.control_status_ctx()
    )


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


def restore(library: Any, original: Any, name: str = "") -> Any:
    """The function of `library` that stands for `original`, with its signature and captures."""
    nodes = [node for function in library.function for node in function.node_def]
    has_loops = any(node.op.endswith("While") for node in nodes)
    # Loading changes these names.
    called = {node.attr["f"].func.name for node in nodes if node.op.endswith("PartitionedCall")}
    functions = function_deserialization.load_function_def_library(library)
    graph = functions[name or original.name.decode()].graph
    graph.structured_input_signature = original.structured_input_signature
    graph.structured_outputs = original.function_type.pack_output(graph.outputs)
    graph.variables = original.graph.variables
    for ours, theirs in zip(
        graph.inputs + graph.outputs, original.inputs + original.outputs, strict=True
    ):
        ours.set_shape(theirs.shape)
        handle_data_util.copy_handle_data(theirs, ours)
    captured = original.captured_inputs
    for outside, inside in zip(
        captured, graph.inputs[len(graph.inputs) - len(captured) :], strict=True
    ):
        graph.replace_capture(outside, inside)
    if has_loops and not name:
        for outer in (graph, *(functions[callee].graph for callee in called)):
            _keep_inner_graphs(outer)
    restored = concrete_function.ConcreteFunction.from_func_graph(
        graph, original.function_type, original._attrs, shared_func_graph=False
    )
    restored.set_external_captures(original._captured_inputs)
    restored._arg_keywords = original._arg_keywords
    restored._num_positional_args = original._num_positional_args
    # The Python functions that it calls live as long as the graph that they were traced in.
    graph._traced_as = original.graph
    return restored


class TapeFunctions:
    """The forward and the backward function of `concrete`, for one order of gradients."""

    def __init__(self, concrete: Any, inputs: list[Any], order: int) -> None:
        selected = concrete._select_forward_and_backward_functions(inputs, order, True)
        self.forward = selected.forward()[0]
        self._functions = selected._functions
        self.backward = self._functions._backward
        self.outputs: list[Any] = list(self._functions._forward_graph.outputs)
        wanted = len(self.backward.inputs) - len(self.backward.captured_inputs)
        # The positions of the outputs whose gradients `backward` takes.
        self.trainable = [i for i, y in enumerate(self.outputs) if backprop_util.IsTrainable(y)][
            :wanted
        ]

    def run_backward(self, outputs: list[Any], gradients: Sequence[Any]) -> Any:
        wrapped, _ = self._functions._wrap_backward_function(
            self._functions._forward_graph, self.backward, outputs
        )
        return wrapped(*gradients)


def has_tangents(inputs: list[Any]) -> bool:
    """Whether forward-mode differentiation follows any of `inputs`."""
    return bool(pywrap_tfe.TFE_Py_PackJVPs(inputs)[0])


def record(name: str, outputs: list[Any], inputs: list[Any], backward: Callable[..., Any]) -> None:
    pywrap_tfe.TFE_Py_TapeSetRecordOperation(name, outputs, inputs, backward, None)


def to_tensors(value: Any, batched: bool, spec: Any = None) -> list[Any]:
    """The tensors that hold `value`, with its rows along axis 0 if it is `batched`."""
    spec = spec or tf.type_spec_from_value(value)
    return list(spec._to_batched_tensor_list(value) if batched else spec._to_tensor_list(value))


def tensor_specs(spec: Any) -> list[Any]:
    """Of the tensors that hold a value of `spec`."""
    return list(spec._flat_tensor_specs)


def from_tensors(spec: Any, tensors: list[Any]) -> Any:
    return spec._from_compatible_tensor_list(tensors)


def batched_spec(spec: Any, rows: int | None) -> Any:
    return spec._batch(rows)


def row_spec(spec: Any) -> Any:
    return spec._unbatch()


def dataset_graph(dataset: Any) -> Any:
    ignore = tf.data.experimental.ExternalStatePolicy.IGNORE
    data = dataset._as_serialized_graph(external_state_policy=ignore)
    return tf.compat.v1.GraphDef.FromString(data.numpy())


def dataset_functions(dataset: Any) -> dict[str, Any]:
    """The concrete functions of all stages, by name."""
    functions: dict[str, Any] = {}
    stages = [dataset]
    while stages:
        stage = stages.pop()
        stages += stage._inputs()
        functions |= {f.function.name.decode(): f.function for f in stage._functions()}
    return functions


def dataset_from_graph(graph_def: Any, feeds: dict[str, Any], output: str, like: Any) -> Any:
    with tf.device("CPU"):
        build = wrap_function.function_from_graph_def(graph_def, list(feeds), output)
        dataset = dataset_ops.UnaryUnchangedStructureDataset(like, build(*feeds.values()))
    # It keeps the functions of the graph registered.
    dataset._built_by = build
    return dataset


unique_number: Callable[[], int] = ops.uid


def decorate(target: Callable[..., Any], wrapper: Any) -> Any:
    """Gives `wrapper` the name, the documentation and the signature of `target`."""
    return tf.__internal__.decorator.make_decorator(target, wrapper, "hoist.function")
