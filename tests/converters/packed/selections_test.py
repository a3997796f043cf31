"""Distinct items, segments and scatters, of which each row has its own number."""

import numpy as np
import tensorflow as tf

from tests.support.differential import as_test
from tests.support.inputs import Batched, Uniform, floats, ints, rows
from tests.support.own_sizes import SOME, M, N, case, covering, digest, digested

raw = tf.raw_ops
IDS = rows([2, 0, 2, 1], [1, 1, 1, 1], [0, 3, 0, 2])
SORTED = rows([0, 2, 2, 3], [1, 1, 1, 1], [0, 0, 1, 3])
KINDS = {
    "int32": rows([-1, 2**31 - 1, -1, -(2**31)], [0] * 4, [-(2**31), -1, 5, -1]),
    "int64": IDS.astype(np.int64) << 40,
    "float": rows([0.0, -0.0, 1, 1], [2.0] * 4, [-0.0, 3, 0.0, 3]),
    "string": rows(["a", "a", "", "b"], ["b"] * 4, ["b", "", "a", ""]),
}


def stitched(x, ids, n):
    places = tf.dynamic_partition(tf.range(n), ids[:n] % 2, 2)
    odd, even = tf.dynamic_partition(x[:n], ids[:n] % 2, 2)
    return odd, tf.dynamic_stitch(places, [odd * 2, even])


BY_IDS = {
    **{
        f"own_{name}": lambda x, ids, n, name=name: tf.clip_by_value(
            getattr(tf.math, f"unsorted_segment_{name}")(x[:n], ids[:n] - 1, n), -9, 9
        )
        for name in ("sum", "mean", "max", "min", "prod", "sqrt_n")
    },
    "own_count": lambda x, ids, n: tf.math.unsorted_segment_sum(x, ids, n + 4),
    "bincount": lambda x, ids, n: tf.math.bincount(ids[:n]),
    "weighted": lambda x, ids, n: tf.math.bincount(ids[:n], x[:n, 0], maxlength=n - n // 4),
    "stitched": stitched,
    "group_sizes": lambda x, ids, n: tf.gather(*tf.unique_with_counts(ids[:n])[:0:-1]),
    "scatter_into_own": lambda x, ids, n: tf.tensor_scatter_nd_max(
        tf.zeros([n + 1, 2]), ids[:n, None], x[:n]
    ),
    "integer_cumsum": lambda x, ids, n: tf.cumsum(tf.unique(ids[:n]).y, reverse=True),
    "where_of_distinct": lambda x, ids, n: tf.where(tf.one_hot(tf.unique(ids[:n]).y, 3)),
}

BY_SORTED_IDS = {
    **{
        f"sorted_{name}": lambda x, ids, n, name=name: getattr(tf.math, f"segment_{name}")(
            x[:n], ids[:n]
        )
        for name in ("sum", "mean", "max")
    },
    **{
        f"sparse_{name}": lambda x, ids, n, name=name: getattr(tf.sparse, f"segment_{name}")(
            x[:n], tf.range(n)[::-1], ids[:n]
        )
        for name in ("sum", "mean", "sqrt_n")
    },
    "sparse_counted": lambda x, ids, n: tf.sparse.segment_sum(
        x, ids[: n + 1], ids[: n + 1], num_segments=n + 2
    ),
}


def packed(x, n):
    """The same items as x[:n], from an op that packs."""
    return tf.dynamic_partition(x, tf.cast(tf.range(4) < n, tf.int32), 2)[1]


OF_PACKED = {
    "tail": lambda x: x[1:, ::-1],
    "backwards": lambda x: x[::-2, None, 1],
    "slice": lambda x: tf.slice(x, [0, 1], [tf.shape(x)[0] // 2, 1]),
    "reverse": lambda x: tf.reverse(x, [0, 1]),
    "flatten": lambda x: tf.reshape(x, [-1]),
    "stack": lambda x: tf.stack([x, x * 2], -1),
    "split": lambda x: tf.split(x, 2, 1),
    "pad_items": lambda x: tf.pad(x, [[0, 0], [1, 2]]),
    "pad_to_four": lambda x: tf.pad(x, [[0, 4 - tf.shape(x)[0]], [0, 0]]),
    "einsum": lambda x: tf.einsum("ni,ij->nj", x, tf.ones([2, 3])),
    "gather": lambda x: tf.gather(x, tf.range(tf.shape(x)[0]) // 2),
    "gather_nd": lambda x: tf.gather_nd(x, tf.where(x > 0)),
    "clip": lambda x: raw.ClipByValue(
        t=x, clip_value_min=-0.5, clip_value_max=tf.reduce_sum(x * x)
    ),
    "top_of_each": lambda x: tf.math.top_k(x, 1),
    "spectra": lambda x: tf.abs(tf.signal.rfft(x)),
    "crops": lambda x: tf.image.crop_and_resize(
        tf.reshape(tf.range(16.0), [1, 4, 4, 1]),
        tf.sigmoid(tf.concat([x, -x], 1)),
        tf.zeros([tf.shape(x)[0]], tf.int32),
        [2, 2],
    ),
    "losses": lambda x: tf.nn.sparse_softmax_cross_entropy_with_logits(tf.argmin(x, 1), x),
    "images": lambda x: tf.image.resize(x[:, :, None, None], [3, 2], "bicubic"),
    "mixed": lambda x: x * tf.cumsum(x),
}

CASES = [
    *(
        c
        for kind, values in KINDS.items()
        for c in digested(
            {
                f"unique_{kind}": lambda x, n, m: tf.unique_with_counts(x[:n])[1:],
                f"distinct_{kind}": lambda x, n, m: tf.as_string(tf.unique(x[:n]).y),
                f"difference_{kind}": lambda x, n, m: raw.ListDiff(x=x[:n], y=x[4 - m :]).idx,
            },
            values,
            N,
            Batched(rows(0, 3, 1)),
            gradients=False,
        )
    ),
    case("long", lambda x: digest(tf.unique(x)), ints(0, 50, 200), needs="rank", skips=("none",)),
    *digested(BY_IDS, floats(4, 2), IDS, N),
    *digested(BY_SORTED_IDS, floats(4, 2), SORTED, N),
    *digested(
        {"shared_data": BY_SORTED_IDS["sparse_counted"]}, Uniform(floats(4, 2)[0]), SORTED, N
    ),
    *digested(
        {k: lambda x, n, f=f: f(packed(x, n)) for k, f in OF_PACKED.items()}, floats(4, 2), N
    ),
    case(
        "item",
        lambda x, n, i: (packed(x, n)[i], tf.gather(packed(x, n), [i, 0])),
        floats(4, 2),
        SOME,
        Batched(rows(1, 0, 3)),
        rejects=[[floats(4, 2), SOME.value, rows(2, 0, 3)]],
    ),
    case(
        "id_of_the_next_row",
        lambda x, ids, n: digest(tf.math.unsorted_segment_sum(x, ids, n + 4)),
        floats(4),
        Batched(IDS),
        M,
        rejects=[[floats(4), IDS + 2, M.value]],
    ),
]
covering(CASES, difference_int32="ListDiff")
test_case = as_test(CASES)
