"""Runs a loop and its rewrite in TensorFlow, and compares them.

A test file lists its cases, and makes a test of them:

    CASES = [
        op("Cumsum", floats(3, 4), Uniform(-1), reverse=True),
        body("normalize", lambda x: x / tf.norm(x), floats(5)),
    ]
    test_case = as_test(CASES)

Each case is tried with every mix of batched and shared inputs, with full, partial
and unknown shapes, and on batches of 3, 1 and 0 rows. Values, static shapes and
gradients must agree, no loop may remain, and a second rewrite must change nothing.
"""

import dataclasses
import inspect
import itertools
import re

import pytest
import tensorflow as tf

from tests.support import running, tool
from tests.support.inputs import Batched, Constant, Uniform, as_array

KNOWLEDGE = ["static", "batch", "rank", "none"]


@dataclasses.dataclass
class Case:
    name: str
    function: object
    inputs: list
    # The ops whose converters this tests.
    covers: tuple = ()
    # The least that must be known of shapes for no loop to remain: one of KNOWLEDGE.
    needs: str = "none"
    # If set, a loop must remain, and the summary must say this.
    stays: str = ""
    exact: bool = False
    gradients: bool = True
    # Values for the arrays among the inputs, for which both graphs must fail.
    rejects: tuple = ()
    # The levels of KNOWLEDGE to leave out, as where TensorFlow infers a wrong shape.
    skips: tuple = ()
    # The kind of loop: a key of running.FORMS.
    form: str = "map_defun"
    # For the command.
    flags: tuple = ()


def body(name, function, *inputs, **options):
    """A case for any per-row function. `options` are fields of Case."""
    return Case(name, function, list(inputs), **options)


def op(op_name, *inputs, **attrs_and_options):
    """A case for one op, with its inputs in order; a list stands for a list of tensors."""
    fields = {field.name for field in dataclasses.fields(Case)}
    options = {k: v for k, v in attrs_and_options.items() if k in fields}
    attrs = {k: v for k, v in attrs_and_options.items() if k not in fields}
    flat = [x for entry in inputs for x in (entry if isinstance(entry, list) else [entry])]

    def function(*tensors):
        rest = iter(tensors)
        values = [[next(rest) for _ in x] if isinstance(x, list) else next(rest) for x in inputs]
        raw_op = getattr(tf.raw_ops, op_name)
        names = inspect.signature(raw_op).parameters
        return raw_op(**dict(zip(names, values, strict=False)), **attrs)

    return Case(op_name, function, flat, covers=(op_name,), **options)


def as_test(cases, **options):
    @pytest.mark.parametrize("case", cases, ids=[case.name for case in cases])
    def test(case):
        check(dataclasses.replace(case, **options))

    return test


@dataclasses.dataclass
class _Variant:
    """One loop of the graph that a case becomes."""

    name: str
    shapes: str
    batched: tuple
    inputs: list = dataclasses.field(default_factory=list)
    outputs: list = dataclasses.field(default_factory=list)


def _value(entry):
    return as_array(entry.value if isinstance(entry, Batched | Uniform | Constant) else entry)


def variants_of(case):
    free = [i for i, x in enumerate(case.inputs) if not isinstance(x, Batched | Uniform | Constant)]
    always = [i for i, x in enumerate(case.inputs) if isinstance(x, Batched)]
    sizes = range(len(free) + 1) if len(free) <= 3 else (0, 1, len(free))
    mixes = [sorted([*always, *m]) for n in sizes for m in itertools.combinations(free, n)]
    mixes = [tuple(mix) for mix in mixes if mix]
    # Sharing is tried at both ends of what can be known, and where the converter needs it.
    modes = dict.fromkeys(["batch", case.needs, "none"])
    pairs = [(shapes, mix) for shapes in modes for mix in mixes]
    pairs += [(shapes, mixes[-1]) for shapes in KNOWLEDGE if shapes not in modes]
    pairs = [(shapes, mix) for shapes, mix in pairs if shapes not in case.skips]
    return [_Variant(f"{s}_{'_'.join(map(str, mix))}", s, mix) for s, mix in pairs]


def _apply(case, tensors):
    """The function, given a tensor or None (for a constant) for each input."""
    values = [
        tf.constant(_value(x)) if t is None else t
        for x, t in zip(case.inputs, tensors, strict=True)
    ]
    results = tf.nest.flatten(case.function(*values))
    if tf.compat.v1.get_default_graph().building_function:
        _assert_covers(case)
    return [tf.convert_to_tensor(result) for result in results]


def _assert_covers(case):
    graph = tf.compat.v1.get_default_graph()
    if not {node.type for node in graph.get_operations()}.issuperset(case.covers):
        found = {node.op for node in tool.nodes_in(graph.as_graph_def())}
        assert found.issuperset(case.covers), "the body lacks an op that the case claims to cover"


def add_loop(case, variant):
    for i, entry in enumerate(case.inputs):
        value = _value(entry)
        is_known = variant.shapes in ("static", "batch")
        if isinstance(entry, Constant) or (isinstance(entry, Uniform) and is_known):
            variant.inputs.append(None)
            continue
        if i not in variant.batched and not isinstance(entry, Uniform):
            value = value[0, ...]
        variant.inputs.append(running.placeholder(value, variant.shapes, i in variant.batched))

    def per_row(*sliced):
        own = dict(zip(variant.batched, sliced, strict=True))
        return _apply(case, [own.get(i, x) for i, x in enumerate(variant.inputs)])

    arguments = [variant.inputs[i] for i in variant.batched]
    loop = running.FORMS[case.form]
    variant.outputs = [tf.identity(y) for y in loop(per_row, arguments, variant.name)]


def feeds_of(inputs, variants, selection):
    feeds = {}
    for variant in variants:
        for i, (entry, tensor) in enumerate(zip(inputs, variant.inputs, strict=True)):
            if tensor is None:
                continue
            value = _value(entry)
            if i in variant.batched:
                feeds[tensor.name] = value if variant.shapes == "static" else value[selection]
            else:
                feeds[tensor.name] = value if isinstance(entry, Uniform) else value[0, ...]
    return feeds


def fetches_of(variants):
    return {variant.name: [y.name for y in variant.outputs] for variant in variants}


def _is_hoisted(variant, summary):
    return re.search(f"'{variant.name}(/while)?': fully hoisted", summary)


def _check_summary(case, variants, rewritten, summary):
    must_batch = [v for v in variants if KNOWLEDGE.index(v.shapes) <= KNOWLEDGE.index(case.needs)]
    if case.stays:
        assert case.stays in summary, summary
        assert tool.count_ops(rewritten, "MapDefun", "StatelessWhile", "While")
        return
    for variant in must_batch:
        assert _is_hoisted(variant, summary), summary
    if len(must_batch) == len(variants):
        assert not tool.count_ops(rewritten, "MapDefun")


def _gradients(outputs, inputs):
    """Of a weighted sum of the outputs; zeros for an input that has no part in it."""
    terms = []
    for y in outputs:
        if y.dtype.is_floating or y.dtype.is_complex:
            weights = tf.reshape(tf.sin(tf.cast(tf.range(tf.size(y)), tf.float32) + 1), tf.shape(y))
            terms.append(tf.reduce_sum(tf.cast(tf.math.real(y), tf.float32) * weights))
    if not terms:
        return []
    found = tf.gradients(tf.add_n(terms), inputs, unconnected_gradients="zero")
    return [tf.convert_to_tensor(gradient) for gradient in found]


def _add_gradients(case, variant, graph):
    """The gradients of the rewrite, and those of the function called on each row."""
    tensors = [None if x is None else graph.get_tensor_by_name(x.name) for x in variant.inputs]
    sources = [x for x in tensors if x is not None and (x.dtype.is_floating or x.dtype.is_complex)]
    if not sources:
        return [], []
    with graph.as_default():
        by_row = [
            _apply(case, [x[r] if i in variant.batched else x for i, x in enumerate(tensors)])
            for r in range(len(_value(case.inputs[variant.batched[0]])))
        ]
        try:
            expected = _gradients([tf.stack(ys) for ys in zip(*by_row, strict=True)], sources)
        except (LookupError, NotImplementedError):  # The op itself has no gradient.
            return [], []
        return _gradients(
            [graph.get_tensor_by_name(y.name) for y in variant.outputs], sources
        ), expected


def compare(actual, expected, what, exact=False):
    for name, values in expected.items():
        for i, (got, want) in enumerate(zip(actual[name], values, strict=True)):
            running.assert_same(got, want, f"{what} {i} of {name}", exact)


def assert_rejects(case, variants, rejected, session):
    variant = max(variants, key=lambda v: len(v.batched))
    bad = dict(zip(variant.batched, rejected, strict=True))
    feeds = feeds_of([bad.get(i, x) for i, x in enumerate(case.inputs)], [variant], slice(None))
    with pytest.raises(tf.errors.OpError):
        session.run(fetches_of([variant]), feeds)


def check(case):
    variants = variants_of(case)
    with tf.Graph().as_default() as original:
        for variant in variants:
            add_loop(case, variant)
    rewritten, summary = tool.optimize(original.as_graph_def(), *case.flags)
    _check_summary(case, variants, rewritten, summary)
    assert tool.optimize(rewritten, *case.flags)[0] == rewritten, "a second run changes the graph"

    graph = running.load(rewritten)
    for y in (y for variant in variants for y in variant.outputs):
        assert graph.get_tensor_by_name(y.name).shape.is_subtype_of(y.shape)
    # What stays of a MapDefun has no gradient, as the MapDefun had none.
    hoisted = [
        v
        for v in variants
        if v.shapes == "batch" and (case.form == "map_fn" or _is_hoisted(v, summary))
    ]
    gradients = {v.name: _add_gradients(case, v, graph) for v in hoisted if case.gradients}

    # MapDefun cannot make an empty result of a shape that it does not know.
    sized = [v for v in variants if all(y.shape[1:].is_fully_defined() for y in v.outputs)]
    with running.session(original, grappler=False) as before, running.session(graph) as after:
        for selection, chosen in [
            (slice(None), variants),
            (slice(-1, None), variants),
            (slice(0), sized),
        ]:
            feeds = feeds_of(case.inputs, chosen, selection)
            expected = before.run(fetches_of(chosen), feeds)
            compare(
                after.run(fetches_of(chosen), feeds),
                expected,
                f"rows {selection}: output",
                case.exact,
            )
        if any(actual for actual, _ in gradients.values()):
            values = after.run(gradients, feeds_of(case.inputs, hoisted, slice(None)))
            compare(
                {k: v[0] for k, v in values.items()},
                {k: v[1] for k, v in values.items()},
                "gradient",
            )
        for rejected in case.rejects:
            for session in (before, after):
                assert_rejects(case, hoisted or variants[:1], rejected, session)
