"""TensorFlow's private interfaces for tracing, calling and recording functions."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import tensorflow as tf
from tensorflow.python import pywrap_tfe
from tensorflow.python.data.ops import dataset_ops
from tensorflow.python.eager import backprop_util, cancellation, context, core, wrap_function
from tensorflow.python.eager import record as tape_record
from tensorflow.python.eager.polymorphic_function import (
    atomic_function,
    eager_function_run,
    function_type_utils,
    polymorphic_function,
)
from tensorflow.python.framework import composite_tensor, op_def_registry, ops
from tensorflow.python.ops import (
    control_flow_util,
    handle_data_util,
    op_selector,
    resource_variable_ops,
)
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

    def _trace(self, *args: Any, **kwargs: Any) -> Any:
        """The concrete function as it was before `_rewrite`."""
        return super()._get_concrete_function_garbage_collected(*args, **kwargs)

    def _get_concrete_function_garbage_collected(self, *args: Any, **kwargs: Any) -> Any:
        traced = self._trace(*args, **kwargs)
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


def is_stateful(op: str) -> bool:
    definition = op_def_registry.get(op)
    return definition is None or bool(definition.is_stateful)


def held_dtype(tensor: Any) -> Any:
    """That of the variable, if it is the handle of one."""
    if tensor.dtype != tf.resource:
        return None
    held = handle_data_util.get_resource_handle_data(tensor).shape_and_type
    return tf.as_dtype(held[0].dtype) if len(held) == 1 else None


def handle_of(value: Any) -> Any:
    """That of a new variable, which lives as long as it does."""
    handle = tf.raw_ops.VarHandleOp(
        dtype=value.dtype, shape=value.shape, shared_name=context.anonymous_name()
    )
    tf.raw_ops.AssignVariableOp(resource=handle, value=value)
    return handle


is_trainable: Callable[[Any], bool] = backprop_util.IsTrainable


def watch_variables(concrete: Any) -> None:
    """Tells the tapes what a call of it would."""
    for variable in concrete.graph.variables:
        resource_variable_ops.variable_accessed(variable)


def is_tracing_for_xla() -> bool:
    return bool(control_flow_util.GraphOrParentsInXlaContext(tf.compat.v1.get_default_graph()))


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


# While it lasts, no tape or accumulator sees what is traced.
unrecorded: Callable[[], Any] = tape_record.stop_recording


def mark(tensor: Any, attr: str) -> None:
    """Gives its op that attr, whose value is a version."""
    tensor.op._set_attr(attr, tf.compat.v1.AttrValue(i=1))


def hide_from_autograph(function: _Callable) -> _Callable:
    """Unlike `do_not_convert`, this leaves AutoGraph on for the user's code that it calls."""
    vars(function)["autograph_info__"] = None
    return function


def with_autograph(function: Callable[..., Any]) -> Any:
    """Converted by AutoGraph, unless the trace around it has that turned off."""
    return tf.__internal__.autograph.tf_convert(
        function, tf.__internal__.autograph.control_status_ctx()
    )


def gradient_function(name: bytes) -> Callable[..., Any]:
    function: Callable[..., Any] = ops.gradient_registry.lookup(name)
    return function


class TapeFunctions:
    """The forward and the backward function of `concrete`, for one order of gradients."""

    def __init__(self, concrete: Any, inputs: list[Any], order: int) -> None:
        selected = concrete._select_forward_and_backward_functions(inputs, order, True)
        self.forward = selected.forward()[0]
        self._functions = selected._functions
        self.backward = self._functions._backward
        self.graph = self._functions._forward_graph
        self.outputs: list[Any] = list(self.graph.outputs)
        wanted = len(self.backward.inputs) - len(self.backward.captured_inputs)
        # The positions of the outputs whose gradients `backward` takes.
        self.trainable = [i for i, y in enumerate(self.outputs) if backprop_util.IsTrainable(y)][
            :wanted
        ]

    def run_backward(self, outputs: list[Any], gradients: Sequence[Any]) -> Any:
        wrapped, _ = self._functions._wrap_backward_function(self.graph, self.backward, outputs)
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


def dataset_from_graph(graph_def: Any, feeds: dict[str, Any], output: str, like: Any) -> Any:
    build = wrap_function.function_from_graph_def(graph_def, list(feeds), output)
    return dataset_from_call(functools.partial(build, *feeds.values()), like)


def dataset_from_call(build: Callable[[], Any], like: Any) -> Any:
    with tf.device("CPU"):
        dataset = dataset_ops.UnaryUnchangedStructureDataset(like, build())
    # It keeps the functions of the graph registered.
    dataset._built_by = build
    return dataset


unique_number: Callable[[], int] = ops.uid


def decorate(target: Callable[..., Any], wrapper: Any) -> Any:
    """Gives `wrapper` the name, the documentation and the signature of `target`."""
    return tf.__internal__.decorator.make_decorator(target, wrapper, "hoist.function")
