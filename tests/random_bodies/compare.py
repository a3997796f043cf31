"""Compares a random body with its rewrite, in TensorFlow and XLA: values, shapes and gradients."""

import random

import numpy as np
import tensorflow as tf

from tests.random_bodies import generator, scope
from tests.support import plugin, running, tool


def add_gradients(graph, outputs, inputs):
    with graph.as_default():
        ys, xs = ([graph.get_tensor_by_name(t.name) for t in ts] for ts in (outputs, inputs))
        loss = tf.add_n([tf.reduce_sum(tf.sin(y)) for y in ys])
        return [
            tf.convert_to_tensor(g) for g in tf.gradients(loss, xs, unconnected_gradients="zero")
        ]


class Trial:
    """The map of one seed, its rewrite, and inputs for them."""

    def __init__(self, seed, draws=True):
        rng = random.Random(-seed)
        numbers = np.random.default_rng(seed)
        self.seed, self.form = seed, rng.choice(list(running.FORMS))
        self.shapes = rng.choice(["batch"] * 4 + ["static", "rank"])
        own_shapes, shared_shape = generator.input_shapes(seed)

        def draw(rows):
            floats = [numbers.uniform(-1, 1, (rows, *s)).astype(np.float32) for s in own_shapes]
            ints = list(numbers.integers(0, scope.BOUND, (2, rows), np.int32))
            return [*floats, *ints, numbers.uniform(-1, 1, shared_shape).astype(np.float32)]

        sizes = [rng.randint(2, 7)] + ([] if self.shapes == "static" else [1, 0])
        has_edges = seed >= generator.FIRST_WITH_EDGES
        flags = [f"--max_batch={rng.randint(2, 4)}"] if has_edges and rng.random() < 0.15 else []
        if has_edges and not flags and seed % 3 == 0:
            # So small that tiny rows are run in chunks, if there are enough of them.
            flags, sizes[0] = [f"--memory_budget={2048 << seed % 4}"], 11 * sizes[0] + 1
        # MapDefun has no gradient, and no kernel in XLA. Either takes longer than all else.
        self.tries_gradients = self.form == "map_fn" and (not has_edges or rng.random() < 0.4)
        self.tries_xla = self.form == "map_fn" and has_edges and rng.random() < 0.25
        with tf.Graph().as_default() as self.graph:
            self.inputs = [
                running.placeholder(x, self.shapes, i < 4) for i, x in enumerate(draw(sizes[0]))
            ]
            body = generator.make_body(seed, self.inputs[4], draws)
            self.outputs = [tf.identity(y) for y in self._map(body, self.inputs[:4])]
        self.original, self.flags = self.graph.as_graph_def(), flags
        self.rewritten, self.summary = tool.optimize(self.original, *flags)
        again = tool.optimize(self.rewritten, *flags)[0]
        assert again == self.rewritten, "a second run changes the graph"
        # No loop can make an empty result of a shape that it does not know.
        has_shapes = all(y.shape[1:].is_fully_defined() for y in self.outputs)
        self.batches = [draw(rows) for rows in sizes if rows > 0 or has_shapes]
        # Some of XLA's faults show for few inputs, and a further one costs little.
        self.xla_batches = [self.batches[0], *(draw(sizes[0]) for _ in range(9 * self.tries_xla))]
        # More than one vector of a row program.
        self.many_rows = draw(19)

    def _map(self, body, arguments):
        if self.form == "map_defun":
            return running.map_defun(body, arguments)
        dtypes = (tf.float32, tf.float32, tf.int32)
        return tf.map_fn(lambda row: body(*row), arguments, fn_output_signature=dtypes)

    def run(self, graph, grappler, differentiate):
        sources = [*self.inputs[:2], self.inputs[4]]
        gradients = add_gradients(graph, self.outputs[:2], sources) if differentiate else []
        with running.session(graph, grappler) as session:
            return [
                session.run(
                    [y.name for y in self.outputs] + (gradients if len(batch[0]) else []),
                    {x.name: value for x, value in zip(self.inputs, batch, strict=True)},
                )
                for batch in self.batches
            ]

    def run_anew(self, graph_def, grappler, differentiate):
        return self.run(running.load(running.renamed(graph_def)), grappler, differentiate)

    def assert_same(self, actual, expected, executor):
        for ours, theirs in zip(actual, expected, strict=True):
            for i, (got, want) in enumerate(zip(ours, theirs, strict=True)):
                where = f"{executor}, {self.form}, {self.shapes}, {len(theirs[0])} rows, result {i}"
                running.assert_same(got, want, f"seed {self.seed}, {where}")

    def _original_fails(self, error, grappler):
        try:
            self.run_anew(self.original, grappler, self.tries_gradients)
        except error:
            return True
        return False

    def compare_in_tensorflow(self):
        grappler, differentiate = self.seed % 4 == 0, self.tries_gradients
        try:
            expected = self.run(self.graph, False, differentiate)
        except tf.errors.UnimplementedError:
            return "the original is past a kernel's limits"
        remark = ", with gradients" if differentiate else ""
        try:
            actual = self.run_anew(self.rewritten, grappler, differentiate)
        except (tf.errors.InvalidArgumentError, tf.errors.NotFoundError) as error:
            # Once a graph is imported, TensorFlow has gradients for few ops inside a call, and
            # Grappler breaks some of the rest. That counts unless the original fails alike.
            if not self._original_fails(type(error), grappler):
                raise
            differentiate &= isinstance(error, tf.errors.InvalidArgumentError)
            remark = ", without Grappler" if differentiate else ", gradients fail alike"
            actual = self.run_anew(self.rewritten, False, differentiate)
            if not differentiate:
                expected = [values[: len(self.outputs)] for values in expected]
        if grappler and not self.agree(actual, expected):
            # Grappler gets some huge strides wrong. It must then do the same to the original.
            self.assert_same(actual, self.run_anew(self.original, True, differentiate), "Grappler")
            actual = self.run_anew(self.rewritten, False, differentiate)
            remark = ", Grappler changes both alike"
        self.assert_same(actual, expected, "TensorFlow")
        is_whole = "left in a loop" not in self.summary and "left as it is" not in self.summary
        return f"{self.form}, {'fully hoisted' if is_whole else 'with a loop left'}{remark}"

    def compare_row_programs(self):
        compiled, _ = tool.optimize(self.original, *self.flags, "--target=hoist")
        if not tool.count_ops(compiled, "HoistRows", "HoistTimedRows"):
            return "no row program"
        if self.shapes != "static":
            self.batches.append(self.many_rows)
        try:
            expected = self.run(self.graph, grappler=False, differentiate=False)
        except tf.errors.UnimplementedError:
            return "the original is past a kernel's limits"
        for target in plugin.TARGETS:
            with plugin.simd(target):
                actual = self.run_anew(compiled, grappler=False, differentiate=False)
            self.assert_same(actual, expected, f"row programs, {target}")
        return "row programs agree"

    def compiled(self, graph_def):
        names = ([t.name for t in tensors] for tensors in (self.inputs, self.outputs))
        function = running.compiled(running.renamed(graph_def), *names)
        return [function(*batch) for batch in self.xla_batches]

    def agree(self, actual, expected):
        try:
            self.assert_same(actual, expected, "")
        except AssertionError:
            return False
        return True

    def compare_in_xla(self, on_step):
        """XLA may refuse the rewrite with an error, but may not crash or give other values."""
        results = []
        for name, graph_def in [("original", self.original), ("rewrite", self.rewritten)]:
            on_step(f"XLA on the {name}")
            try:
                results.append(self.compiled(graph_def))
            except tf.errors.OpError:
                return f"XLA refuses the {name}"
        if self.agree(results[1], results[0]):
            return "XLA agrees"
        # XLA gets some loops with slices of their own length wrong. TensorFlow can tell which of
        # the two is right only in a body without random ops, for which each has its own bits.
        twin = Trial(self.seed, draws=False)
        twin.batches = twin.xla_batches
        truth = twin.run(twin.graph, grappler=False, differentiate=False)
        if twin.agree(twin.compiled(twin.original), truth):
            self.assert_same(results[1], results[0], "XLA")
        twin.assert_same(twin.compiled(twin.rewritten), truth, "XLA against TensorFlow")
        return "XLA gets the original wrong, and the rewrite right"


# The bodies have no Python control flow, and converting them takes time.
@tf.autograph.experimental.do_not_convert
def compare(seed, on_step=lambda step: None):
    """Raises if the rewrite differs, and otherwise says what kinds of case this was."""
    trial = Trial(seed)
    kinds = [trial.compare_in_tensorflow(), trial.compare_row_programs()]
    return [*kinds, trial.compare_in_xla(on_step)] if trial.tries_xla else kinds
