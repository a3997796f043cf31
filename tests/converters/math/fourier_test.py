import numpy as np
import tensorflow as tf

from tests.support.differential import as_test, body, op
from tests.support.inputs import Batched, Uniform, complexes, floats, rows

CASES = [
    *(op(name, complexes(3)) for name in ["FFT", "IFFT"]),
    *(op(name, complexes(2, 3, 4)) for name in ["FFT2D", "IFFT2D", "FFT3D", "IFFT3D"]),
    op("FFT", complexes(2, 3, dtype=np.complex128)),
    op("RFFT", floats(6), Uniform([5]), gradients=False),  # TensorFlow has none if it crops.
    op("RFFT", floats(2, 4, dtype=np.float64), Uniform([4]), Tcomplex=tf.complex128),
    op("RFFT2D", floats(3, 4), Uniform([3, 4])),
    op("RFFT3D", floats(3, 3, 4), Uniform([2, 3, 4])),
    op("IRFFT", complexes(3), Uniform([5])),
    op("IRFFT2D", complexes(3, 3), Uniform([3, 4])),
    op("IRFFT3D", complexes(2, 3, 3), Uniform([2, 3, 4])),
    body("beside_nan", tf.signal.rfft, rows([1.0, 2], [np.nan, 1], [3, 4]), needs="batch"),
    op("RFFT", floats(6), Batched(rows([4], [5], [4])), stays="'fft_length' differs"),
]
test_case = as_test(CASES)
