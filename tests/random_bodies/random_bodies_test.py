import pytest

from tests.random_bodies import irregular, loops
from tests.random_bodies.compare import compare
from tests.random_bodies.generator import FIRST_WITH_EDGES

FINDINGS = [235, 1777, 1800, 10001, 10053, 10138, 10165, 10200, 11169, 12889, 13703, 18281]
FINDINGS += [40848, 41088, 41298, 41334, 41361, 43446, 57984, 58973]


@pytest.mark.parametrize(
    "seed", [*range(30), *range(FIRST_WITH_EDGES + 2, FIRST_WITH_EDGES + 32), *FINDINGS]
)
def test_random_body(seed):
    compare(seed)


@pytest.mark.parametrize("seed", [*range(20), 152, 155])
def test_irregular_body(seed):
    irregular.compare(irregular.FIRST_SEED + seed)


@pytest.mark.parametrize("seed", range(30))
def test_loop(seed):
    loops.compare(loops.FIRST_SEED + seed)
