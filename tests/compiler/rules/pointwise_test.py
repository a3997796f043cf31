"""Each pointwise op on every pair of awkward values."""

import inspect

import numpy as np
import pytest
import tensorflow as tf

from tests.compiler import checks

MAGNITUDES = [0, 1e-30, 0.25, 0.5, 1, 1.5, 2, 3, 6, 7.25, 30, 1e10, np.inf]
FLOATS = [*MAGNITUDES, *(-np.float64(MAGNITUDES)), np.nan]
EXACT_OF_ONE = "Abs Neg Sign Square Round Rint Ceil Floor Relu Relu6 LeakyRelu IsNan IsInf IsFinite"
EXACT_OF_TWO = """AddV2 Sub Mul Maximum Minimum SquaredDifference Less LessEqual Greater
    GreaterEqual Equal NotEqual FloorMod Mod MulNoNan ReluGrad Relu6Grad LeakyReluGrad"""
ROUNDED = """RealDiv FloorDiv TruncateDiv DivNoNan Xdivy Xlogy Xlog1py Pow Atan2 Reciprocal Softplus
    Softsign Erf Erfc Lgamma Sqrt Rsqrt Exp Log Tanh Sigmoid Elu Selu TanhGrad SigmoidGrad SqrtGrad
    RsqrtGrad ReciprocalGrad EluGrad SeluGrad SoftplusGrad SoftsignGrad"""
OF_INTEGERS = """AddV2 Sub Mul Maximum Minimum Less Equal BitwiseAnd BitwiseOr BitwiseXor Invert
    LeftShift RightShift Square FloorDiv FloorMod TruncateDiv"""


def call(name, *inputs):
    op = getattr(tf.raw_ops, name)
    parameters = inspect.signature(op).parameters.values()
    needed = [p.name for p in parameters if p.default is p.empty]
    return op(**dict(zip(needed, inputs, strict=False)))


def pairs(values, dtype):
    x, y = np.meshgrid(np.array(values, dtype), np.array(values, dtype))
    return x.ravel(), y.ravel()


def extremes(dtype):
    info = np.iinfo(dtype)
    small = [1, 2, 3, 7, 8, 31, 32, 64, 100]
    return [0, *small, *(-x for x in small if info.min), info.min + 1, info.max]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("names", [EXACT_OF_ONE, EXACT_OF_TWO, ROUNDED], ids=range(3))
def test_floats(names, dtype):
    def body(x, y):
        return tf.stack([tf.cast(call(name, x, y), dtype) for name in names.split()])

    x, y = pairs(FLOATS, dtype)
    for actual, expected in checks.results(body, x, y):
        if names == ROUNDED:
            info = np.finfo(dtype)
            # TensorFlow takes exp(x) - 1 for these, which loses a tiny x.
            floors = [2 * info.eps if n in ("Elu", "Selu") else info.tiny for n in names.split()]
            same = np.isclose(actual, expected, 64 * info.eps, np.array(floors))
        else:
            same = (actual == expected) & (np.signbit(actual) == np.signbit(expected))
        same |= np.isnan(actual) & np.isnan(expected)
        wrong = {
            names.split()[op]: f"({x[i]}, {y[i]}) gives {actual[i, op]}, not {expected[i, op]}"
            for i, op in np.argwhere(~same)
        }
        assert not wrong, str(wrong)


@pytest.mark.parametrize("dtype", [np.int32, np.int64, np.uint8])
def test_integers(dtype):
    def body(x, y):
        divisor = tf.where(tf.equal(y, 0), tf.ones_like(y), y)
        both = [call(n, x, divisor if "Div" in n or "Mod" in n else y) for n in OF_INTEGERS.split()]
        return [*both, x // 8, x % 8, x // 7, x % 7]

    checks.assert_agrees(body, *pairs(extremes(dtype), dtype))


@pytest.mark.parametrize("source", [np.float32, np.float64, np.int32, np.int64, np.uint8, bool])
def test_casts(source):
    dtypes = [tf.float32, tf.float64, tf.int32, tf.int64, tf.uint8, tf.bool]
    values = np.array([0, 0.5, 1, 1.5, 127, 200.9, 255]).astype(source)
    checks.assert_agrees(
        lambda x: [
            tf.cast(x, d) + 0 if d.is_floating else tf.cast(x, d) for d in dtypes if d != x.dtype
        ],
        values,
        exact=True,
    )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_float_that_no_integer_holds(dtype):
    values = np.array([np.nan, np.inf, -np.inf, 1e30, -1e30, 3e9, -2.9], dtype)
    checks.assert_agrees(lambda x: [tf.cast(x, tf.int32), tf.cast(x, tf.int64)], values)


def test_a_product_and_a_sum_are_rounded_apart():
    def body(a, b, c):
        return [a * b + c, c - b * c, (a + b) * c, a * a - b]

    checks.assert_agrees(body, *(checks.floats(5) for _ in range(3)), exact=True)


@pytest.mark.parametrize(
    ("name", "low", "high", "ulps"), [("Erf", -4.5, 4.5, 6), ("Pow", 0, 9, 1), ("Atan2", -3, 3, 4)]
)
def test_errors_in_ulps(name, low, high, ulps):
    x, y = checks.rng.uniform(low, high, (2, 16, 8000)).astype(np.float32)
    exact = call(name, x.astype(np.float64), y.astype(np.float64)).numpy()

    def body(x, y):
        # One op alone would not be compiled.
        return tf.cond(x[0] < 99, lambda: call(name, x, y), lambda: x)

    flat = [a.reshape(-1, 8) for a in (x, y)]
    _, compiled, summary = checks.graphs(body, *flat)
    assert checks.count_programs(compiled) == 1, summary
    (actual,) = checks.running.evaluate(compiled, *flat)
    errors = np.abs(actual.reshape(x.shape) - exact) / np.spacing(np.abs(np.float32(exact)))
    assert errors.max() <= ulps


def test_a_divisor_of_zero_fails():
    checks.assert_both_fail("division by zero", lambda x: 7 // x, np.int32([3, 0, 1]))
