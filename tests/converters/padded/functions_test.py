"""Values whose size differs by row go into branches, loops and calls, and come out of them."""

import tensorflow as tf

from tests.support.differential import as_test
from tests.support.inputs import Uniform, floats
from tests.support.own_sizes import SOME, M, N, digested


def grown(x, n, _):
    def step(i, kept):
        return i + 1, tf.concat([kept, x[i][None] * tf.reduce_sum(kept + 1)], 0)

    shapes = [tf.TensorShape([]), tf.TensorShape([None, 2])]
    return tf.while_loop(lambda i, _: i < n, step, [0, x[:1]], shapes)[1]


def halved(x, n, _):
    shapes = [tf.TensorShape([None, 2])]
    return tf.while_loop(lambda y: tf.shape(y)[0] > 1, lambda y: [y[::2] * 2], [x[:n]], shapes)


def smoothed(x, n, m, steps):
    def step(i, y):
        return i + 1, tf.tanh(y + tf.reduce_sum(x[:m], 0))

    return tf.while_loop(lambda i, _: i < steps, step, [0, x[:n]])[1]


def called(x, n, m):
    attrs = {"_noinline": True}
    return tf.function(lambda y: y[:, None] * x[:m], experimental_attributes=attrs)(x[:n])


FUNCTIONS = {
    "unless_empty": lambda x, n, m: tf.cond(n > 0, lambda: tf.reduce_max(x[:n], 0), lambda: x[0]),
    "of_two_sizes": lambda x, n, m: tf.cond(n > m, lambda: x[:1], lambda: x[1:] * 2),
    "own_or_all": lambda x, n, m: tf.cond(n > m, lambda: x[:n] * 2, lambda: x),
    "switch": lambda x, n, m: tf.switch_case(m, [lambda: x[:n], lambda: x[n:], lambda: x[:m, :1]]),
    "grown": grown,
    "halved": halved,
    "fixed_steps": lambda x, n, m: smoothed(x, n, m, 2),
    "own_steps": lambda x, n, m: smoothed(x, n, m, m),
    "called": called,
    "checked": lambda x, n, m: (tf.debugging.assert_less(x[:n], 99.0), x[:m])[1],
}

CASES = [
    *digested(FUNCTIONS, floats(4, 2), N, M, form="map_fn"),
    *digested(
        {f"some_{k}": f for k, f in FUNCTIONS.items()}, floats(4, 2), SOME, M, gradients=False
    ),
    *digested(
        {"together": lambda x, n, cuts: tf.cond(cuts, lambda: x[:n], lambda: x)},
        floats(4, 2),
        N,
        Uniform(True),
        skips=("none",),
    ),
]
test_case = as_test(CASES)
