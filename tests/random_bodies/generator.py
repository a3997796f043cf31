"""Makes a random per-row function from a seed.

Floats stay small and smooth between steps, and only integers decide branches and trip counts, so
rounding cannot send the original and the rewrite different ways.
"""

import dataclasses
import random

from tests.random_bodies import edges, steps
from tests.random_bodies.scope import Float, Repertoire, Scope

# Lower seeds make the bodies that they always did, since tests name some of them.
FIRST_WITH_EDGES = 10_000

_ORDINARY = Repertoire(steps.SHAPES, steps.PLAIN, steps.CONTROL_FLOW)
_WITH_EDGES = Repertoire(
    steps.SHAPES * 2 + edges.SHAPES,
    steps.PLAIN + edges.PLAIN,
    steps.CONTROL_FLOW + edges.CONTROL_FLOW,
)


def _repertoire(seed):
    return _WITH_EDGES if seed >= FIRST_WITH_EDGES else _ORDINARY


def input_shapes(seed):
    """Of the floats that differ by row, and of the one that all rows share."""
    choose, shapes = random.Random(seed).choice, _repertoire(seed).shapes
    return [choose(shapes), choose(shapes)], choose(shapes)


def _portable(repertoire):
    """Without most of the steps that TensorFlow Lite and ONNX refuse."""
    refused = {steps.noise, steps.unconvertible, steps.list_access, steps.switch, steps.gradient}
    refused |= {steps.filling_loop, edges.stateless_noise}
    return dataclasses.replace(
        repertoire,
        plain=[step for step in repertoire.plain if step not in refused],
        control_flow=[step for step in repertoire.control_flow if step not in refused],
    )


def make_body(seed, shared, draws=True, is_portable=False):
    """A function of two floats and two integers."""
    own_shapes, shared_shape = input_shapes(seed)
    repertoire = dataclasses.replace(_repertoire(seed), draws=draws)
    if is_portable:
        repertoire = _portable(repertoire)

    def body(x, y, m, n):
        floats = [*map(Float, (x, y, shared), (*own_shapes, shared_shape))]
        scope = Scope(random.Random(seed), repertoire, floats, [m, n])
        # A step at an edge is several ordinary ones.
        scope.extend(scope.rng.randint(*((1, 3) if seed >= FIRST_WITH_EDGES else (2, 5))))
        return scope.floats[-1].tensor, scope.float().tensor, scope.ints[-1]

    return body
