"""Whatever a target took before a rewrite for it, it takes afterwards, with the same results."""

import collections
import functools
import pathlib
import re

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from tests.support import running, tool
from tools.targets import exporters, kernel, registry


@functools.cache
def _gpu_kernels():
    """By op, the names of the dtypes that each kernel takes. A CUDA build is asked itself."""
    by_op = collections.defaultdict(list)
    if tf.test.is_built_with_cuda():
        for row in registry.kernels_of("GPU", "DEFAULT"):
            by_op[row.op].append(row.types)
        return by_op
    for line in pathlib.Path("graph/target/gpu_kernels.inc").read_text().splitlines()[1:]:
        lists = re.findall(r'"(\w+)", \{(k[^}]*)\}', line)
        by_op[line.split('"')[1]].append({a: set(re.findall(r"\bk(\w+)", x)) for a, x in lists})
    return by_op


def off_the_gpu(graph_def):
    """The ops, with their dtypes, that have no GPU kernel and do not work on strings."""
    found = set()
    for node in tool.nodes_in(graph_def):
        if not (op := op_def_registry.get(node.op)):
            continue
        types = {
            a.name: node.attr.get(a.name, a.default_value).type for a in op.attr if a.type == "type"
        }
        dtypes = {*types.values(), *(arg.type for arg in [*op.input_arg, *op.output_arg])}
        names = {attr: kernel.names_of([dtype]) for attr, dtype in types.items()}
        if tf.string.as_datatype_enum not in dtypes and not any(
            all(names[attr] <= allowed for attr, allowed in row.items() if attr in names)
            for row in _gpu_kernels()[node.op]
        ):
            found.add((node.op, *sorted(types.items())))
    return found


def _same(actual, expected, where):
    for got, want in zip(actual, expected, strict=True):
        if np.asarray(want).dtype.kind in "OS":
            got = np.vectorize(tf.compat.as_bytes, otypes=[object])(got)
            want = np.asarray(want, object)
        running.assert_same(got, want, where)


def _rows(batch):
    return min(len(x) for x in batch if np.ndim(x))


class Rewrite:
    """A graph with placeholders `inputs` and tensors `outputs`, and its rewrite for `target`."""

    def __init__(self, target, original, inputs, outputs, flags=()):
        self.target, self.original, self._names = target, original, (inputs, outputs)
        flags = [f"--target={target}", *flags]
        self.rewritten, self.summary = tool.optimize(original, *flags)
        again = tool.optimize(self.rewritten, *flags)[0]
        assert again == self.rewritten, "a second run changes the graph"

    @classmethod
    def of(cls, target, function, *arrays, shapes="batch", flags=()):
        graph = running.graph_of(function, *arrays, shapes=shapes)
        inputs, outputs = (
            [f"{node.name}:0" for node in graph.node if re.fullmatch(pattern, node.name)]
            for pattern in (r"input_\d+", r"output_\d+")
        )
        return cls(target, graph, inputs, outputs, flags)

    def export(self, graph_def):
        function = exporters.as_function(graph_def, *self._names)
        return exporters.EXPORTERS[self.target](function)

    def _in_tensorflow(self, graph_def, batches):
        inputs, outputs = self._names
        with running.session(running.load(graph_def), grappler=False) as session:
            return [session.run(outputs, dict(zip(inputs, xs, strict=True))) for xs in batches]

    def _check_in_tensorflow(self, batches):
        truths = self._in_tensorflow(self.original, batches)
        for got, want in zip(self._in_tensorflow(self.rewritten, batches), truths, strict=True):
            _same(got, want, "in TensorFlow")
        if self.target == "gpu":
            assert not off_the_gpu(self.rewritten) - off_the_gpu(self.original)
        return truths

    def check(self, *batches):
        """The target must take the rewrite and give TensorFlow's results. Returns the export."""
        truths = self._check_in_tensorflow(batches)
        if self.target == "gpu":
            return None
        exported = self.export(self.rewritten)
        for batch, truth in zip(batches, truths, strict=True):
            _same(exported.run(*batch), truth, f"{self.target}, {_rows(batch)} rows")
        return exported

    def _outcomes(self, graph_def, batches):
        """For each batch, the results or the error."""
        outcomes = []
        export = functools.cache(lambda: self.export(graph_def))
        for batch in batches:
            try:
                outcomes.append(export().run(*batch))
            except Exception as error:  # Each exporter has its own.
                if not outcomes:
                    return [error] * len(batches)
                outcomes.append(error)
        return outcomes

    def compare(self, batches, on_step=lambda step: None):
        """Like `check`, but the target may fail on the original too. Gives the kind of case."""
        if self.rewritten == self.original:
            return "the loop stays"
        truths = self._check_in_tensorflow(batches)
        if self.target == "tflite" and _rows(batches[-1]) == 0:
            # Some of its kernels reject an empty batch.
            batches, truths = batches[:-1], truths[:-1]
        kind = "partly hoisted" if re.search("left (in|as)", self.summary) else "fully hoisted"
        if self.target == "gpu":
            return kind
        on_step(f"{self.target} on the rewrite")
        afters = self._outcomes(self.rewritten, batches)
        if all(map(_agree, afters, truths)):
            return kind
        on_step(f"{self.target} on the original")
        befores = self._outcomes(self.original, batches)
        if isinstance(befores[0], Exception):
            return "the original is refused"
        for batch, truth, before, after in zip(batches, truths, befores, afters, strict=True):
            if _agree(after, truth) or isinstance(before, Exception):
                continue
            if not _agree(before, truth):
                # XLA draws other bits, and exporters have faults of their own.
                kind = kind if _agree(after, before) else "the original is exported wrongly"
            elif isinstance(after, Exception):
                raise after
            else:
                _same(after, truth, f"{self.target}, {_rows(batch)} rows")
        return kind


def _agree(actual, expected):
    if isinstance(actual, Exception):
        return False
    try:
        _same(actual, expected, "")
    except AssertionError:
        return False
    return True
