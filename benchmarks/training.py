"""A private training step, and row programs forwards and backwards, beside their peers."""

import itertools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import tensorflow as tf

import hoist
from benchmarks import dialects, fields, timing

Calls = dict[str, Callable[[], Any]]

NETWORKS = [(128, (256, 256, 10)), (256, (784, 512, 512, 10)), (1024, (64, 128, 128, 10))]
DIFFERENTIABLE = [
    fields.asian_option,
    fields.band_powers,
    fields.gravity,
    fields.great_circle,
    fields.line_fit,
    fields.mixture_density,
    fields.policy_loss,
    fields.rotate_points,
]


def logits(m: Any, weights: list[Any], x: Any) -> Any:
    *hidden, last = zip(weights[::2], weights[1::2], strict=True)
    for w, b in hidden:
        x = m.tanh(x @ w + b)
    return x @ last[0] + last[1]


def steps_in_tensorflow(arrays: list[Any], x: Any, labels: Any) -> Calls:
    weights, rows = list(map(tf.Variable, arrays)), (tf.constant(x), tf.constant(labels))

    def gradients(x: Any, labels: Any) -> Any:
        with tf.GradientTape() as tape:
            y = logits(dialects.TENSORFLOW, weights, x)
            loss = tf.reduce_sum(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, y))
        return tape.gradient(loss, weights)

    def clipped(row: Any) -> Any:
        return tf.clip_by_global_norm(gradients(row[0][None], row[1][None]), 1.0)[0]

    def private(api: Any) -> Callable[[], Any]:
        step = api.function(
            lambda *xs: [tf.reduce_sum(g, 0) for g in api.vectorized_map(clipped, xs)]
        )
        return lambda: step(*rows)

    plain = tf.function(gradients)
    return {
        "hoist": private(hoist),
        "`tf.vectorized_map`": private(tf),
        "Without privacy": lambda: plain(*rows),
    }


def step_in_jax(arrays: list[Any], x: Any, labels: Any) -> Callable[[], Any]:
    def loss(weights: Any, x: Any, label: Any) -> Any:
        return -jax.nn.log_softmax(logits(dialects.JAX, weights, x))[label]

    def clipped(weights: Any, x: Any, label: Any) -> Any:
        gradients = jax.grad(loss)(weights, x, label)
        norm = jnp.sqrt(sum(jnp.sum(g * g) for g in gradients))
        return [g * jnp.minimum(1 / norm, 1) for g in gradients]

    step = jax.jit(lambda *xs: [g.sum(0) for g in jax.vmap(clipped, (None, 0, 0))(*xs)])
    arguments = jax.device_put((arrays, x, labels))
    return lambda: jax.block_until_ready(step(*arguments))


def assert_agree(calls: Calls, *peers: str) -> None:
    for peer in peers:
        for got, want in zip(calls["hoist"](), calls[peer](), strict=True):
            np.testing.assert_allclose(got, want, rtol=1e-3, atol=1e-3 * np.abs(want).mean())


def private_steps() -> None:
    peers = ["`tf.vectorized_map`", "`jax.vmap`", "Without privacy"]
    timing.print_header("Examples", "Sizes of the layers", *peers)
    for rows, sizes in NETWORKS:
        arrays = [
            array
            for m, n in itertools.pairwise(sizes)
            for array in (fields.normal(m, n) / m**0.5, fields.normal(n))
        ]
        data = arrays, fields.normal(rows, sizes[0]), fields.integers(sizes[-1], rows)
        calls = steps_in_tensorflow(*data) | {"`jax.vmap`": step_in_jax(*data)}
        assert_agree(calls, *peers[:2])
        times = timing.race(calls, rounds=5)
        timing.print_row(
            rows, ", ".join(map(str, sizes)), *(times[p] / times["hoist"] for p in peers)
        )


def both_ways(make: Callable[[Any], fields.Workload]) -> Calls:
    """The gradient of the sum of the cubes of the results, for the first input."""
    body, arrays, _ = make(dialects.TENSORFLOW)
    tensors, on_device = list(map(tf.constant, arrays)), jax.device_put(arrays)

    def gradient(function: Any, *xs: Any) -> Any:
        with tf.GradientTape() as tape:
            tape.watch(xs[0])
            y = function(*xs)
        return [tape.gradient(y, xs[0], 3 * y * y)]

    def loop(*xs: Any) -> Any:
        return tf.map_fn(lambda row: body(*row), xs, fn_output_signature=tf.float32)

    def vectorized(*xs: Any) -> Any:
        return tf.vectorized_map(lambda row: body(*row), xs, warn=False)

    ours = hoist.function(lambda *xs: gradient(loop, *xs), autograph=False)
    inner = hoist.function(loop, autograph=False)
    theirs = tf.function(lambda *xs: gradient(vectorized, *xs), autograph=False)
    batched = jax.vmap(make(dialects.JAX).body)
    in_jax = jax.jit(jax.grad(lambda *xs: jnp.sum(batched(*xs) ** 3)))
    return {
        "hoist": lambda: ours(*tensors),
        "`jax.vmap`": lambda: [in_jax(*on_device).block_until_ready()],
        "`tf.vectorized_map`": lambda: theirs(*tensors),
        "Hoist, with the tape outside": lambda: gradient(inner, *tensors),
    }


def row_programs() -> None:
    peers = ["`jax.vmap`", "`tf.vectorized_map`", "Hoist, with the tape outside"]
    timing.print_header("Forwards and backwards", *peers)
    table = []
    for make in DIFFERENTIABLE:
        calls = both_ways(make)
        assert_agree(calls, *peers)
        times = timing.race(calls, rounds=5)
        table.append([times[peer] / times["hoist"] for peer in peers])
        timing.print_row(make.__name__, *table[-1])
    timing.print_row("Geometric mean", *map(timing.mean_ratio, zip(*table, strict=True)))


if __name__ == "__main__":
    private_steps()
    row_programs()
