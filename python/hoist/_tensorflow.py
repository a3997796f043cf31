"""Every use of TensorFlow's private interfaces."""

import functools
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import tensorflow as tf
from tensorflow.core.framework import full_type_pb2
from tensorflow.core.function.polymorphism import function_type
from tensorflow.python import pywrap_tfe
from tensorflow.python.data.ops import dataset_ops
from tensorflow.python.eager import backprop_util, cancellation, context, core, wrap_function
from tensorflow.python.eager import record as tape_record
from tensorflow.python.eager.polymorphic_function import (
    atomic_function,
    concrete_function,
    eager_function_run,
    function_type_utils,
    polymorphic_function,
)
from tensorflow.python.framework import composite_tensor, op_def_registry, ops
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
_ITEM_DTYPE, _ITEM_SHAPE = "_hoist_item_dtype", "_hoist_item_shape"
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


def function_of(graph: Any) -> Any:
    """A concrete function from the inputs of a loaded graph to the list of its outputs."""
    graph.structured_outputs = list(graph.outputs)
    specs = [tf.TensorSpec(x.shape, x.dtype) for x in graph.inputs]
    signature = function_type.from_structured_signature((specs, {}), graph.structured_outputs)
    return concrete_function.ConcreteFunction.from_func_graph(graph, signature, {})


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


def must_compile(concrete: Any) -> bool:
    value = concrete._attrs.get("_XlaMustCompile")
    return bool(getattr(value, "b", value))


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


def gradient_function(name: bytes) -> Callable[..., Any]:
    function: Callable[..., Any] = ops.gradient_registry.lookup(name)
    return function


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
        graph.inputs + graph.outputs, original.inputs + results(original), strict=True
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
