"""A detector's serving graph, from end to end."""

import json

import pytest
import tensorflow as tf

from tests.support import detector, running, tool


@pytest.fixture(scope="module")
def batches():
    return [detector.jpegs(count) for count in (7, 1)]


def assert_only_decoding_stays(report):
    loops = {loop["name"].partition("/")[0]: loop for loop in json.loads(report)["loops"]}
    assert loops["detect"]["outcome"] == "hoisted"
    assert loops["prepare"]["outcome"] == "partly_hoisted"
    left = loops["prepare"]["left"]
    assert [node["op"] for node in left if node.get("cause")] == ["DecodeJpeg"]
    # Images have one size only once they are resized.
    assert {node["op"] for node in left} <= {"DecodeJpeg", "ExpandDims", "ResizeBilinear", "Shape"}


def test_a_saved_model(tmp_path, batches):
    before, after, report = (tmp_path / name for name in ("before", "after", "report.json"))
    detector.save(str(before))
    tool.run(f"--input={before}", f"--output={after}", f"--report={report}", check=True)
    assert_only_decoding_stays(report.read_text())
    original, rewritten = (tf.saved_model.load(str(x)) for x in (before, after))
    for jpegs in batches:
        expected = original.serve(jpegs)
        assert min(expected["count"]) > 0
        for name, got in rewritten.serve(jpegs).items():
            running.assert_same(got, expected[name], name)


def test_a_frozen_graph_of_tensorflow_1(tmp_path, batches):
    original = detector.frozen()
    assert tool.count_ops(original, "TensorArrayV3")
    rewritten, _ = tool.optimize(original, f"--report={tmp_path}/report.json")
    assert_only_decoding_stays((tmp_path / "report.json").read_text())
    assert not tool.count_ops(rewritten, "TensorArrayV3", "Enter")
    for jpegs in batches:
        running.assert_agree(original, rewritten, jpegs)
