"""Values whose size differs by row, in bodies whose results have one shape."""

import numpy as np
import tensorflow as tf

from tests.support.differential import as_test, body
from tests.support.inputs import Batched, Uniform, floats, ints, rows
from tests.support.own_sizes import SOME, N, case, poisoned, ramp


def stitched(x):
    side = tf.cast(x > 0, tf.int32)
    low, high = tf.dynamic_partition(x, side, 2)
    return ramp(
        tf.dynamic_stitch(tf.dynamic_partition(tf.range(5), side, 2), [low * low, tf.sqrt(high)])
    )


def unique(x):
    values, places, counts = tf.unique_with_counts(x)
    return ramp(tf.cast(values, tf.int32)), places, ramp(counts)


def scatter(function):
    return lambda x, i, v, n: function(x, i[:n, None], v[:n])


REDUCTIONS = [tf.reduce_sum, tf.reduce_max, tf.reduce_min, tf.reduce_prod]
SLICES = {
    "head": lambda x, n: x[:n],
    "tail": lambda x, n: x[n:],
    "from_the_end": lambda x, n: x[-n:],
    "all_but": lambda x, n: x[:-n],
    "between": lambda x, n: x[n - 1 : 2 * n],
    "strided": lambda x, n: x[1 : n + 1 : 2],
    "backwards": lambda x, n: x[n::-1],
    "with_other_axes": lambda x, n: x[:n, None, 1],
    "of_a_slice": lambda x, n: x[:n][1:],
    "reversed": lambda x, n: x[:n][::-1],
    "reverse": lambda x, n: tf.reverse(x[:n], [0, 1]),
    "slice": lambda x, n: tf.slice(x, [0, 1], [n, 2]),
    "slice_to_the_end": lambda x, n: tf.slice(x, [n, 0], [-1, 3]),
    "concat": lambda x, n: tf.concat([x[:n], x[:1], x[n:] * 2], 0),
    "concat_across": lambda x, n: tf.concat([x[:n], x[:n] * 2], 1),
    "pad": lambda x, n: tf.pad(x[:n], [[1, 2], [0, 1]], constant_values=5.0),
    "own_margins": lambda x, n: tf.pad(x, [[n, 1], [0, 0]]),
    "tile": lambda x, n: tf.tile(x, [n, 2]),
    "broadcast": lambda x, n: tf.broadcast_to(x[0], [n, 3]),
    "stack": lambda x, n: tf.stack([x[:n], -x[:n]], 1),
    "unstack": lambda x, n: tf.unstack(x[:n], 3, 1)[1],
    "cumsum": lambda x, n: tf.cumsum(x[:n], reverse=True),
    "cumprod": lambda x, n: tf.math.cumprod(x[:n], exclusive=True),
    "softmax": lambda x, n: tf.nn.softmax(x[:n, 0]),
    "log_softmax": lambda x, n: tf.nn.log_softmax(x[:n]),
    "bias": lambda x, n: tf.nn.bias_add(x[:n], x[0]),
    "ones": lambda x, n: tf.ones_like(x[:n]) + tf.zeros_like(x[:n]),
    "other_axis": lambda x, n: tf.reduce_max(x[:n], 1),
    "product": lambda x, n: x[:n] @ x[:3],
}

CASES = [
    *(case(f.__name__, lambda x, n, f=f: f(x[:n], 0), poisoned(4, 2), N) for f in REDUCTIONS),
    *(case(f"int_{f.__name__}", lambda x, n, f=f: f(x[:n]), ints(-9, 9, 4), N) for f in REDUCTIONS),
    case("unsigned_min", lambda x, n: tf.reduce_min(x[:n]), ints(1, 9, 4, dtype=np.uint8), N),
    case("mean", lambda x, n: tf.reduce_mean(x[:n], 0), floats(4, 2), N, needs="rank"),
    case("mean_of_all", lambda x, n: tf.reduce_mean(x[:, :n], keepdims=True), floats(2, 4), SOME),
    case("logic", lambda x, n: (tf.reduce_all(x[:n] > 0), tf.reduce_any(x[:n] > 0)), floats(4), N),
    case("argmax", lambda x, n: (tf.argmax(x[:n]), tf.argmin(x[:n])), floats(4), SOME),
    *(case(name, lambda x, n, f=f: ramp(f(x, n)), floats(4, 3), N) for name, f in SLICES.items()),
    case("last", lambda x, n: (x[:n][-1], x[:n][0, 1]), floats(4, 3), SOME),
    case("columns", lambda x, n: ramp(tf.transpose(x[:, :n])), floats(3, 4), N),
    case(
        "own_window", lambda x, i: x[i : i + 2], floats(6), N, rejects=[[floats(6), rows(0, 5, 1)]]
    ),
    case("filled_up", lambda x, n: tf.pad(x[:n], [[0, 4 - n]]), floats(4), N),
    case("shape", lambda x, n: (tf.shape(x[:n]), tf.size(x[:n], tf.int64)), floats(4, 3), N),
    case("no_nan", lambda x, n: tf.reduce_sum(tf.sqrt(tf.math.log(x[:n] + 1))), poisoned(4), N),
    case(
        "own_divisor",
        lambda x, w, n: tf.reduce_sum(x[:n] / w),
        floats(4),
        Batched(rows(2.0, 0.0, 3.0)),
        N,
    ),
    case(
        "int_division",
        lambda x, n: tf.reduce_sum(9 // x[:n] + x[:n] // n),
        Batched(rows([1, 2, 0, 0], [0] * 4, [1, 2, 3, 4])),
        N,
    ),
    case(
        "check",
        lambda x, n: tf.reduce_sum(tf.debugging.check_numerics(x[:n], "")),
        poisoned(4),
        N,
        rejects=[[poisoned(4).value, rows(3, 0, 4)]],
    ),
    case("dot", lambda x, y, n: tf.reduce_sum(x[:n] * y[:n]), floats(4), floats(5), N),
    case(
        "one_broadcasts",
        lambda x, n, m: ramp(x[:n] - x[1 : 1 + m]),
        floats(5),
        SOME,
        Batched(rows(1, 3, 4)),
    ),
    case("gram", lambda x, n: tf.matmul(x[:n], x[:n], transpose_a=True), poisoned(4, 2), N),
    case(
        "range", lambda n: tf.reduce_sum(tf.square(tf.range(n))), N, covers=("Range",), needs="rank"
    ),
    case("range_down", lambda a, b: ramp(tf.range(a + 5, b, -2)), ints(0, 5), ints(-3, 3)),
    case("fill", lambda v, n: ramp(tf.fill([n, 2], v)), floats(), N),
    case("one_hot", lambda i, n: tf.reduce_sum(tf.one_hot(i[:n], 3), 0), ints(0, 3, 4), N),
    case(
        "boolean_mask",
        lambda x: tf.reduce_sum(tf.boolean_mask(x, x[:, 0] > 0), 0),
        floats(5, 2),
        covers=("Where",),
        skips=("none",),
    ),
    case("where", lambda x: ramp(tf.gather_nd(x, tf.where(x > 0))), floats(3, 4)),
    case("where_in_a_slice", lambda x, n: ramp(tf.where(x[:n] > 0)), floats(4), N),
    case(
        "embeddings",
        lambda table, i, n: tf.reduce_sum(tf.gather(table, i[:n]), 0),
        floats(3, 2),
        Batched(rows([2, 0, 99, -5], [7] * 4, [1, 2, 0, 1])),
        N,
    ),
    case(
        "gather_from_it",
        lambda x, i, n: tf.gather(x[:n], i),
        floats(4),
        Batched(rows(1, 0, 3)),
        SOME,
        rejects=[[floats(4), rows(2, 0, 3), SOME.value]],
    ),
    case("partition", stitched, floats(5), covers=("DynamicPartition",)),
    case("unique", unique, ints(0, 4, 6), covers=("UniqueWithCounts",)),
    case(
        "unique_nan",
        lambda x: tf.size(tf.unique(x).y),
        rows([1, np.nan, np.nan], [2.0, 2, 2], [0, -0.0, 1]),
        covers=("Unique",),
        gradients=False,
    ),
    *(
        case(
            f"segment_{name}",
            lambda x, i, name=name: ramp(getattr(tf.math, f"segment_{name}")(x, i)),
            floats(3, 2),
            Batched(rows([0, 0, 2], [0, 0, 0], [1, 2, 3])),
            gradients=name != "prod",  # TensorFlow has none.
            rejects=[(floats(3, 2), rows([0, 0, 2], [-1, 0, 0], [1, 2, 3]))],
        )
        for name in ("sum", "mean", "max", "min", "prod")
    ),
    case(
        "scatter",
        lambda i, v, n: tf.scatter_nd(i[:n, None], v[:n], [3]),
        ints(0, 3, 4),
        poisoned(4),
        N,
    ),
    *(
        case(
            f.__name__,
            scatter(f),
            floats(5),
            Batched(rows([3, 1, 9, 9], [9] * 4, [4, 0, 2, 1])),
            poisoned(4),
            N,
        )
        for f in (tf.tensor_scatter_nd_update, tf.tensor_scatter_nd_add, tf.tensor_scatter_nd_max)
    ),
    case(
        "unsorted",
        lambda x, i, n: tf.math.unsorted_segment_sum(x[:n], i[:n], 3),
        poisoned(4),
        ints(0, 3, 4),
        N,
    ),
    case(
        "bincount",
        lambda i, n: tf.raw_ops.Bincount(arr=i[:n], size=3, weights=tf.zeros([0])),
        ints(0, 3, 4),
        N,
    ),
    case(
        "scan",
        lambda x, n: tf.foldl(lambda a, b: a * 0.5 + tf.ensure_shape(b, []), x[:n], 0.0),
        floats(4),
        N,
    ),
    body(
        "spectrum",
        lambda x, n: ramp(tf.abs(tf.signal.fft(tf.complex(x[:n], 0.0)))),
        floats(4),
        SOME,
        stays="item by item",
        gradients=False,
    ),
    case("shared_size", lambda x, n: tf.reduce_sum(x[:n]), floats(4), Uniform(2), needs="none"),
]
test_case = as_test(CASES)
