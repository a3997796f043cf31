"""The same array operations in TensorFlow and in JAX, so that one body serves both."""

import types
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import tensorflow as tf

_SHARED = (
    "abs cos exp floor maximum minimum sin sqrt tanh where stack reshape transpose roll sort cumsum"
)


def _tape_gradient(f: Callable[[Any], Any], x: Any) -> Any:
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = f(x)
    return tape.gradient(y, x)


TENSORFLOW = types.SimpleNamespace(
    **{name: getattr(tf, name) for name in _SHARED.split()},
    log=tf.math.log,
    erf=tf.math.erf,
    atan2=tf.atan2,
    sigmoid=tf.sigmoid,
    cast=tf.cast,
    sum=tf.reduce_sum,
    mean=tf.reduce_mean,
    max=tf.reduce_max,
    min=tf.reduce_min,
    logsumexp=tf.reduce_logsumexp,
    softmax=tf.nn.softmax,
    argmax=lambda x: tf.argmax(x, output_type=tf.int32),
    top_k=lambda x, k: tf.math.top_k(x, k)[0],
    concat=tf.concat,
    take=tf.gather,
    window=tf.slice,
    one_hot=tf.one_hot,
    cross=tf.linalg.cross,
    solve=tf.linalg.solve,
    constant=tf.constant,
    cond=tf.cond,
    loop=tf.while_loop,
    scan=tf.scan,
    gradient=_tape_gradient,
)

JAX = types.SimpleNamespace(
    **{name: getattr(jnp, name) for name in f"{_SHARED} log atan2 sum mean max min cross".split()},
    erf=jax.lax.erf,
    sigmoid=jax.nn.sigmoid,
    cast=jnp.astype,
    logsumexp=jax.nn.logsumexp,
    softmax=jax.nn.softmax,
    argmax=jnp.argmax,
    top_k=lambda x, k: jax.lax.top_k(x, k)[0],
    concat=jnp.concatenate,
    take=lambda x, at: jnp.asarray(x)[at],
    window=jax.lax.dynamic_slice,
    one_hot=jax.nn.one_hot,
    solve=jnp.linalg.solve,
    constant=jnp.asarray,
    cond=jax.lax.cond,
    loop=lambda go, step, state: jax.lax.while_loop(lambda s: go(*s), lambda s: step(*s), state),
    scan=lambda step, xs, first: jax.lax.scan(lambda c, x: (step(c, x),) * 2, first, xs)[1],
    gradient=lambda f, x: jax.grad(f)(x),
)
