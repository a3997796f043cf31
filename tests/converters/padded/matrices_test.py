"""Systems of equations whose size differs by row."""

import numpy as np
import tensorflow as tf

from tests.support.differential import as_test
from tests.support.inputs import floats
from tests.support.own_sizes import OTHERS, SOME, N, digested


def definite(x, n):
    return tf.matmul(x[:n], x[:n], transpose_b=True) + tf.eye(n, dtype=x.dtype)


SQUARE = {
    "cholesky": lambda x, n: tf.linalg.cholesky(definite(x, n)),
    "inverse": lambda x, n: tf.linalg.inv(definite(x, n)),
    "determinant": lambda x, n: tf.linalg.det(definite(x, n)),
    "log_determinant": lambda x, n: tf.linalg.slogdet(definite(x, n))[1],
    "solve": lambda x, n: tf.linalg.solve(definite(x, n), x[:n], adjoint=True),
    "triangular_solve": lambda x, n: tf.linalg.triangular_solve(definite(x, n), x[:n, :n]),
    "diagonal": lambda x, n: tf.linalg.diag(x[:n, 0]),
    "trace": lambda x, n: tf.linalg.trace(definite(x, n)),
    "of_items": lambda x, n: tf.linalg.inv(x[:n, :, None] * x[:n, None] + np.eye(3)),
}

LEAST_SQUARES = {
    "tall_and_wide": lambda x, n, m: tf.linalg.lstsq(x[:n, :2], x[:n, 2:], fast=False),
    "own_unknowns": lambda x, n, m: tf.linalg.lstsq(x[:n, :m], x[:n, :1], fast=False),
    "fast": lambda x, n, m: tf.linalg.lstsq(x[:n, :2], x[:n, 2:], 0.5),
}

CASES = [
    *digested(SQUARE, floats(4, 3, dtype=np.float64), N),
    *digested(LEAST_SQUARES, floats(4, 4, dtype=np.float64), SOME, OTHERS, gradients=False),
]
test_case = as_test(CASES)
