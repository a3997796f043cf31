import numpy as np
import pytest
import tensorflow as tf

from tests.support import running, tool
from tests.support.inputs import floats

X, W = floats(3), floats(2)


@tf.function
def weight_gradient(x, w):
    with tf.GradientTape() as tape:
        tape.watch(w)
        loss = tf.reduce_sum(tf.tanh(x[None] @ w))
    return tape.gradient(loss, w)


CONCRETE = weight_gradient.get_concrete_function(tf.TensorSpec([3]), tf.TensorSpec([3, 2]))
NAME = CONCRETE.name.decode()


def library():
    graph_def = tf.compat.v1.GraphDef()
    graph_def.library.function.append(CONCRETE.function_def)
    return graph_def


@pytest.mark.parametrize("uniform", ["w", "1"])
def test_per_example_gradients(uniform):
    flags = [f"--batch_function={NAME}", f"--uniform_args={uniform}", "--strict"]
    rewritten, _ = tool.optimize(library(), *flags)
    assert tool.optimize(rewritten, *flags)[0] == rewritten
    original, batched = rewritten.library.function
    assert original == CONCRETE.function_def
    assert [arg.name for arg in batched.signature.input_arg] == ["x", "w"]

    for i in range(2):
        rewritten.node.add(name=f"input_{i}", op="Placeholder").attr[
            "dtype"
        ].type = tf.float32.as_datatype_enum
    rewritten.node.add(name="output_0", op=f"{NAME}_batched", input=["input_0", "input_1"])
    expected = np.stack([weight_gradient(x, W) for x in X])
    running.assert_same(running.evaluate(rewritten, X, W)[0], expected)
    running.assert_same(running.evaluate(rewritten, X[:0], W)[0], expected[:0])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--batch_function=nope"], "no such function"),
        ([f"--batch_function={NAME}", "--uniform_args=2"], "no argument '2'"),
        ([f"--batch_function={NAME}", "--uniform_args=x,w"], "none of its arguments"),
        (["--uniform_args=x"], "needs --batch_function"),
    ],
)
def test_bad_requests(flags, message):
    with pytest.raises(AssertionError, match=message):
        tool.optimize(library(), *flags)
