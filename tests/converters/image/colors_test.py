import itertools

import numpy as np

from tests.support.differential import as_test, op
from tests.support.inputs import ROWS, Batched, between, floats, rows

# Grays, ties between planes, and values outside of [0, 1].
CORNERS = np.array([[list(itertools.product([-1, 0, 0.5, 2], repeat=3))]] * ROWS, np.float32)

CASES = [
    op("AdjustContrastv2", between(0, 1, 16, 16, 3), between(0, 2)),
    op("AdjustContrastv2", floats(3, 3, 3), floats()),
    op("AdjustContrastv2", floats(3, 2, 4, 1), floats()),
    op("AdjustHue", between(0, 1, 3, 3, 3), between(-1, 1)),
    op("AdjustHue", between(0, 255, 2, 3, 2, 3), Batched(between(-1, 1))),
    op("AdjustHue", Batched(CORNERS), Batched(rows(0.0, -0.4, 2.3))),
    op("AdjustSaturation", between(0, 1, 3, 3, 3), between(0, 3)),
    op("AdjustSaturation", Batched(CORNERS), Batched(rows(0.5, -1.0, 4.0))),
    op("RGBToHSV", between(0, 1, 3)),
    op("RGBToHSV", between(0, 1, 3, 2, 3)),
    op("HSVToRGB", between(0, 1, 3, 3)),
]
test_case = as_test(CASES)
