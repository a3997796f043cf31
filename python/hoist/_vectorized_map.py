import functools
import weakref
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from hoist import _causes, _custom_gradients, _map_cache, _tensorflow, _traces, nest

# How many bodies have been traced under each source of seeds.
_bodies: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()


def _next_seed() -> int | None:
    """Each trace counts the seeds of its ops from 0, so each body needs its own graph seed."""
    seed = _tensorflow.graph_seed()
    if seed is None:
        return None
    owner = _tensorflow.seed_owner()
    _bodies[owner] = count = _bodies.get(owner, 0) + 1
    return hash((int(seed), count))


def _as_tensor(value: Any) -> Any:
    is_whole = _tensorflow.is_composite(value) and not isinstance(
        value, tf.Variable | tf.IndexedSlices
    )
    return value if is_whole else tf.convert_to_tensor(value)


def _count_rows(value: Any) -> Any:
    """As a vector."""
    if isinstance(value, tf.RaggedTensor):
        return value.nrows(tf.int32)[None]
    if not isinstance(value, tf.Tensor | tf.SparseTensor):
        value = _tensorflow.to_tensors(value, batched=True)[0]
    return tf.shape(value)[:1]


def _broadcast_rows(value: Any, rows: Any) -> Any:
    if isinstance(value, tf.Tensor):
        # Where the shape is already right, this does not copy.
        result = tf.broadcast_to(value, tf.concat([rows, tf.shape(value)[1:]], 0))
        result.set_shape(value.shape)
        return result

    def repeated() -> Any:
        parts = [_broadcast_rows(x, rows) for x in _tensorflow.to_tensors(value, batched=True)]
        return _tensorflow.from_tensors(tf.type_spec_from_value(value), parts)

    return tf.cond(tf.equal(_count_rows(value), rows)[0], lambda: value, repeated)


def _map(body: Any, values: list[Any]) -> list[Any]:
    """A tf.map_fn of the concrete function `body`, in which a leading 1 broadcasts."""
    sizes = [_known_rows(x) for x in values]
    if len(set(sizes) - {1, None}) > 1:
        raise ValueError(f"The elements differ in their first dimension: {sizes}.")
    is_mapped = [size != 1 for size in sizes]
    is_mapped[0] |= not any(is_mapped)
    if sum(is_mapped) > 1 and None in sizes:
        counts = [_count_rows(x) for x, size in zip(values, sizes, strict=True) if size != 1]
        rows = functools.reduce(tf.broadcast_dynamic_shape, counts)
        values = [
            x if size is not None else _broadcast_rows(x, rows)
            for x, size in zip(values, sizes, strict=True)
        ]
    parts = [_tensorflow.to_tensors(x, batched=True) for x in values]
    mapped = {i: tensors for i, tensors in enumerate(parts) if is_mapped[i]}
    shared = {i: [x[0] for x in tensors] for i, tensors in enumerate(parts) if not is_mapped[i]}

    def step(own: dict[int, Any]) -> Any:
        return body(*nest.flatten(own | shared))

    return list(tf.map_fn(step, mapped, fn_output_signature=[y.dtype for y in body.outputs]))


def _known_rows(value: Any) -> int | None:
    shape = getattr(value, "shape", None)
    return shape[0] if isinstance(shape, tf.TensorShape) and shape.rank else None


def _result_spec(row: Any, may_be_ragged: bool) -> Any:
    if may_be_ragged and isinstance(row, tf.Tensor) and row.shape.rank and row.shape[0] is None:
        return tf.RaggedTensorSpec(row.shape, row.dtype, ragged_rank=0)
    return tf.type_spec_from_value(row)


def _dense_if_even(result: Any) -> Any:
    lengths = set(result.row_lengths().numpy())
    if len(lengths) > 1:
        return result
    return tf.reshape(
        result.values, [result.nrows(), max(lengths, default=0), *result.values.shape[1:]]
    )


def _regroup(groups: list[tuple[Any, int]], tensors: list[Any]) -> list[Any]:
    """A value for each (spec, number of tensors); None for no spec."""
    rest = iter(tensors)
    return [
        spec and _tensorflow.from_tensors(spec, [next(rest) for _ in range(count)])
        for spec, count in groups
    ]


def _rewrite(loop: Any, options: _traces.Options, strict: bool) -> _traces.Rewrite:
    if _tensorflow.is_tracing_for_xla():
        rewrite = _traces.rewrite(loop, options | {"target": "xla"}, is_map=True)
        # Who wants no loop at all may still try XLA on sizes that depend on the data.
        if not (strict and rewrite.causes):
            return rewrite
    return _traces.rewrite(loop, options, is_map=True)


def _tell(causes: list[_causes.Cause], news: list[_causes.Cause], strict: bool) -> None:
    if causes and strict:
        raise ValueError(f"This would stay in a loop:\n{_causes.describe(causes)}")
    _causes.warn("This stays in a loop:", news)


@_tensorflow.hide_from_autograph
def vectorized_map(
    fn: Callable[[Any], Any],
    elems: Any,
    fallback_to_while_loop: bool = True,
    warn: bool = True,
    *,
    batch_seeded_random: bool = False,
    ragged: bool = False,
) -> Any:
    """Does for all rows of `elems` at once what `fn` does for one, like `tf.vectorized_map`.

    Args:
      fn: Takes a structure like `elems`, with one row of each tensor.
      elems: A structure of tensors, which may be ragged or sparse, with the rows along axis 0.
        One row stands for all.
      fallback_to_while_loop: Whether what cannot be batched may stay in a loop.
      warn: Whether a `LoopWarning` then says what stays, and why.
      batch_seeded_random: Also batches random ops that have a seed. They draw other numbers.
      ragged: Whether each result whose length is not known is a `tf.RaggedTensor`. An eager call
        on ragged or sparse rows also returns one without this, where the lengths differ.

    Returns:
      The results of `fn`, stacked along a new axis 0.

    Raises:
      ValueError: A loop would stay, and `fallback_to_while_loop` is false.
    """
    options = {"batch_seeded_random": True} if batch_seeded_random else {}
    return map_rows(fn, elems, options, strict=not fallback_to_while_loop, warn=warn, ragged=ragged)


@_tensorflow.hide_from_autograph
def map_rows(
    fn: Callable[[Any], Any],
    elems: Any,
    options: _traces.Options,
    *,
    strict: bool = False,
    warn: bool = True,
    ragged: bool = False,
) -> Any:
    values = [_as_tensor(x) for x in nest.flatten(elems)]
    if not values or not all(map(_has_rows, values)):
        raise ValueError("`elems` must hold tensors that have at least one dimension.")
    specs = [tf.type_spec_from_value(x) for x in values]
    row_specs = [_tensorflow.row_spec(spec) for spec in specs]
    row_parts = [_tensorflow.tensor_specs(spec) for spec in row_specs]
    may_be_ragged = ragged or (
        tf.executing_eagerly()
        and any(isinstance(x, tf.RaggedTensor | tf.SparseTensor) for x in values)
    )
    seed = _next_seed()
    results: Any = None
    leaves: list[Any] = []
    result_groups: list[tuple[Any, int]] = []

    def one_row(*tensors: Any) -> Any:
        nonlocal results, leaves, result_groups
        tf.compat.v1.get_default_graph().seed = seed
        groups = list(zip(row_specs, map(len, row_parts), strict=True))
        results = converted(nest.pack_sequence_as(elems, _regroup(groups, list(tensors))))
        leaves = [
            None if y is None or isinstance(y, tf.Operation) else _as_tensor(y)
            for y in nest.flatten(results)
        ]
        result_specs = [None if y is None else _result_spec(y, may_be_ragged) for y in leaves]
        held = [
            [] if y is None else _tensorflow.to_tensors(y, batched=False, spec=spec)
            for y, spec in zip(leaves, result_specs, strict=True)
        ]
        result_groups = list(zip(result_specs, map(len, held), strict=True))
        _custom_gradients.capture_for_gradients(tf.compat.v1.get_default_graph())
        # A tf.map_fn needs a result.
        return nest.flatten(held) or [tf.constant(0)]

    def all_rows(*whole: Any) -> Any:
        stacked = _map(body, list(whole))
        rows = _known_rows(stacked[0])
        groups = [(spec and _tensorflow.batched_spec(spec, rows), n) for spec, n in result_groups]
        return _regroup(groups, stacked), [] if any(n for _, n in groups) else stacked

    converted = _tensorflow.with_autograph(fn)
    body = _tensorflow.trace(one_row, *nest.flatten(row_parts))
    tensors = nest.flatten(values, expand_composites=True)
    key = None
    if tf.executing_eagerly():
        key = _map_cache.key_of(body, *specs, *result_groups, *options.items())
    if known := _map_cache.find(key):
        _tell(known.causes, known.new_causes if warn else [], strict)
        outputs, _ = known.call(body, tensors)
    else:
        with _tensorflow.unrecorded():
            loop = _tensorflow.trace(all_rows, *specs)
        rewrite = _rewrite(loop, options, strict)
        _map_cache.keep(key, body, loop, rewrite)
        _tell(rewrite.causes, rewrite.new_causes if warn else [], strict)
        outputs, _ = _tensorflow.call(rewrite.concrete, tensors + loop.captured_inputs)
    if not ragged:
        outputs = [
            _dense_if_even(y)
            if isinstance(y, tf.RaggedTensor) and isinstance(row, tf.Tensor)
            else y
            for y, row in zip(outputs, leaves, strict=True)
        ]
    return nest.pack_sequence_as(results, outputs)


def _has_rows(value: Any) -> bool:
    return not isinstance(value, tf.Tensor) or value.shape.rank != 0
