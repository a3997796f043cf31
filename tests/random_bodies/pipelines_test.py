from tests.random_bodies import pipelines


def test_generated_pipelines_agree():
    assert sum(map(pipelines.compare, range(40))) > 30
