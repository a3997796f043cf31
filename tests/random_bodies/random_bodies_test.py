import pytest

from tests.random_bodies.compare import compare


@pytest.mark.parametrize("seed", [*range(40), 235, 1777, 1800])
def test_random_body(seed):
    compare(seed)
