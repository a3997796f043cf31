"""Compares random bodies with their rewrites in TensorFlow: values, shapes and gradients."""

import argparse
import collections
import gc
import random
import sys

import numpy as np
import tensorflow as tf

from tests.random_bodies import generator
from tests.support import running, tool


def add_gradients(graph, outputs, inputs):
    with graph.as_default():
        ys, xs = ([graph.get_tensor_by_name(t.name) for t in ts] for ts in (outputs, inputs))
        loss = tf.add_n([tf.reduce_sum(tf.sin(y)) for y in ys])
        return [
            tf.convert_to_tensor(g) for g in tf.gradients(loss, xs, unconnected_gradients="zero")
        ]


def with_own_function_names(graph_def):
    """TensorFlow registers the gradients of loops by name for the whole process, so two graphs
    that share a function cannot both be differentiated."""
    for function in graph_def.library.function:
        function.signature.name += "_again"
    for attr in (attr for node in tool.nodes_in(graph_def) for attr in node.attr.values()):
        for callee in [attr.func] if attr.HasField("func") else attr.list.func:
            callee.name += "_again"
    return graph_def


# The bodies have no Python control flow, and converting them takes time.
@tf.autograph.experimental.do_not_convert
def compare(seed):
    """Raises if the rewrite differs, and otherwise says what kind of case this was."""
    rng = random.Random(-seed)
    numbers = np.random.default_rng(seed)
    form = rng.choice(list(running.FORMS))
    shapes = rng.choice(["batch"] * 4 + ["static", "rank"])
    own_shapes, shared_shape = generator.input_shapes(seed)

    def draw(rows):
        floats = [numbers.uniform(-1, 1, (rows, *s)).astype(np.float32) for s in own_shapes]
        ints = list(numbers.integers(0, generator.BOUND, (2, rows), np.int32))
        return [*floats, *ints, numbers.uniform(-1, 1, shared_shape).astype(np.float32)]

    sizes = [rng.randint(2, 7)] + ([] if shapes == "static" else [1, 0])
    with tf.Graph().as_default() as original:
        inputs = [running.placeholder(x, shapes, i < 4) for i, x in enumerate(draw(sizes[0]))]
        results = running.FORMS[form](generator.make_body(seed, inputs[4]), inputs[:4])
        outputs = [tf.identity(y) for y in results]
    rewritten, summary = tool.optimize(original.as_graph_def())
    assert tool.optimize(rewritten)[0] == rewritten, "a second run changes the graph"
    graph = running.load(with_own_function_names(rewritten))

    # MapDefun has no gradient.
    sources = [*inputs[:2], inputs[4]]
    gradients = [
        add_gradients(g, outputs[:2], sources) if form == "map_fn" else []
        for g in (original, graph)
    ]
    with (
        running.session(original, grappler=False) as before,
        running.session(graph, grappler=seed % 4 == 0) as after,
    ):
        for rows in sizes:
            # No loop can make an empty result of a shape that it does not know.
            if rows == 0 and not all(y.shape[1:].is_fully_defined() for y in outputs):
                continue
            feeds = {x.name: value for x, value in zip(inputs, draw(rows), strict=True)}
            fetches = [[y.name for y in outputs] + (more if rows else []) for more in gradients]
            expected = before.run(fetches[0], feeds)
            for i, (got, want) in enumerate(
                zip(after.run(fetches[1], feeds), expected, strict=True)
            ):
                running.assert_same(
                    got, want, f"seed {seed}, {form}, {shapes}, {rows} rows, result {i}"
                )
    is_whole = "left in a loop" not in summary and "left as it is" not in summary
    return f"{form}, {'fully hoisted' if is_whole else 'with a loop left'}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    args = parser.parse_args()
    gc.freeze()
    counts = collections.Counter()
    for seed in range(args.first, args.first + args.count):
        try:
            counts[compare(seed)] += 1
        except Exception as error:
            counts["FAILED"] += 1
            print(
                f"seed {seed}: {type(error).__name__}: {' '.join(str(error).split())[-400:]}",
                flush=True,
            )
    print(dict(counts))
    return 1 if counts["FAILED"] else 0


if __name__ == "__main__":
    sys.exit(main())
