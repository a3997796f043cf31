import math
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from hoist import _tensorflow, nest
from hoist._vectorized_map import map_rows

_NONE = tf.UnconnectedGradients.NONE


def _sizes(x: Any) -> list[Any]:
    """Numbers where they are known, and tensors elsewhere."""
    return [tf.shape(x)[i] if n is None else n for i, n in enumerate(x.shape)]


def _shape(x: Any, first: int = 0) -> Any:
    return tf.shape(x)[first:] if x.shape.rank is None else tf.cast(_sizes(x)[first:], tf.int32)


def _count(x: Any, first: int = 0) -> Any:
    return (
        tf.reduce_prod(_shape(x, first)) if x.shape.rank is None else math.prod(_sizes(x)[first:])
    )


class GradientTape(tf.GradientTape):  # type: ignore[misc]
    """A `tf.GradientTape` whose Jacobians are batched by Hoist."""

    def _map(self, gradient: Callable[[Any], Any], count: Any, at_once: int | None) -> Any:
        options = {"max_batch": at_once} if at_once else {}
        return map_rows(_tensorflow.hide_from_autograph(gradient), tf.range(count), options)

    @_tensorflow.hide_from_autograph
    def jacobian(
        self,
        target: Any,
        sources: Any,
        unconnected_gradients: Any = _NONE,
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Any:
        """As in `tf.GradientTape`. `parallel_iterations` is the most rows in a chunk."""
        if not experimental_use_pfor:
            return super().jacobian(
                target, sources, unconnected_gradients, parallel_iterations, False
            )
        flat = nest.flatten(sources)

        def gradient(i: Any) -> Any:
            one = tf.one_hot(i, _count(target), dtype=target.dtype)
            # See vectorization/algebra/single_lines.h.
            _tensorflow.mark(one, "_hoist_cotangent")
            return self.gradient(
                target, flat, tf.reshape(one, _shape(target)), unconnected_gradients
            )

        def in_shape(rows: Any, source: Any) -> Any:
            result = tf.reshape(rows, tf.concat([_shape(target), _shape(source)], 0))
            result.set_shape(target.shape.concatenate(source.shape))
            return result

        stacks = self._map(gradient, _count(target), parallel_iterations)
        results = [None if y is None else in_shape(y, x) for y, x in zip(stacks, flat, strict=True)]
        return nest.pack_sequence_as(sources, results)

    @_tensorflow.hide_from_autograph
    def batch_jacobian(
        self,
        target: Any,
        source: Any,
        unconnected_gradients: Any = _NONE,
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Any:
        """As in `tf.GradientTape`. `parallel_iterations` is the most rows in a chunk."""
        if not experimental_use_pfor:
            return super().batch_jacobian(
                target, source, unconnected_gradients, parallel_iterations, False
            )
        shapes = target.shape.with_rank_at_least(2), source.shape.with_rank_at_least(2)
        if not shapes[0][:1].is_compatible_with(shapes[1][:1]):
            raise ValueError(
                f"Need first dimension of target shape ({target.shape}) and source shape "
                f"({source.shape}) to match."
            )

        def gradient(i: Any) -> Any:
            one = tf.one_hot(i, _count(target, 1), dtype=target.dtype)
            ones = tf.broadcast_to(tf.reshape(one, _shape(target, 1)), _shape(target))
            return self.gradient(target, source, ones, unconnected_gradients)

        stack = self._map(gradient, _count(target, 1), parallel_iterations)
        shape = tf.concat([_shape(target), _shape(source, 1)], 0)
        if stack is None:
            return tf.zeros(shape, target.dtype)
        rows = tf.reshape(stack, [_count(target, 1), _shape(target)[0], _count(source, 1)])
        result = tf.reshape(tf.transpose(rows, [1, 0, 2]), shape)
        result.set_shape(target.shape.concatenate(source.shape[1:]))
        return result
