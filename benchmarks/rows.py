"""Row programs against jax.vmap, XLA and C++, each called as its users call it.

Usage: tools/bazel run //benchmarks:rows -- [tuned|untuned|WORKLOAD]...
"""

import ctypes
import sys
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
import tensorflow as tf

import hoist
from benchmarks import dialects, fields, timing

PEERS = ["`jax.vmap`", "`tf.vectorized_map`", "The same, with XLA", "Hoist's stock ops", "C++ loop"]
PLAIN_LOOPS = ctypes.CDLL("benchmarks/libplain_loops.so")


def plain_loop(name: str, arrays: list[Any], row_shape: Any) -> Callable[[], Any]:
    pointers = (ctypes.c_void_p * len(arrays))(*(x.ctypes.data for x in arrays))

    def run() -> Any:
        out = np.empty((len(arrays[0]), *row_shape), np.float32)
        PLAIN_LOOPS[name](pointers, ctypes.c_void_p(out.ctypes.data), ctypes.c_int64(len(out)))
        return out

    return run


def contenders(make: Callable[[Any], fields.Workload]) -> dict[str, Callable[[], Any]]:
    body, arrays, shared = make(dialects.TENSORFLOW)
    tensors, on_device = list(map(tf.constant, arrays)), list(map(jax.device_put, arrays))

    def loop(*xs: Any) -> Any:
        return tf.map_fn(lambda row: body(*row), xs, fn_output_signature=tf.float32)

    def vectorized(*xs: Any) -> Any:
        return tf.vectorized_map(lambda row: body(*row), xs, warn=False)

    def calling(wrap: Any, function: Any, **options: Any) -> Callable[[], Any]:
        wrapped = wrap(function, autograph=False, **options)
        return lambda: wrapped(*tensors)

    in_jax = jax.jit(jax.vmap(make(dialects.JAX).body))
    runs = {
        "hoist": calling(hoist.function, loop),
        PEERS[0]: lambda: in_jax(*on_device).block_until_ready(),
        PEERS[1]: calling(tf.function, vectorized),
        PEERS[2]: calling(tf.function, vectorized, jit_compile=True),
        PEERS[3]: calling(hoist.function, loop, compile=False),
    }
    graph = tf.function(vectorized, autograph=False).get_concrete_function(*tensors).graph
    # XLA refuses these graphs, or does not finish compiling them.
    if b"DynamicPartition" in graph.as_graph_def().SerializeToString():
        del runs[PEERS[2]]
    expected = tf.function(loop, autograph=False)(*(x[-100:] for x in tensors))
    runs[PEERS[4]] = plain_loop(make.__name__, [*arrays, *shared], expected.shape[1:])
    for name, run in list(runs.items()):
        try:
            np.testing.assert_allclose(run()[-100:], expected, rtol=1e-3, atol=1e-3)
        except (AssertionError, tf.errors.OpError):
            if name == "hoist":
                raise
            del runs[name]
    return runs


def report(title: str, workloads: list[Any]) -> None:
    timing.print_header(title, *PEERS)
    rows = []
    for make in workloads:
        times = timing.race(contenders(make))
        rows.append({peer: times[peer] / times["hoist"] for peer in PEERS if peer in times})
        timing.print_row(make.__name__, *(rows[-1].get(peer, "fails") for peer in PEERS))
    columns = [[row[peer] for row in rows if peer in row] for peer in PEERS]
    timing.print_row("Geometric mean", *(timing.mean_ratio(c) if c else "" for c in columns))


def main() -> None:
    groups = {"tuned": fields.TUNED, "untuned": fields.UNTUNED}
    for name in sys.argv[1:] or groups:
        report(name.capitalize(), groups.get(name) or [getattr(fields, name)])


if __name__ == "__main__":
    main()
