import pytest

from tests.random_bodies.compare import compare


@pytest.mark.parametrize("seed", range(40))
def test_random_body(seed):
    compare(seed)
