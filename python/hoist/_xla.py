"""Asking XLA whether it takes a rewrite."""

from typing import Any

import tensorflow as tf

from hoist import _tensorflow

# What stands for a size that is not known.
_SOME = 3


def compiles(concrete: Any) -> bool:
    """Whether it does with no size that depends on the data, for XLA has faults with those."""
    own = concrete.inputs[: len(concrete.inputs) - len(concrete.captured_inputs)]
    if not all(_tensorflow.is_plain_tensor(x) and x.shape.rank is not None for x in own):
        return False
    specs = [tf.TensorSpec([_SOME if n is None else n for n in x.shape], x.dtype) for x in own]

    @tf.function(jit_compile=True, autograph=False)  # type: ignore[untyped-decorator]
    def probe(*inputs: Any) -> Any:
        return _tensorflow.call(concrete, [*inputs, *concrete.captured_inputs])

    try:
        with tf.init_scope():
            return "<=" not in probe.experimental_get_compiler_ir(*specs)(stage="hlo")
    except (TypeError, ValueError, tf.errors.OpError):
        return False
