import numpy as np
import tensorflow as tf

from tests.support.differential import as_test, body
from tests.support.inputs import Batched, Constant, between, bools, floats, ints, rows

MIXED = rows(True, False, True)


def raw_if(predicate, x):
    """tf.cond would insist on a bool."""
    branches = [tf.function(f).get_concrete_function(x) for f in (lambda v: v + 1, lambda v: -v)]
    for branch in branches:
        branch.add_to_graph()
    return tf.raw_ops.If(
        cond=predicate,
        input=[x],
        Tout=[x.dtype],
        then_branch=branches[0],
        else_branch=branches[1],
        output_shapes=[x.shape],
    )


def asserted(x):
    with tf.control_dependencies([tf.debugging.Assert(x > 0, [x])]):
        return x * 2


def with_gradient(p, x):
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.cond(p, lambda: tf.sin(x) * x, lambda: tf.exp(x))
    return tape.gradient(y, x)


def heavy(p, x, w):
    return tf.cond(p, lambda: tf.tanh(tf.tanh(x @ w) @ w), lambda: tf.linalg.inv(x + 9 * tf.eye(3)))


def case(name, function, *inputs, **options):
    return body(name, function, *inputs, **{"needs": "batch", **options})


CASES = [
    case(
        "cheap",
        lambda p, x: tf.cond(p, lambda: x * 2 + 1, lambda: tf.abs(x)),
        MIXED,
        floats(3),
        covers=("StatelessIf",),
        needs="rank",
    ),
    case("heavy", heavy, MIXED, floats(3, 3), floats(3, 3)),
    case("constants", lambda p: tf.cond(p, lambda: (1.0, "a"), lambda: (2.0, "b")), MIXED),
    case(
        "forwarded",
        lambda p, x, y: tf.cond(p, lambda: (x, y), lambda: (x, -y)),
        MIXED,
        floats(2),
        floats(),
    ),
    case("known", lambda p, x: raw_if(p, x), Constant(0), floats(2), gradients=False),
    case(
        "log_of_zero",
        lambda x: tf.cond(x > 0, lambda: tf.math.log(x), lambda: x),
        rows(2.0, 0.0, -1.0),
    ),
    case(
        "shared_factor",
        lambda x, w: tf.cond(x > 0, lambda: tf.sqrt(x) * w, lambda: w),
        Batched(rows(2.0, -3.0, 0.0)),
        floats(),
    ),
    case(
        "guarded_division",
        lambda a, b: tf.cond(tf.equal(b, 0), lambda: -1, lambda: a // b),
        ints(5, 9),
        rows(2, 0, 4),
    ),
    case(
        "guarded_gather",
        lambda x, i: tf.cond(i < 3, lambda: x[i], lambda: 0.0),
        floats(3),
        rows(2, 7, 0),
    ),
    case(
        "never_taken",
        lambda x: tf.cond(x > 99, lambda: tf.gather([1, 2], tf.size(x) + 5), lambda: x),
        ints(0, 9),
    ),
    case(
        "guarded_check",
        lambda x, p: tf.cond(p, lambda: asserted(x), lambda: x),
        Batched(rows(1.0, -1.0, 2.0)),
        Batched(MIXED),
        covers=("If",),
        rejects=[[rows(1.0, 1.0, -2.0), MIXED]],
    ),
    case(
        "nested",
        lambda p, q, x: tf.cond(p, lambda: tf.cond(q, lambda: tf.sqrt(x), lambda: x), lambda: -x),
        MIXED,
        bools(),
        between(1, 2, 2),
    ),
    *(
        case(f"predicate_{name}", raw_if, predicate, floats(2), gradients=False)
        for name, predicate in {
            "int": rows(0, -2, 1),
            "float": rows(0.0, np.nan, -0.0),
            "string": rows("", "0", "a"),
            "vector": rows([0], [0], [1]),
            "empty": floats(0),
        }.items()
    ),
    case(
        "case",
        lambda k, x: tf.switch_case(
            k, [lambda: (x, -x), lambda: (x * 2, x + 1), lambda: (x * x, x)]
        ),
        rows(1, 9, -1),
        floats(3),
        covers=("StatelessCase",),
    ),
    case(
        "case_with_check",
        lambda k, x: tf.switch_case(k, [lambda: asserted(x), lambda: x]),
        Batched(rows(1, 0, 1)),
        Batched(rows(-1.0, 1.0, 0.0)),
        covers=("Case",),
    ),
    case(
        "gradient",
        with_gradient,
        MIXED,
        floats(2),
        covers=("OptionalFromValue", "OptionalGetValue"),
        gradients=False,
    ),
    body(
        "other_shapes",
        lambda p, x: tf.reduce_sum(tf.cond(p, lambda: x, lambda: x[:1])),
        Batched(MIXED),
        floats(3),
        stays="may differ in shape",
    ),
]
test_case = as_test(CASES)
