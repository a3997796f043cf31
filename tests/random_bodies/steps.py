"""The ordinary steps of a random body. Each makes a Float from what a Scope holds."""

import numpy as np
import tensorflow as tf

from tests.random_bodies.scope import Float

SHAPES = [(), (1,), (3,), (3,), (4,), (3, 3), (1, 3), (4, 3), (2, 1, 3)]


def unary(s):
    x = s.float()
    function = s.rng.choice(
        [tf.tanh, tf.sin, tf.sigmoid, tf.negative, tf.nn.softplus, lambda v: tf.sqrt(v * v + 1)]
    )
    return Float(function(x.tensor), x.shape)


def binary(s):
    x, y = s.float(), s.rng.choice(s.floats)
    try:
        shape = np.broadcast_shapes(x.shape, y.shape)
    except ValueError:
        y, shape = s.float(x.shape), x.shape
    function = s.rng.choice([tf.add, tf.subtract, tf.multiply, lambda a, b: a / (b * b + 1)])
    return Float(tf.tanh(function(x.tensor, y.tensor)), shape)


def select(s):
    x = s.float()
    return Float(tf.where(s.int() < s.int(), x.tensor, s.float(x.shape).tensor), x.shape)


def reduction(s):
    x = s.float()
    axis = s.rng.randrange(-len(x.shape), len(x.shape)) if x.shape else None
    keep = s.rng.random() < 0.3
    function = s.rng.choice([tf.reduce_sum, tf.reduce_mean, tf.reduce_logsumexp])
    if 0 in x.shape:
        function = tf.reduce_sum
    return Float(function(x.tensor, axis, keep), np.zeros(x.shape).sum(axis, keepdims=keep).shape)


def layout(s):
    x = s.float((4, 3)).tensor
    return s.rng.choice(
        [
            lambda: Float(tf.transpose(x), (3, 4)),
            lambda: Float(x[1:, ::-1], (3, 3)),
            lambda: Float(tf.concat([x, s.float((1, 3)).tensor], 0)[1:], (4, 3)),
            lambda: Float(tf.stack(tf.unstack(x, 4)[:2])[:, None], (2, 1, 3)),
            lambda: Float(tf.pad(x[:2], [[1, 0], [0, 0]]), (3, 3)),
            lambda: Float(tf.cumsum(x, s.rng.choice([0, -1])), (4, 3)),
            lambda: Float(tf.nn.softmax(x), (4, 3)),
        ]
    )()


def indexing(s):
    x, i = s.float((4, 3)).tensor, s.int()
    return s.rng.choice(
        [
            lambda: Float(x[i], (3,)),
            lambda: Float(tf.gather(x, i % 3, axis=1), (4,)),
            lambda: Float(tf.roll(x, i, 0), (4, 3)),
            lambda: Float(tf.slice(x, [i // 2, 0], [3, 3]), (3, 3)),
            lambda: Float(tf.tensor_scatter_nd_update(x, [[i]], s.float((1, 3)).tensor), (4, 3)),
            lambda: Float(tf.math.unsorted_segment_sum(x, [i, 0, 1, i], 4), (4, 3)),
            lambda: Float(tf.one_hot(i, 4) * x[:, 0], (4,)),
        ]
    )()


def product(s):
    x, y = s.float((4, 3)).tensor, s.float((3, 3)).tensor
    return s.rng.choice(
        [
            lambda: Float(tf.tanh(tf.matmul(x, y, transpose_b=s.rng.random() < 0.5)), (4, 3)),
            lambda: Float(tf.tanh(tf.einsum("ab,cb->c", x, y)), (3,)),
            lambda: Float(tf.linalg.solve(tf.tanh(y) + 5 * tf.eye(3), tf.transpose(x[:3])), (3, 3)),
        ]
    )()


def network(s):
    image = s.float((4, 3)).tensor[None, :, :, None]
    result = s.rng.choice(
        [
            lambda: tf.nn.conv2d(image, s.float((3, 3)).tensor[:, :, None, None], 1, "SAME"),
            lambda: tf.nn.avg_pool2d(image, 2, 1, "SAME"),
            lambda: tf.image.resize(tf.image.resize(image, [2, 5]), [4, 3]),
        ]
    )()
    return Float(tf.tanh(result[0, :, :, 0]), (4, 3))


def noise(s):
    seed = tf.cast(tf.strings.to_number(tf.strings.as_string(s.int())), tf.int32)
    drawn = s.noise(tf.random.stateless_uniform, [3], [seed, s.int()])
    return Float(drawn * s.float((3,)).tensor, (3,))


def own_size(s):
    x, n = s.float((4, 3)).tensor, s.int()
    part = s.rng.choice(
        [
            lambda: x[:n],
            lambda: x[n:] * s.float(()).tensor,
            lambda: tf.gather(x, tf.range(n)),
            lambda: tf.boolean_mask(x, (tf.range(4) + n) % 3 > 0),
        ]
    )()
    return Float(tf.reduce_sum(tf.sqrt(part * part + 1), 0) / 4, (3,))


def list_access(s):
    items = tf.TensorArray(tf.float32, 4, element_shape=[3], clear_after_read=False)
    items = items.unstack(s.float((4, 3)).tensor).write(s.int(), s.float((3,)).tensor)
    return (
        Float(items.read(s.int()), (3,)) if s.rng.random() < 0.5 else Float(items.stack(), (4, 3))
    )


def unconvertible(s):
    x = s.float()
    text = tf.strings.split(tf.strings.join([tf.strings.as_string(s.int()), "a b"], " "))
    count = tf.math.real(tf.signal.fft(tf.ones(tf.shape(text), tf.complex64)))[0]
    return Float(x.tensor * count / 3, x.shape)


def branch(s):
    shape = s.shape()
    return Float(tf.cond(s.int() < s.int(), lambda: s.inner(shape), lambda: s.inner(shape)), shape)


def guarded(s):
    """Each row that does not take the branch would fail in it, or make a NaN."""
    x, i = s.float((4,)).tensor, s.int()
    risky = s.rng.choice(
        [lambda: x[3 // i], lambda: x[i - 5], lambda: x[0] * tf.math.log(tf.cast(i, tf.float32))]
    )
    return Float(tf.cond(i > 0, risky, lambda: x[1]), ())


def switch(s):
    shape = s.shape()
    return Float(tf.switch_case(s.int() - 1, [lambda: s.inner(shape)] * s.rng.randint(2, 3)), shape)


def loop(s):
    start = s.float()
    limit = s.int()

    def step(i, x):
        return i + 1, s.inner(start.shape, [Float(x, start.shape)], [i])

    first = s.int() if s.rng.random() < 0.3 else 0
    carries = (first, tf.ensure_shape(start.tensor, start.shape))
    count, last = tf.while_loop(lambda i, _: i < limit, step, carries)
    s.ints.append(count)
    return Float(last, start.shape)


def filling_loop(s):
    items = tf.TensorArray(tf.float32, 4, element_shape=[3])
    if s.rng.random() < 0.5:
        items = items.unstack(s.float((4, 3)).tensor)
    limit, offset = s.int(), s.rng.choice([0, s.int()])

    def step(i, items):
        return i + 1, items.write((i + offset) % 4, s.inner((3,), ints=[i]))

    return Float(tf.while_loop(lambda i, _: i < limit, step, (0, items))[1].stack(), (4, 3))


def scan(s):
    def step(state, x):
        return s.inner((3,), [Float(state, (3,)), Float(x, (3,))])

    series, start = s.float((4, 3)), s.float((3,))
    return Float(
        tf.scan(step, tf.ensure_shape(series.tensor, [4, 3]), tf.ensure_shape(start.tensor, [3])),
        (4, 3),
    )


def inner_map(s):
    series = tf.ensure_shape(s.float((4, 3)).tensor, [4, 3])
    return Float(tf.map_fn(lambda x: s.inner((3,), [Float(x, (3,))]), series), (4, 3))


def call(s):
    x = s.float()
    attrs = {"_noinline": s.rng.random() < 0.5}
    function = tf.function(
        lambda v: s.inner(x.shape, [Float(v, x.shape)]),
        autograph=False,
        experimental_attributes=attrs,
    )
    return Float(function(x.tensor), x.shape)


def gradient(s):
    if s.depth > 0:
        return unary(s)
    x = s.float()
    with tf.GradientTape() as tape:
        watched = tf.ensure_shape(x.tensor, x.shape)
        tape.watch(watched)
        scope = s.nested([Float(watched, x.shape)])
        y = s.rng.choice([branch, loop, scan, filling_loop, product, network])(scope).tensor
    found = tape.gradient(y, watched, unconnected_gradients="zero")
    return Float(tf.stop_gradient(tf.tanh(tf.convert_to_tensor(found))), x.shape)


PLAIN = [
    *[unary, binary, reduction, layout, indexing] * 3,
    *[select, product, own_size, list_access] * 2,
    *[network, noise, unconvertible],
]
CONTROL_FLOW = [
    branch,
    branch,
    guarded,
    switch,
    loop,
    loop,
    filling_loop,
    scan,
    inner_map,
    call,
    gradient,
]
