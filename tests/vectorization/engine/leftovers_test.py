"""Bodies that cannot be hoisted whole, and the odd shapes that a MapDefun can have."""

import pytest
import tensorflow as tf

from tests.support import running, tool
from tests.support.differential import as_test, body
from tests.support.inputs import Batched, floats, rows

X = floats(4)


def opaque(x):
    """Keeps the shape, and has no converter."""
    return tf.raw_ops.ParseTensor(serialized=tf.io.serialize_tensor(x), out_type=x.dtype)


def sized(x):
    return tf.ensure_shape(opaque(x), x.shape)


STAYS = "no converter for SerializeTensor"
CASES = [
    body("identity", lambda x: x, floats(2)),
    body("constant", lambda x: (tf.constant([1, 2]), x), floats(2)),
    body("repeated", lambda x, y: ((z := x + y), z, y, y), floats(2), floats(2)),
    body("only_uniform", lambda _, y: tf.sin(y), Batched(floats(2)), floats(2)),
    body(
        "before_and_after",
        lambda x, y: tf.sin(sized(x * y)) + y,
        Batched(floats(2)),
        floats(2),
        stays=STAYS,
    ),
    body("between", lambda x: sized(tf.sin(sized(x * 2))) + 1, floats(2), stays="lies between"),
    body(
        "own_shapes",
        lambda s: tf.size(tf.strings.ngrams(tf.strings.split(tf.strings.lower(s)), 2)) + 1,
        rows("a b", "", "c"),
        stays="StringNGrams",
        skips=("none",),
    ),
    body(
        "may_not_broadcast",
        lambda x, y: tf.size(tf.raw_ops.Equal(x=x, y=y, incompatible_shape_error=False)),
        Batched(floats(2)),
        Batched(floats(3)),
        stays="gives a scalar",
    ),
]
test_case = as_test(CASES)


def mapped(function):
    return running.graph_of(lambda *xs: running.map_defun(function, xs), X, X)


def test_leftovers_share_one_loop():
    original = mapped(lambda x, y: tf.sin(sized(x * 2)) + tf.cos(sized(y * 3)))
    rewritten, _ = tool.optimize(original)
    assert tool.count_loops(rewritten) == 1
    (function,) = rewritten.library.function
    assert not {"Mul", "Sin", "Cos", "AddV2"} & {node.op for node in function.node_def}
    running.assert_agree(original, rewritten, X, X)


@pytest.mark.parametrize("count", [1, 2])
def test_leading_dimensions_must_match(count):
    rewritten, _ = tool.optimize(mapped(tf.add))
    with pytest.raises(tf.errors.InvalidArgumentError):
        running.evaluate(rewritten, X, X[:count])


def test_a_body_with_several_callers():
    shared = tf.function(lambda x: x * 2 + 1).get_concrete_function(tf.TensorSpec([4]))

    def callers(x):
        def loop(v):
            return tf.raw_ops.MapDefun(
                arguments=[v],
                captured_inputs=[],
                f=shared,
                output_types=[v.dtype],
                output_shapes=[[4]],
            )[0]

        return loop(loop(x)), tf.function(loop)(x), shared(x[0])

    original = running.graph_of(callers, X)
    rewritten, _ = tool.optimize(original, "--strict")
    assert shared.name.decode() in {f.signature.name for f in rewritten.library.function}
    running.assert_agree(original, rewritten, X)


def test_the_control_inputs_of_a_loop_still_run():
    def guarded(x):
        with tf.control_dependencies([tf.debugging.Assert(tf.size(x) > 4, [x])]):
            return running.map_defun(lambda _: tf.constant(1), [x])

    rewritten, _ = tool.optimize(running.graph_of(guarded, X, in_function=False), "--strict")
    assert list(running.evaluate(rewritten, X)[0]) == [1, 1, 1]
    with pytest.raises(tf.errors.InvalidArgumentError):
        running.evaluate(rewritten, X[:1])
