"""Non-maximum suppression picks the same boxes, in the same order."""

import numpy as np
import pytest
import tensorflow as tf

from tests.support.differential import as_test, op
from tests.support.inputs import Constant, Uniform, between
from tests.support.own_sizes import N, covering, digested
from tests.support.scheduling import Map

raw = tf.raw_ops


def overlaps(boxes):
    """Not symmetric."""
    return tf.abs(boxes[:, None, 0] - boxes[None, :, 2])


def version(name, **given):
    def suppress(boxes, scores, most):
        if name == "WithOverlaps":
            return raw.NonMaxSuppressionWithOverlaps(
                overlaps=overlaps(boxes), scores=scores, max_output_size=most, **given
            )
        function = getattr(raw, f"NonMaxSuppression{name}")
        return function(boxes=boxes, scores=scores, max_output_size=most, **given)

    return suppress


HARD = {"iou_threshold": 0.25, "score_threshold": 0.125}
VERSIONS = {
    "v1": version("", iou_threshold=0.25),
    "v2": version("V2", iou_threshold=0.0),
    "v3": version("V3", **HARD),
    "v4": version("V4", **HARD),
    "v4_padded": version("V4", **HARD, pad_to_max_output_size=True),
    "v5": version("V5", **HARD, soft_nms_sigma=0.0, pad_to_max_output_size=True),
    "soft": version("V5", **HARD, soft_nms_sigma=0.5),
    "soft_of_all": version("V5", iou_threshold=1.0, score_threshold=-np.inf, soft_nms_sigma=0.25),
    "overlaps": version("WithOverlaps", overlap_threshold=0.5, score_threshold=0.125),
    "own_thresholds": lambda boxes, scores, most: tf.image.non_max_suppression(
        boxes, scores, most, tf.cast(most, tf.float32) / 16, tf.cast(most, tf.float32) / 32
    ),
}


def on_a_grid(count, boxes, seed):
    """Many ties, overlaps right at the threshold, and boxes that are flipped or have no area."""
    rng = np.random.default_rng(seed)
    return (
        (rng.integers(0, 5, (count, boxes, 4)) / 4).astype(np.float32),
        (rng.integers(0, 8, (count, boxes)) / 8).astype(np.float32),
    )


BOXES, SCORES = on_a_grid(3, 4, 0)
CASES = [
    *digested(
        {k: lambda x, s, n, f=f: f(x[:n], s[:n], 3) for k, f in VERSIONS.items()},
        BOXES,
        SCORES,
        N,
        gradients=False,
    ),
    *digested(
        {f"{k}_shared_boxes": lambda x, s, n, f=f: f(x, s, n) for k, f in VERSIONS.items()},
        Uniform(BOXES[0]),
        SCORES,
        N,
        gradients=False,
    ),
    op(
        "CombinedNonMaxSuppression",
        between(0, 1, 2, 5, 1, 4),
        between(0, 1, 2, 5, 2),
        *map(Constant, (2, 3, 0.3, 0.2)),
        gradients=False,
    ),
]
covering(
    CASES,
    v1="NonMaxSuppression",
    v2="NonMaxSuppressionV2",
    v3="NonMaxSuppressionV3",
    v4="NonMaxSuppressionV4",
    v5="NonMaxSuppressionV5",
    overlaps="NonMaxSuppressionWithOverlaps",
)
test_case = as_test(CASES)


@pytest.mark.parametrize("name", VERSIONS)
def test_many_boxes(name):
    def body(boxes, scores, most):
        picks = tf.nest.flatten(VERSIONS[name](boxes, scores, most))
        return [
            tf.pad(x, [[1, 12 - tf.size(x)]], constant_values=-1) for x in picks if x.shape.rank
        ]

    boxes, scores = on_a_grid(64, 24, 1)
    if name.startswith("soft"):  # Weakened scores that tie would be told apart by rounding.
        boxes, scores = (
            np.random.default_rng(2).random(x.shape, np.float32) for x in (boxes, scores)
        )
    most = np.arange(64, dtype=np.int32) % 13
    loop = Map(body, boxes, scores, most, flags=["--memory_budget=0"])
    assert "fully hoisted" in loop.summary
    loop.assert_agrees(boxes, scores, most, gradients=False)
    assert not any(op.startswith("NonMax") for op in loop.shapes_by_op(boxes, scores, most))

    for unusual in (np.nan, -np.inf, np.finfo(np.float32).min, -0.5):
        loop.assert_agrees(boxes, np.where(scores < 0.3, unusual, scores), most, gradients=False)
    for unusual in (np.nan, np.inf, 1e30):
        loop.assert_agrees(np.where(boxes < 0.2, unusual, boxes), scores, most, gradients=False)
