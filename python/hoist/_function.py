import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from hoist import _plans, _tensorflow, _traces, nest

# Python values are part of the key, so there can be any number of keys.
_MAX_PLANS = 1024


def _is_array(value: Any) -> bool:
    return type(value) is np.ndarray


class _Function(_tensorflow.RewritingFunction):
    """The native `__call__` looks in `_plans`, and otherwise calls one of the two methods below."""

    __call__ = _plans.DISPATCHER.as_method()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._plans: dict[Any, _plans.Plan | None] = {}

    def _rewrite(self, concrete: Any) -> Any:
        return _traces.rewrite(concrete)[0]

    def _call_slowly(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        # TensorFlow takes an array for a tensor, and casts it only to fit a signature.
        if (
            any(map(_is_array, args))
            and self.input_signature is None
            and not tf.config.functions_run_eagerly()
        ):
            return self(*(tf.constant(x) if _is_array(x) else x for x in args), **kwargs)
        return super().__call__(*args, **kwargs)

    def _call_and_plan(
        self, key: Any, tensors: list[Any], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        result = super().__call__(*args, **kwargs)
        if len(self._plans) >= _MAX_PLANS:
            self._plans.clear()
        has_composite = any(map(_tensorflow.is_composite, nest.flatten((args, kwargs))))
        self._plans[key] = _plans.make_plan(
            *self._resolve(args, kwargs), tensors, not has_composite
        )
        return result


def function(
    func: Callable[..., Any] | None = None, input_signature: Any = None, **options: Any
) -> Any:
    """Like `tf.function`, with the same arguments; but it batches the loops over rows in each
    trace, and a call costs little more than its execution."""
    if func is None:
        return functools.partial(function, input_signature=input_signature, **options)
    wrapped = _Function(func, getattr(func, "__name__", "function"), input_signature, **options)
    return _tensorflow.decorate(func, wrapped)
