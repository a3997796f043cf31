import numpy as np
import tensorflow as tf

from tests.support.differential import as_test, body, op
from tests.support.inputs import Batched, Uniform, between, complexes, floats, ints


def doubles(*shape):
    return floats(*shape, dtype=np.float64)


def regular(*leading):
    return doubles(*leading, 3, 3) + 5 * np.eye(3)


def definite(*leading):
    x = doubles(*leading, 3, 3)
    return x @ np.swapaxes(x, -1, -2) + np.eye(3)


def diagonals():
    return doubles(3, 4) + np.array([[0], [5], [0]])


def with_first_row(array, value):
    array[0] = value
    return array


def einsum(equation, *inputs, **options):
    return op("Einsum", list(inputs), equation=equation, **options)


DECOMPOSITIONS = [
    op("Cholesky", definite(2)),
    # Of a matrix that it cannot factor, the kernel sets only the lower triangle.
    body(
        "indefinite",
        lambda x: tf.linalg.band_part(tf.linalg.cholesky(x), -1, 0),
        with_first_row(definite(), -1),
        gradients=False,
    ),
    op("CholeskyGrad", np.linalg.cholesky(definite()), doubles(3, 3)),
    op("MatrixInverse", regular(), adjoint=True, rejects=[(with_first_row(regular(), 0),)]),
    op("MatrixDeterminant", regular(2)),
    op("LogMatrixDeterminant", regular()),
    op("MatrixSquareRoot", definite()),
    op("MatrixLogarithm", definite().astype(np.complex128)),
    op("Lu", regular(2), output_idx_type=tf.int64),
    op("Qr", doubles(4, 2)),
    op("Qr", doubles(2, 4, 2), full_matrices=True),
    op("SelfAdjointEigV2", definite()),
    op("Eig", regular(), Tout=tf.complex128),
    op("Svd", doubles(2, 4)),
    op("Svd", doubles(3, 2), full_matrices=True),
    body("singular_values", lambda x: tf.linalg.svd(x, compute_uv=False), doubles(4, 2)),
    body("eigenvalues", tf.linalg.eigvalsh, definite()),
    body("general_eigenvalues", tf.linalg.eigvals, regular()),
]

SOLVERS = [
    op("MatrixSolve", regular(), doubles(3, 2)),
    op("MatrixSolve", regular(2).astype(np.complex64), complexes(2, 3, 1), adjoint=True),
    body(
        "solve_beside_nan",
        tf.linalg.solve,
        Uniform(regular()[0]),
        with_first_row(doubles(3, 3), np.nan),
    ),
    op("MatrixSolveLs", doubles(4, 2), doubles(4, 3), Uniform(np.float64(0.5))),
    op(
        "MatrixSolveLs",
        doubles(2, 4),
        doubles(2, 3),
        Uniform(np.float64(0)),
        fast=False,
        gradients=False,
    ),
    op("MatrixTriangularSolve", regular(), doubles(3, 3)),
    op("MatrixTriangularSolve", regular(3), doubles(3, 2), lower=False),
    op("MatrixTriangularSolve", regular(), doubles(3, 3, 2), adjoint=True),
    op("BandedTriangularSolve", between(1, 2, 2, 3), floats(3, 2)),
    op("BandedTriangularSolve", between(1, 2, 3, 2, 3), floats(1, 3, 2), lower=False),
    op("TridiagonalSolve", diagonals(), doubles(4, 2)),
    op("TridiagonalSolve", diagonals(), doubles(4, 2), perturb_singular=True),
]

PRODUCTS = [
    op("TridiagonalMatMul", floats(1, 3), floats(1, 3), floats(1, 3), floats(3, 2)),
    op("Cross", floats(3), floats(3)),
    op("Cross", ints(-9, 9, 2, 3), ints(-9, 9, 2, 3)),
    einsum("ab,bc->ca", floats(3, 3), floats(3, 3)),
    einsum("a,a->", complexes(3), complexes(3)),
    einsum(",ab->b", floats(), floats(2, 3)),
    einsum("...ij,...jk->...ik", floats(3, 2, 4), floats(2, 1, 4, 5)),
    einsum("i...,...i->...", floats(2), floats(3, 2)),
    einsum("ab,cb->ac", ints(0, 9, 2, 3), ints(0, 9, 4, 3)),
    einsum("ii->i", floats(3, 3)),
    einsum("i->ii", floats(3)),
    einsum("i...j->j...", floats(2, 3, 4)),
    einsum("aabcdef->a", Batched(floats(2, 2, 2, 2, 2, 2, 2)), stays="diagonal among too many"),
]

CASES = [*DECOMPOSITIONS, *SOLVERS, *PRODUCTS]
test_case = as_test(CASES)
