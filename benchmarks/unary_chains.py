"""Chains of unary ops in TensorFlow: separate, fused, compiled by XLA, and with the plug-in."""

import argparse
import functools
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from benchmarks import timing

CYCLE = ["Tanh", "Relu", "Sigmoid", "Sqrt", "Log", "Exp"]
CHAINS = 25
LENGTHS = (2, 5, 10)
SIZES = (1000, 100_000, 1_000_000)


def separate(x: Any, ops: list[str]) -> Any:
    for op in ops:
        x = getattr(tf.raw_ops, op)(**{"features" if op == "Relu" else "x": x})
    return x


def fused(x: Any, ops: list[str]) -> Any:
    attrs = {
        "T": tf.compat.v1.AttrValue(type=x.dtype.as_datatype_enum),
        "op_names": tf.compat.v1.AttrValue(list={"s": [op.encode() for op in ops]}),
    }
    return x.graph.create_op(
        "_UnaryOpsComposition", [x], [x.dtype], name="chain", attrs=attrs
    ).outputs[0]


def compiled(x: Any, ops: list[str]) -> Any:
    return tf.function(lambda v: separate(v, ops), autograph=False, jit_compile=True)(x)


def prepare(apply: Callable[..., Any], length: int, size: int, threads: int) -> Callable[[], Any]:
    """Runs the chains. Each has its own input and Grappler is off, so none is folded or merged."""
    ops = list(itertools.islice(itertools.cycle(CYCLE), length))
    values = np.random.default_rng(0).standard_normal(size).astype(np.float32)
    with tf.Graph().as_default():
        source = tf.compat.v1.placeholder(tf.float32, [size])
        inputs = [tf.Variable(source + i / CHAINS) for i in range(CHAINS)]
        outputs = [apply(x.read_value(), ops) for x in inputs]
        config = tf.compat.v1.ConfigProto(
            intra_op_parallelism_threads=threads, inter_op_parallelism_threads=threads
        )
        config.graph_options.rewrite_options.disable_meta_optimizer = True
        session = tf.compat.v1.Session(config=config)
        session.run([x.initializer for x in inputs], {source: values})
        # The first number of each result, so that fetching costs little.
        run: Callable[[], Any] = session.make_callable(tf.stack([y[0] for y in outputs]))
    expected = [
        float(separate(tf.constant(values[0] + np.float32(i / CHAINS)), ops)) for i in range(CHAINS)
    ]
    np.testing.assert_allclose(run(), expected, rtol=1e-5, atol=1e-6)
    return run


def copies(size: int) -> Callable[[], Any]:
    sources, target = np.ones((CHAINS, size), np.float32), np.empty(size, np.float32)
    return lambda: list(map(functools.partial(np.copyto, target), sources))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=0, help="0 leaves it to TensorFlow")
    threads = parser.parse_args().threads
    tf.config.threading.set_intra_op_parallelism_threads(threads)
    tf.config.threading.set_inter_op_parallelism_threads(threads)

    # A session keeps the kernels of its first run, so these stay TensorFlow's own.
    stock = {"Separate ops": separate, "TensorFlow's fused kernel": fused, "XLA": compiled}
    cases = {
        case: {name: prepare(apply, *case, threads) for name, apply in stock.items()}
        for case in itertools.product(LENGTHS, SIZES)
    }
    tf.load_library("kernels/libhoist_tf_kernels.so")

    timing.print_header("Ops", "Floats", *stock, "memcpy")
    large = []
    for (length, size), runs in cases.items():
        seconds = timing.race(
            runs | {"memcpy": copies(size), "ours": prepare(fused, length, size, threads)},
            rounds=15,
        )
        timing.print_row(
            length, f"{size:,}", *(seconds[name] / seconds["ours"] for name in [*stock, "memcpy"])
        )
        if size > SIZES[0]:
            large.append(seconds["TensorFlow's fused kernel"] / seconds["ours"])
    print(f"\nOver the fused kernel, at the two larger sizes: {timing.mean_ratio(large):.2f}")


if __name__ == "__main__":
    main()
