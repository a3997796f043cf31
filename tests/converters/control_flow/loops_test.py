import tensorflow as tf

from tests.support.differential import as_test, body
from tests.support.inputs import Batched, Constant, between, floats, ints, rows

TRIPS = rows(2, 0, 4)


def repeat(n, step, start):
    """The result of `step(i, carry)` for each i below n."""
    return tf.while_loop(lambda i, _: i < n, lambda i, x: (i + 1, step(i, x)), (0, start))[1]


def scalar(x):
    """TensorFlow refuses a carry that starts as a scalar and may not stay one."""
    return tf.ensure_shape(x, [])


def collatz(n):
    def step(n, count):
        return tf.where(tf.equal(n % 2, 0), n // 2, 3 * n + 1), count + 1

    return tf.while_loop(lambda n, _: n > 1, step, (n, 0))


def trail(x, n):
    def step(i, carry):
        h = tf.tanh(carry[0] * x)
        return h, carry[1].write(i, h)

    return repeat(n, step, (x, tf.TensorArray(tf.float32, 4).unstack(tf.ones([4, 2]))))[1].stack()


def gradient(x, n):
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = repeat(n, lambda _, v: tf.sin(v) * x, x)
    return tape.gradient(y, x)


def checked(x, n):
    def step(i, total):
        with tf.control_dependencies([tf.debugging.Assert(x[i] > 0, [i])]):
            return scalar(total + x[i])

    return repeat(n, step, 0.0)


def deep(depth):
    """Has to convert in time that does not double with each level."""

    def function(x, n):
        return x + 1 if depth == 0 else repeat(n, lambda _, v: deep(depth - 1)(v, n), x)

    return function


def growing(x, n):
    return tf.reduce_sum(
        tf.while_loop(
            lambda i, _: i < n,
            lambda i, v: (i + 1, tf.concat([v, v], 0)),
            (0, x),
            shape_invariants=(tf.TensorShape([]), tf.TensorShape([None])),
        )[1]
    )


def case(name, function, *inputs, **options):
    return body(name, function, *inputs, **{"needs": "batch", **options})


CASES = [
    case(
        "plain",
        lambda x, n: repeat(n, lambda _, v: tf.sin(v) * x, x),
        floats(2),
        TRIPS,
        covers=("StatelessWhile",),
    ),
    case(
        "starts_uniform", lambda x, n: repeat(n, lambda _, v: scalar(v + x), 1.0), floats(), TRIPS
    ),
    case(
        "ends_uniform",
        lambda x, n: repeat(n, lambda i, _: tf.cast(i, tf.float32), x),
        floats(),
        TRIPS,
    ),
    case(
        "swapping",
        lambda x, n: repeat(n, lambda _, v: (v[1], scalar(v[0] + x)), (0.0, 1.0)),
        floats(),
        TRIPS,
    ),
    case("collatz", collatz, rows(6, 1, 27)),
    case(
        "strings",
        lambda s, n: repeat(n, lambda _, v: scalar(v + s), ""),
        rows("a", "bc", ""),
        TRIPS,
    ),
    case(
        "would_fail",
        lambda x, n: repeat(4 - n, lambda i, v: scalar(v + x[n + i]), 0.0),
        floats(4),
        TRIPS,
    ),
    case(
        "would_be_nan",
        lambda x, n: repeat(n, lambda _, v: tf.sqrt(v) - 1, x),
        Batched(rows(4.0, -1.0, 900.0)),
        Batched(TRIPS),
    ),
    case(
        "checked",
        checked,
        Batched(rows([1.0, 2, -1, -1], [-1.0] * 4, [1.0] * 4)),
        Batched(TRIPS),
        covers=("While",),
        rejects=[[-between(1, 2, 4), TRIPS]],
    ),
    case("trail", trail, floats(2), TRIPS),
    case(
        "nested", lambda n: repeat(n, lambda i, t: repeat(i, lambda j, u: u + i * j, t), 0), TRIPS
    ),
    case(
        "branch_inside",
        lambda x, n: repeat(
            n, lambda i, v: tf.cond(tf.equal((i + n) % 2, 0), lambda: tf.exp(-v), lambda: v * x), x
        ),
        floats(),
        TRIPS,
    ),
    case(
        "inside_branch",
        lambda x, n: tf.cond(n > 0, lambda: repeat(8 // n, lambda _, v: v * x, x), lambda: x),
        floats(),
        TRIPS,
    ),
    case("deep", deep(6), Batched(ints(0, 9)), Batched(rows(1, 0, 2)), skips=("none", "rank")),
    case("scan", lambda x: tf.scan(lambda a, b: a * 0.5 + b, x, reverse=True), floats(4, 2)),
    case(
        "gradient",
        gradient,
        floats(2),
        TRIPS,
        gradients=False,
        covers=("TensorListPushBack", "TensorListPopBack"),
    ),
    case("growing_together", growing, floats(2), Constant(2), needs="rank"),
    body("growing_apart", growing, floats(2), Batched(TRIPS), needs="rank"),
]
test_case = as_test(CASES)
