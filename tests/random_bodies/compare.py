"""Compares random bodies with their rewrites in TensorFlow: values, shapes and gradients."""

import argparse
import collections
import copy
import gc
import itertools
import random
import sys

import numpy as np
import pytest
import tensorflow as tf

from tests.random_bodies import generator
from tests.support import running, tool

_loads = itertools.count()


def add_gradients(graph, outputs, inputs):
    with graph.as_default():
        ys, xs = ([graph.get_tensor_by_name(t.name) for t in ts] for ts in (outputs, inputs))
        loss = tf.add_n([tf.reduce_sum(tf.sin(y)) for y in ys])
        return [
            tf.convert_to_tensor(g) for g in tf.gradients(loss, xs, unconnected_gradients="zero")
        ]


def load_anew(graph_def):
    """TensorFlow registers the gradients of loops by name for the whole process, so two graphs
    that share a function cannot both be differentiated."""
    graph_def = copy.deepcopy(graph_def)
    suffix = f"_{next(_loads)}"
    for function in graph_def.library.function:
        function.signature.name += suffix
    for attr in (attr for node in tool.nodes_in(graph_def) for attr in node.attr.values()):
        for callee in [attr.func] if attr.HasField("func") else attr.list.func:
            callee.name += suffix
    return running.load(graph_def)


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
    # No loop can make an empty result of a shape that it does not know.
    has_shapes = all(y.shape[1:].is_fully_defined() for y in outputs)
    batches = [draw(rows) for rows in sizes if rows > 0 or has_shapes]
    untouched = original.as_graph_def()

    def run(graph, grappler, differentiate):
        sources = [*inputs[:2], inputs[4]]
        gradients = add_gradients(graph, outputs[:2], sources) if differentiate else []
        with running.session(graph, grappler) as session:
            return [
                session.run(
                    [y.name for y in outputs] + (gradients if len(batch[0]) else []),
                    {x.name: value for x, value in zip(inputs, batch, strict=True)},
                )
                for batch in batches
            ]

    # MapDefun has no gradient.
    grappler, differentiate = seed % 4 == 0, form == "map_fn"
    expected = run(original, False, differentiate)
    remark = ""
    try:
        actual = run(load_anew(rewritten), grappler, differentiate)
    except (tf.errors.InvalidArgumentError, tf.errors.NotFoundError) as error:
        # Once a graph is imported, TensorFlow has gradients for few ops inside a call, and Grappler
        # breaks some of the rest. That is no difference only if the original fails alike.
        with pytest.raises(type(error)):
            run(load_anew(untouched), grappler, differentiate)
        differentiate = isinstance(error, tf.errors.InvalidArgumentError)
        remark = ", without Grappler" if differentiate else ", without gradients"
        actual = run(load_anew(rewritten), False, differentiate)
        expected = expected if differentiate else [values[: len(outputs)] for values in expected]
    for batch, ours, theirs in zip(batches, actual, expected, strict=True):
        for i, (got, want) in enumerate(zip(ours, theirs, strict=True)):
            running.assert_same(
                got, want, f"seed {seed}, {form}, {shapes}, {len(batch[0])} rows, result {i}"
            )
    is_whole = "left in a loop" not in summary and "left as it is" not in summary
    return f"{form}, {'fully hoisted' if is_whole else 'with a loop left'}{remark}"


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
        except (Exception, pytest.fail.Exception) as error:
            counts["FAILED"] += 1
            print(
                f"seed {seed}: {type(error).__name__}: {' '.join(str(error).split())[-400:]}",
                flush=True,
            )
    print(dict(counts))
    return 1 if counts["FAILED"] else 0


if __name__ == "__main__":
    sys.exit(main())
