import enum
import functools
import types
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from hoist import _causes, _compiled, _plans, _row_gradients, _tensorflow, _traces, nest
from hoist._optimize import check_options
from hoist._report import Report

# Python values are part of the key, so there can be any number of keys.
_MAX_PLANS = 1024
_OPTIMIZER_OPTIONS = ("batch_seeded_random", "leftover", "max_batch", "memory_budget", "op_defs")


class _Settings(NamedTuple):
    compiles: bool
    strict: bool
    options: _traces.Options


def _is_array(value: Any) -> bool:
    return type(value) is np.ndarray


def _is_constant(value: Any) -> bool:
    """Whether TensorFlow will make the same of `value` in every call."""
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return value is None or isinstance(
        value, int | float | complex | str | bytes | enum.Enum | tf.DType | types.FunctionType
    )


def _run_taped(
    concrete: Any, options: _traces.Options, inputs: list[Any], order: int
) -> list[Any] | None:
    if order != 1 or _tensorflow.has_tangents(inputs):
        return None
    runner = _row_gradients.runner_for(concrete, options)
    return runner(inputs) if runner else None


class _Function(_tensorflow.RewritingFunction):
    """The native `__call__` looks in `_plans`, and otherwise calls one of the two methods below."""

    __call__ = _plans.DISPATCHER.as_method()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._settings = _Settings(compiles=True, strict=False, options={})
        self._plans: dict[Any, _plans.Plan | None] = {}
        self._told: set[tuple[str, str]] = set()

    def __get__(self, instance: Any, owner: Any) -> Any:
        # TensorFlow makes a function for each instance, with the arguments that it knows.
        method = super().__get__(instance, owner)
        method._settings = self._settings
        return method

    def report(self, /, *args: Any, **kwargs: Any) -> Report:
        """What the optimizer does with the trace for these arguments, or specs of them."""
        return _traces.report(self._trace(*args, **kwargs), self._settings.options)

    def _rewrite(self, concrete: Any) -> Any:
        # The new trace may suit some calls better than the one that they were planned for.
        self._plans.clear()
        rewrite = _traces.rewrite(concrete, self._settings.options)
        if self._settings.strict and rewrite.causes:
            lines = _causes.describe(rewrite.causes)
            raise ValueError(f"In {self.__name__}, this would stay in a loop:\n{lines}")
        # Each trace has names of its own, so a cause is known by its place.
        causes = {(c.location or c.subject, c.reason): c for c in rewrite.new_causes}
        news = [cause for key, cause in causes.items() if key not in self._told]
        self._told.update(causes)
        _causes.warn(f"In {self.__name__}, this stays in a loop:", news)
        return rewrite.concrete

    def _run_compiled(self, concrete: Any, inputs: list[Any]) -> list[Any] | None:
        runtime = _tensorflow.Runtime
        if runtime.has_no_tape():
            runner = _compiled.runner_for(concrete, self._settings.options)
            return runner(inputs) if runner else None
        _tensorflow.watch_variables(concrete)
        return _run_taped(concrete, self._settings.options, inputs, runtime.gradient_order(inputs))

    def _run(self, concrete: Any, all_inputs: list[Any]) -> Any:
        if (
            self._settings.compiles
            and _plans.DISPATCHER.is_plain_eager()
            and all(type(x) is _tensorflow.Runtime.tensor_type for x in all_inputs)
            and (outputs := self._run_compiled(concrete, all_inputs)) is not None
        ):
            return concrete.function_type.pack_output(outputs)
        return super()._run(concrete, all_inputs)

    def _with_runners(self, plan: _plans.Plan, concrete: Any) -> _plans.Plan:
        """Each is compiled when a call first needs it."""
        options, stock = self._settings.options, plan.record

        def record(inputs: list[Any], order: int) -> Any:
            outputs = _run_taped(concrete, options, inputs, order)
            return stock and stock(inputs, order) if outputs is None else plan.pack(outputs)

        runner = functools.cache(functools.partial(_compiled.runner_for, concrete, options))
        if _tensorflow.Runtime.has_no_tape():
            return plan._replace(record=record, untaped=runner())
        return plan._replace(
            record=record, untaped=lambda inputs: (run := runner()) and run(inputs)
        )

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
        # A signature turns Python values into tensors. In a key, they would be kept alive.
        if self.input_signature is not None and any(
            map(_is_constant, nest.flatten((args, kwargs)))
        ):
            return result
        plan = None
        if all(map(_is_constant, self._defaults())):
            concrete, inputs = self._resolve(args, kwargs)
            plan = _plans.make_plan(concrete, inputs, tensors)
            if plan and self._settings.compiles:
                plan = self._with_runners(plan, concrete)
        if len(self._plans) >= _MAX_PLANS:
            self._plans.clear()
        self._plans[key] = plan
        return result


def function(
    func: Callable[..., Any] | None = None,
    input_signature: Any = None,
    *,
    compile: bool = True,
    strict: bool = False,
    **options: Any,
) -> Any:
    """Like `tf.function`, with the same arguments; but it batches the loops over rows in each
    trace, and a call costs little more than its execution. A `LoopWarning` says what stays.

    Unless `compile` is false, eager calls on the CPU run row programs. With
    `strict`, what would be a warning is a `ValueError`. It also takes the optimizer's options
    `batch_seeded_random`, `leftover`, `max_batch`, `memory_budget` and `op_defs`.
    """
    if func is None:
        return functools.partial(
            function, input_signature=input_signature, compile=compile, strict=strict, **options
        )
    ours = {name: options.pop(name) for name in _OPTIMIZER_OPTIONS if name in options}
    check_options(ours)
    wrapped = _Function(func, getattr(func, "__name__", "function"), input_signature, **options)
    wrapped._settings = _Settings(compile, strict, ours)
    return _tensorflow.decorate(func, wrapped)
