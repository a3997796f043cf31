"""Compares a map with its rewrite on batches of real sizes, and tells which kernels ran."""

import collections
import re

import numpy as np
import tensorflow as tf

from tests.support import running, tool


def numbers(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


class Map:
    """A tf.map_fn of `body` over arrays like `arrays`, but for the last `shared`."""

    def __init__(self, body, *arrays, shared=0, flags=(), shapes="batch", loop=running.map_fn):
        own = len(arrays) - shared

        def whole(*inputs):
            return loop(lambda *row: body(*row, *inputs[own:]), list(inputs[:own]))

        with tf.Graph().as_default() as graph:
            inputs = [
                running.placeholder(x, shapes, i < own, f"input_{i}") for i, x in enumerate(arrays)
            ]
            self.outputs = [
                tf.identity(y, f"output_{i}").name for i, y in enumerate(whole(*inputs))
            ]
        self.inputs = [x.name for x in inputs]
        self.original = graph.as_graph_def()
        self.rewritten, self.summary = tool.optimize(self.original, *flags)
        assert tool.optimize(self.rewritten, *flags)[0] == self.rewritten, "a second run changes it"
        self._sessions = {}

    def _gradients(self, graph):
        xs, ys = ([*map(graph.get_tensor_by_name, names)] for names in (self.inputs, self.outputs))
        xs, ys = ([t for t in tensors if t.dtype.is_floating] for tensors in (xs, ys))
        if not xs or not ys:
            return []
        weights = [tf.reshape(tf.range(tf.size(y)) % 7 + 1, tf.shape(y)) for y in ys]
        weights = [tf.cast(w, y.dtype) for w, y in zip(weights, ys, strict=True)]
        found = tf.gradients(ys, xs, weights, unconnected_gradients="zero")
        return [tf.convert_to_tensor(gradient) for gradient in found]

    def _run(self, side, arrays, gradients=False, trace=None):
        if (side, gradients) not in self._sessions:
            with running.load(running.renamed(getattr(self, side))).as_default() as graph:
                fetches = self.outputs + (self._gradients(graph) if gradients else [])
            self._sessions[side, gradients] = running.session(graph, grappler=False), fetches
        session, fetches = self._sessions[side, gradients]
        options = tf.compat.v1.RunOptions(trace_level="FULL_TRACE") if trace is not None else None
        return session.run(fetches, dict(zip(self.inputs, arrays, strict=True)), options, trace)

    def run(self, *arrays):
        return self._run("rewritten", arrays)

    def has_gradients(self, *arrays):
        """Whether those of the original can be computed."""
        try:
            self._run("original", arrays, gradients=True)
        except (AssertionError, LookupError, tf.errors.OpError):
            return False
        return True

    def assert_agrees(self, *arrays, gradients=True):
        results = (self._run(side, arrays, gradients) for side in ("rewritten", "original"))
        for i, (got, want) in enumerate(zip(*results, strict=True)):
            running.assert_same(got, want, f"result {i}")

    def assert_agrees_in_xla(self, *arrays):
        compiled = running.compiled(running.renamed(self.rewritten), self.inputs, self.outputs)
        for got, want in zip(compiled(*arrays), self._run("original", arrays), strict=True):
            running.assert_same(got, want)

    def shapes_by_op(self, *arrays):
        """For each op of the rewrite that runs, the shape of its result each time."""
        trace = tf.compat.v1.RunMetadata()
        self._run("rewritten", arrays, trace=trace)
        shapes = collections.defaultdict(list)
        for run in (run for device in trace.step_stats.dev_stats for run in device.node_stats):
            op = re.search(r"= (\w+)\(", run.timeline_label)
            for output in run.output if op else ():
                shapes[op[1]].append([dim.size for dim in output.tensor_description.shape.dim])
        return shapes

    def most_elements(self, *arrays):
        """Of any tensor that the rewrite makes."""
        shapes = self.shapes_by_op(*arrays)
        return max(np.prod(shape) for those in shapes.values() for shape in those)
