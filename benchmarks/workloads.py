"""Per-row functions, each with its inputs and with the same work batched by hand."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import tensorflow as tf

Function = Callable[..., Any]
_rng = np.random.default_rng(0)


@dataclasses.dataclass
class Workload:
    body: Function
    inputs: list[Any]
    by_hand: Function
    # The body for jax.vmap, where JAX can express it.
    in_jax: Function | None = None


def floats(*shape: int) -> Any:
    return _rng.standard_normal(shape).astype(np.float32)


def unit(*shape: int) -> Any:
    return _rng.uniform(0.05, 0.95, shape).astype(np.float32)


def ints(low: int, high: int, *shape: int) -> Any:
    return _rng.integers(low, high, shape).astype(np.int32)


def tabular_features() -> Workload:
    def features(row: Any) -> Any:
        age, income, city, visits = tf.unstack(tf.cast(row, tf.float32), axis=-1)
        dense = tf.stack([(age - 40) / 12, tf.math.log1p(income), tf.sqrt(visits)], -1)
        return tf.concat([dense, tf.one_hot(tf.cast(city, tf.int32) % 16, 16)], -1)

    def in_jax(row: Any) -> Any:
        dense = jnp.stack([(row[0] - 40) / 12, jnp.log1p(row[1]), jnp.sqrt(row[3])])
        return jnp.concatenate([dense, jax.nn.one_hot(row[2] % 16, 16)])

    return Workload(features, [ints(0, 1000, 4096, 4)], features, in_jax)


def csv_lines() -> Workload:
    def parse(line: Any) -> Any:
        a, b, word = tf.io.decode_csv(line, [0.0, 0.0, ""])
        return tf.stack([a, b], -1), tf.strings.to_hash_bucket_fast(tf.strings.lower(word), 1000)

    lines = np.array([f"{i * 0.5},{i % 7},Word{i % 91}".encode() for i in range(4096)], object)
    return Workload(parse, [lines], parse)


def image_standardize() -> Workload:
    def standardize(image: Any) -> Any:
        return tf.image.per_image_standardization(tf.reverse(tf.cast(image, tf.float32), [-2]))

    def in_jax(image: Any) -> Any:
        x = image[:, ::-1].astype(jnp.float32)
        return (x - x.mean()) / jnp.maximum(x.std(), x.size**-0.5)

    return Workload(
        standardize, [ints(0, 256, 256, 32, 32, 3).astype(np.uint8)], standardize, in_jax
    )


def unary_chain() -> Workload:
    def chain(ops: list[Function]) -> Function:
        return lambda x: functools.reduce(lambda y, op: op(y), ops * 2, x)

    ours = chain([tf.tanh, tf.nn.relu, tf.sigmoid, tf.sqrt, tf.math.log, tf.exp])
    return Workload(
        ours,
        [floats(4096, 128)],
        ours,
        chain([jnp.tanh, jax.nn.relu, jax.nn.sigmoid, jnp.sqrt, jnp.log, jnp.exp]),
    )


def mlp_forward() -> Workload:
    w1, w2 = floats(64, 128) / 8, floats(128, 10) / 8

    def net(x: Any) -> Any:
        return tf.nn.softmax(tf.nn.relu(x @ w1) @ w2)

    return Workload(
        lambda x: net(x[None])[0],
        [floats(2048, 64)],
        net,
        lambda x: jax.nn.softmax(jax.nn.relu(x @ w1) @ w2),
    )


def per_example_gradient_norms() -> Workload:
    a, b = floats(128, 128) / 11, floats(128, 10) / 11

    def body(x: Any, label: Any) -> Any:
        weights = [tf.constant(a), tf.constant(b)]
        with tf.GradientTape() as tape:
            tape.watch(weights)
            logits = tf.tanh(x[None] @ weights[0]) @ weights[1]
            loss = tf.nn.sparse_softmax_cross_entropy_with_logits(label[None], logits)
        return tf.sqrt(
            tf.add_n([tf.reduce_sum(tf.square(g)) for g in tape.gradient(loss, weights)])
        )

    def by_hand(x: Any, label: Any) -> Any:
        h = tf.tanh(x @ a)
        d2 = tf.nn.softmax(h @ b) - tf.one_hot(label, 10)
        xx, hh, dd1, dd2 = (tf.reduce_sum(v * v, 1) for v in (x, h, (d2 @ b.T) * (1 - h * h), d2))
        return tf.sqrt(xx * dd1 + hh * dd2)

    def in_jax(x: Any, label: Any) -> Any:
        gradients = jax.grad(lambda w: -jax.nn.log_softmax(jnp.tanh(x @ w[0]) @ w[1])[label])(
            (a, b)
        )
        return jnp.sqrt(sum(jnp.sum(g * g) for g in gradients))

    return Workload(body, [floats(256, 128), ints(0, 10, 256)], by_hand, in_jax)


def attention() -> Workload:
    q, k, v = floats(3, 64, 64) / 8

    def attend(x: Any) -> Any:
        return tf.nn.softmax(tf.matmul(x @ q, x @ k, transpose_b=True) / 8) @ (x @ v)

    return Workload(
        attend,
        [floats(128, 32, 64)],
        attend,
        lambda x: jax.nn.softmax(x @ q @ (x @ k).T / 8) @ (x @ v),
    )


def collatz_steps() -> Workload:
    def step(n: Any, where: Function = tf.where) -> Any:
        return where(n % 2 == 0, n // 2, 3 * n + 1)

    def by_hand(start: Any) -> Any:
        return tf.while_loop(
            lambda n, _: tf.reduce_any(n > 1),
            lambda n, k: (tf.where(n > 1, step(n), n), k + tf.cast(n > 1, tf.int32)),
            (start, tf.zeros_like(start)),
        )[1]

    return Workload(
        lambda start: tf.while_loop(lambda n, _: n > 1, lambda n, k: (step(n), k + 1), (start, 0))[
            1
        ],
        [ints(1, 1000, 256)],
        by_hand,
        lambda start: jax.lax.while_loop(
            lambda s: s[0] > 1, lambda s: (step(s[0], jnp.where), s[1] + 1), (start, 0)
        )[1],
    )


def decode_until_done() -> Workload:
    w = floats(16, 16) / 4

    def body(state: Any, length: Any) -> Any:
        def step(t: Any, h: Any, trail: Any) -> Any:
            h = tf.tanh(h[None] @ w)[0]
            return t + 1, h, trail.write(t, h)

        trail = tf.TensorArray(tf.float32, 24, element_shape=[16]).unstack(tf.zeros([24, 16]))
        return tf.while_loop(lambda t, *_: t < length, step, (0, state, trail))[2].stack()

    def by_hand(state: Any, length: Any) -> Any:
        def step(t: Any, h: Any, trail: Any) -> Any:
            h = tf.tanh(h @ w)
            return t + 1, h, trail.write(t, tf.where((t < length)[:, None], h, 0.0))

        trail = tf.while_loop(
            lambda t, *_: t < 24, step, (0, state, tf.TensorArray(tf.float32, 24))
        )[2]
        return tf.transpose(trail.stack(), [1, 0, 2])

    def in_jax(state: Any, length: Any) -> Any:
        trail = jax.lax.scan(lambda h, _: (jnp.tanh(h @ w),) * 2, state, length=24)[1]
        return jnp.where(jnp.arange(24)[:, None] < length, trail, 0)

    return Workload(body, [floats(256, 16), ints(1, 25, 256)], by_hand, in_jax)


def cheap_branches() -> Workload:
    return Workload(
        lambda x: tf.cond(tf.reduce_sum(x) > 0, lambda: x * 2.0 + 1.0, lambda: tf.abs(x)),
        [floats(4096, 16)],
        lambda x: tf.where(tf.reduce_sum(x, 1, keepdims=True) > 0, x * 2.0 + 1.0, tf.abs(x)),
        lambda x: jax.lax.cond(x.sum() > 0, lambda: x * 2 + 1, lambda: jnp.abs(x)),
    )


def own_crop() -> Workload:
    def by_hand(image: Any, corner: Any) -> Any:
        rows = tf.gather(image, corner[:, :1] + tf.range(24), axis=1, batch_dims=1)
        return tf.gather(rows, corner[:, 1:] + tf.range(24), axis=2, batch_dims=1)

    return Workload(
        lambda image, corner: tf.slice(image, [corner[0], corner[1], 0], [24, 24, 3]),
        [floats(512, 32, 32, 3), ints(0, 9, 512, 2)],
        by_hand,
        lambda image, corner: jax.lax.dynamic_slice(image, [corner[0], corner[1], 0], [24, 24, 3]),
    )


def own_contrast() -> Workload:
    def by_hand(image: Any, factor: Any) -> Any:
        mean = tf.reduce_mean(image, [1, 2], keepdims=True)
        return (image - mean) * factor[:, None, None, None] + mean

    return Workload(
        tf.image.adjust_contrast,
        [unit(1024, 16, 16, 3), unit(1024)],
        by_hand,
        lambda image, factor: (image - image.mean((0, 1))) * factor + image.mean((0, 1)),
    )


def own_filter() -> Workload:
    return Workload(
        lambda x, taps: tf.nn.conv1d(x[None, :, None], taps[:, None, None], 1, "VALID")[0, :, 0],
        [floats(1024, 128), floats(1024, 5)],
        lambda x, taps: tf.add_n([x[:, k : k + 124] * taps[:, k : k + 1] for k in range(5)]),
        jnp.correlate,
    )


def histograms() -> Workload:
    def by_hand(x: Any) -> Any:
        rows = tf.shape(x)[0]
        cells = x // 16 + 16 * tf.range(rows)[:, None]
        return tf.reshape(
            tf.math.unsorted_segment_sum(tf.ones_like(x), cells, 16 * rows), [rows, 16]
        )

    return Workload(
        lambda x: tf.histogram_fixed_width(x, [0, 256], 16),
        [ints(0, 256, 2048, 64)],
        by_hand,
        lambda x: jnp.bincount(x // 16, length=16),
    )


def masked_mean() -> Workload:
    def by_hand(x: Any, length: Any) -> Any:
        mask = tf.sequence_mask(length, 32)[:, :, None]
        return tf.reduce_sum(tf.where(mask, x, 0.0), 1) / tf.cast(length, tf.float32)[:, None]

    return Workload(
        lambda x, length: tf.reduce_mean(x[:length], 0),
        [floats(2048, 32, 8), ints(1, 33, 2048)],
        by_hand,
    )


def nearest_centre(rows: int) -> Workload:
    centres = floats(16, 8)

    def distance(x: Any) -> Any:
        return tf.reduce_min(tf.norm(x[..., None, :] - centres, axis=-1), -1)

    return Workload(
        distance, [floats(rows, 8)], distance, lambda x: jnp.linalg.norm(x - centres, axis=-1).min()
    )


def small_solves(rows: int) -> Workload:
    def solve(a: Any, b: Any) -> Any:
        return tf.linalg.solve(a + 8 * tf.eye(4), b)

    return Workload(
        solve,
        [floats(rows, 4, 4), floats(rows, 4, 1)],
        solve,
        lambda a, b: jnp.linalg.solve(a + 8 * jnp.eye(4), b),
    )


_USUAL: list[Callable[[], Workload]] = [
    tabular_features,
    csv_lines,
    image_standardize,
    unary_chain,
    mlp_forward,
    per_example_gradient_norms,
    attention,
    collatz_steps,
    decode_until_done,
    cheap_branches,
    own_crop,
    own_contrast,
    own_filter,
    histograms,
    masked_mean,
]
_SIZED: list[Callable[[int], Workload]] = [nearest_centre, small_solves]
WORKLOADS: dict[str, Callable[[], Workload]] = {make.__name__: make for make in _USUAL} | {
    f"{make.__name__}_{rows}": functools.partial(make, rows)
    for make in _SIZED
    for rows in (8, 1000, 100_000)
}
