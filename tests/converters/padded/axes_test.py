"""Values of which two axes differ in size by row."""

import numpy as np
import tensorflow as tf

from tests.support.differential import as_test
from tests.support.inputs import Batched, Uniform, between, floats, ints, rows
from tests.support.own_sizes import OTHERS, SOME, M, N, case, digested


def boxed(functions):
    return {name: lambda x, n, m, f=f: f(x[:n, :m]) for name, f in functions.items()}


def with_poison(x):
    x[0, 2:] = x[0, :, 3:] = x[1] = x[2, :, 2:] = np.nan
    return x


OF_A_BOX = {
    "box": lambda x: x,
    "wild": lambda x: tf.math.log(x) / x,
    "sum_across": lambda x: tf.reduce_sum(x, 1),
    "sum_of_all": lambda x: tf.reduce_sum(x, keepdims=True),
    "product": lambda x: tf.reduce_prod(x, [0, 2]),
    "mean_of_channels": lambda x: tf.reduce_mean(x, 2),
    "softmax": lambda x: tf.nn.softmax(x[..., 0]),
    "cumsum": lambda x: tf.cumsum(x, 1, reverse=True),
    "transpose": lambda x: tf.transpose(x, [2, 1, 0]),
    "flatten": lambda x: tf.reshape(x, [-1, 2]),
    "swap_sizes": lambda x: tf.reshape(x, [tf.shape(x)[1], tf.shape(x)[0], 2]),
    "regroup": lambda x: tf.reshape(x, [1, tf.shape(x)[0], tf.shape(x)[1], 2, 1]),
    "slice": lambda x: x[1:, ::-2, 0],
    "plain_slice": lambda x: tf.slice(x, [0, 0, 1], [-1, tf.shape(x)[1] // 2, 1]),
    "reverse": lambda x: tf.reverse(x, [0, 1, 2]),
    "roll": lambda x: tf.roll(x, [1, -3], [0, 1]),
    "concat_down": lambda x: tf.concat([x, x[1:] * 2], 0),
    "concat_across": lambda x: tf.concat([x[:, :1], x, x], 1),
    "stack": lambda x: tf.stack([x, -x], 1),
    "unstack": lambda x: tf.unstack(x, 2, 2),
    "split": lambda x: tf.split(x, 2, 2),
    "split_own": lambda x: tf.split(x, [tf.shape(x)[0] // 2, -1]),
    "pad": lambda x: tf.pad(x, [[1, 0], [0, 2], [1, 1]], constant_values=3.0),
    "tile": lambda x: tf.tile(x, [2, tf.shape(x)[0], 1]),
    "where": lambda x: tf.gather_nd(x, tf.where(x[..., 0] > 1)),
    "select": lambda x: tf.where(x > 1, x, tf.zeros_like(x)),
    "l2": tf.nn.l2_loss,
    "band": lambda x: tf.linalg.band_part(x[..., 0], -1, 0),
    "diagonal": lambda x: tf.linalg.diag_part(x[..., 0]),
    "set_diagonal": lambda x: tf.linalg.set_diag(x[..., 0], tf.linalg.diag_part(x[..., 1])),
    "einsum": lambda x: tf.einsum("abc,dbc->ad", x, x),
    "batch_matmul": lambda x: tf.matmul(x, x, transpose_b=True),
    "sort": lambda x: tf.sort(x[..., 0]),
}

OF_A_FULL_BOX = {
    "max": lambda x: tf.reduce_max(x, [0, 1]),
    "min_down": lambda x: tf.reduce_min(x, 0),
    "mean": lambda x: tf.reduce_mean(x, [0, 1]),
    "mean_of_integers": lambda x: tf.reduce_mean(tf.cast(x * 9 - 12, tf.int32), 1),
    "argmax": lambda x: tf.argmax(x, 1),
    "logsumexp": lambda x: tf.reduce_logsumexp(x, 1),
    "cumulative_logsumexp": lambda x: tf.raw_ops.CumulativeLogsumexp(x=x, axis=1),
    "norm": lambda x: tf.math.reduce_euclidean_norm(x, 0),
    "corner": lambda x: x[-1, 0],
    "line": lambda x: x[:, -1],
    "mirror": lambda x: tf.pad(x, [[1, 1], [0, 1], [0, 0]], "SYMMETRIC"),
    "reflect": lambda x: tf.pad(x, [[tf.shape(x)[0] - 1, 0], [0, 0], [1, 1]], "REFLECT"),
    "reorder": lambda x: tf.gather(x, tf.argsort(x[..., 0]), batch_dims=1),
    "columns": lambda x: tf.gather(x, [0, 0], axis=1),
    "cross_entropy": lambda x: tf.nn.softmax_cross_entropy_with_logits(x[..., 0], x[..., 1]),
    "sparse_cross_entropy": lambda x: tf.nn.sparse_softmax_cross_entropy_with_logits(
        tf.argmin(x[..., 0], 1), x[..., 1]
    ),
    "scatter": lambda x: tf.tensor_scatter_nd_add(x, [[0, 0]], [[1.0, 2.0]]),
    "same_convolution": lambda x: tf.nn.conv2d(x[None], tf.ones([3, 2, 2, 1]), 1, "SAME"),
    "valid_convolution": lambda x: tf.nn.conv2d(
        tf.tile(x, [3, 3, 1])[None], tf.ones([2, 3, 2, 1]), 2, "VALID"
    ),
    "depthwise": lambda x: tf.nn.depthwise_conv2d(x[None], tf.ones([2, 2, 2, 1]), [1] * 4, "SAME"),
    "max_pool": lambda x: tf.nn.max_pool2d(x[None], 2, 1, "SAME"),
    "average_pool": lambda x: tf.nn.avg_pool2d(tf.tile(x, [2, 2, 1])[None], 2, 2, "VALID"),
}

RESIZES = {
    f"{op}_{'_'.join(attrs)}": lambda x, op=op, attrs=attrs: getattr(tf.raw_ops, op)(
        images=x[None], size=[5, 3], **dict.fromkeys(attrs, True)
    )
    for op in ("ResizeBilinear", "ResizeNearestNeighbor")
    for attrs in ((), ("align_corners",), ("half_pixel_centers",))
}

OF_TWO_LISTS = {
    "pairs": lambda x, n, m: tf.sqrt(x[:n, None] ** 2 + x[None, :m] ** 2),
    "attention": lambda x, n, m: tf.nn.softmax(tf.matmul(x[:n], x[:m], transpose_b=True)) @ x[:m],
    "outer": lambda x, n, m: tf.tensordot(x[:n, 0], x[:m, 1], 0),
    "meshgrid": lambda x, n, m: tf.meshgrid(x[:n, 0], x[:m, 0]),
    "fill": lambda x, n, m: tf.fill([n, 2, m], x[0, 0]),
    "broadcast": lambda x, n, m: tf.broadcast_to(x[:m, 0], [n, m]),
    "eye": lambda x, n, m: tf.eye(n) @ x[:n],
    "wide_eye": lambda x, n, m: tf.eye(n, m),
    "one_hot": lambda x, n, m: tf.one_hot(tf.range(n), m),
    "sequence_mask": lambda x, n, m: tf.sequence_mask(tf.range(n), m),
    "own_margins": lambda x, n, m: tf.pad(x, [[n, m], [m, 0]]),
    "grid_of_indices": lambda x, n, m: tf.gather(x[: n * m], tf.zeros([n, m], tf.int32)),
    "pairs_of_indices": lambda x, n, m: tf.gather(
        tf.gather(x, tf.range(n + 1) % 4), tf.zeros([m], tf.int32), axis=1
    ),
    "scatter_into": lambda x, n, m: tf.scatter_nd(tf.range(n)[:, None], x[:n], [n + m, 2]),
    "own_reshape": lambda x, n, m: tf.reshape(x, [n // 2 + 2 - n // 4 * 2 - n // 2 % 2, -1]),
}

CHANGES_LAYOUT = {"flatten", "swap_sizes", "slice", "roll", "concat_across", "pad", "tile", "where"}
IMAGE = between(0.5, 2, 4, 4, 2)
CASES = [
    *digested(boxed(OF_A_BOX), with_poison(IMAGE.copy()), N, Batched(rows(3, 3, 2))),
    *digested(
        {f"empty_{k}": f for k, f in boxed(OF_A_BOX).items() if k in CHANGES_LAYOUT},
        IMAGE,
        Batched(rows(2, 0, 0)),
        M,
        gradients=False,
    ),
    *digested(boxed(OF_A_FULL_BOX | RESIZES), IMAGE, SOME, OTHERS),
    *digested(OF_TWO_LISTS, floats(4, 2), N, M),
    *digested(
        {"to_own_size": lambda x, n, m: tf.image.resize(x, [n, m])},
        ints(0, 256, 3, 4, 2, dtype=np.uint8),
        SOME,
        OTHERS,
    ),
    *digested(
        {"of_a_large_table": lambda x, n, m: x[n : 2 * n, 1:m]},
        Uniform(floats(30, 30)[0]),
        SOME,
        OTHERS,
    ),
    case(
        "too_small",
        lambda x, n: tf.ensure_shape(x[:n], [2]),
        floats(4),
        Batched(rows(2, 2, 2)),
        rejects=[[floats(4), rows(1, 1, 1)], [floats(4), rows(2, 3, 2)]],
    ),
]
test_case = as_test(CASES)
