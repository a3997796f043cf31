"""The cases of the converters, wherever they compile."""

import dataclasses

import pytest
import tensorflow as tf

from tests.compiler import checks
from tests.converters import cases
from tests.support import differential, running, tool

FAMILIES = ["array", "control_flow", "linalg", "math", "nn", "segments"]
WITHOUT_RULES = ("fourier_test", "convolutions_test", "normalization_test", "pooling_test")
CASES = {
    module.__name__.removeprefix("tests.converters."): module.CASES
    for module in cases.modules()
    if module.__name__.split(".")[2] in FAMILIES
    and hasattr(module, "CASES")
    and not module.__name__.endswith(WITHOUT_RULES)
}


def in_a_branch(case):
    """One op alone would not pay for a row program."""

    def function(*inputs):
        return tf.cond(tf.constant(True), *[lambda: tf.nest.flatten(case.function(*inputs))] * 2)

    return dataclasses.replace(case, function=function, covers=())


def compare(case):
    """Returns whether any of it compiled."""
    variants = [v for v in differential.variants_of(case) if v.shapes == "batch"]
    with tf.Graph().as_default() as original:
        for variant in variants:
            differential.add_loop(case, variant)
    compiled, _ = tool.optimize(original.as_graph_def(), "--target=hoist")
    if not checks.count_programs(compiled):
        return False
    fetches = differential.fetches_of(variants)
    with (
        running.session(original, grappler=False) as before,
        running.session(running.load(compiled), grappler=False) as after,
    ):
        feeds = differential.feeds_of(case.inputs, variants, [0, 1, 2] * 6)
        differential.compare(
            after.run(fetches, feeds), before.run(fetches, feeds), "output", case.exact
        )
        for rejected in case.rejects:
            differential.assert_rejects(case, variants, rejected, after)
    return True


@pytest.mark.parametrize("family", CASES)
def test_family(family, subtests):
    compiled = 0
    for case in CASES[family]:
        with subtests.test(case.name):
            compiled += compare(case if family.startswith("control_flow") else in_a_branch(case))
    assert compiled
