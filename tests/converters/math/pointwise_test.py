import numpy as np
import tensorflow as tf

from tests.support.differential import as_test, body, op
from tests.support.inputs import (
    Constant,
    Uniform,
    between,
    bools,
    complexes,
    floats,
    ints,
    rows,
)

ANY_REAL = """
    Abs Asinh Atan BesselI0 BesselI0e BesselI1 BesselI1e BesselJ0 BesselJ1 Ceil Cos Cosh Dawsn
    Elu Erf Erfc Exp Expm1 Floor FresnelCos FresnelSin Identity Inv IsFinite IsInf IsNan
    LeakyRelu Neg OnesLike PreventGradient Reciprocal Relu Relu6 Rint Round Selu Sigmoid Sign
    Sin Sinh Snapshot Softplus Softsign Square StopGradient Tan Tanh ZerosLike
"""
ON_UNIT = """
    Acos Asin Atanh BesselK0 BesselK0e BesselK1 BesselK1e BesselY0 BesselY1 Digamma Erfinv
    Expint Lgamma Log Log1p Ndtri Rsqrt Spence Sqrt
"""
BINARY = """
    Add AddV2 Atan2 Complex Div DivNoNan Equal FloorDiv FloorMod Greater GreaterEqual Igamma
    IgammaGradA Igammac Less LessEqual Maximum Minimum Mod Mul MulNoNan NextAfter NotEqual Pow
    RandomGammaGrad RealDiv SquaredDifference Sub TruncateMod Xdivy Xlog1py Xlogy
"""
BINARY_ON_INTEGERS = "BitwiseAnd BitwiseOr BitwiseXor LeftShift RightShift TruncateDiv"
SAME_SHAPE = """
    ApproximateEqual EluGrad InvGrad LeakyReluGrad ReciprocalGrad Relu6Grad ReluGrad RsqrtGrad
    SeluGrad SigmoidGrad SoftplusGrad SoftsignGrad SqrtGrad TanhGrad
"""

RANGE = [Uniform(-1.0), Uniform(1.5)]
RANGES = [Constant([-1.0, -0.5, 0.0]), Constant([1.0, 0.5, 2.0])]


def internal(name, value, dtype, **attrs):
    """A case for an op that only TensorFlow's own passes create."""

    def function(x):
        graph = tf.compat.v1.get_default_graph()
        values = {key: tf.compat.v1.AttrValue(**value) for key, value in attrs.items()}
        return graph.create_op(name, [x], [dtype], name="op", attrs=values).outputs

    return body(name, function, value, covers=[name])


FLOAT, INT32 = {"type": "DT_FLOAT"}, {"type": "DT_INT32"}

CASES = [
    *(op(name, floats(3)) for name in ANY_REAL.split()),
    *(op(name, between(0.1, 0.9, 3)) for name in ON_UNIT.split()),
    *(op(name, complexes(3)) for name in ["Angle", "ComplexAbs", "Conj", "Imag", "Real"]),
    *(op(name, between(0.5, 2, 3), between(0.5, 2, 2, 1)) for name in BINARY.split()),
    *(op(name, ints(1, 99), ints(1, 5, 3)) for name in BINARY_ON_INTEGERS.split()),
    *(op(name, between(0.5, 2, 3), floats(3)) for name in SAME_SHAPE.split()),
    op("Acosh", between(1.5, 3, 3)),
    op("Invert", ints(0, 99, 3)),
    op("PopulationCount", ints(0, 99, 3)),
    op("LogicalNot", bools(3)),
    op("LogicalAnd", bools(), bools(3)),
    op("LogicalOr", bools(3, 3), bools(3)),
    op("Polygamma", rows(1.0, 2.0, 3.0), between(1, 2, 3)),
    op("Zeta", between(2, 3), between(1, 2, 3)),
    op("Cast", floats(3), DstT=tf.int32),
    op("Cast", floats(), DstT=tf.float64),
    op("Add", rows("a", "b", "c"), rows(["x", "y", "z"], ["", "v", "w"], ["r", "s", "t"])),
    op("Mul", floats(), floats(3, 3, 3)),
    op("Sub", floats(3, 1, 3), floats(3, 1)),
    op("Equal", ints(0, 2, 3), ints(0, 2), incompatible_shape_error=False, needs="batch"),
    op("AddN", [floats(3), floats(3), floats(3)]),
    op("AddN", [ints(0, 9, dtype=np.uint16), ints(0, 9, dtype=np.uint16)]),
    op("Select", bools(), floats(3), floats(3)),
    op("Select", bools(3), floats(3, 3), floats(3, 3)),
    op("Select", bools(3, 3), ints(0, 9, 3, 3), ints(0, 9, 3, 3)),
    op("SelectV2", bools(3), floats(), floats(3, 3)),
    op("SelectV2", bools(), rows("a", "b", "c"), rows("d", "e", "f")),
    op("IdentityN", [floats(3), ints(0, 9)]),
    op("EnsureShape", floats(3, 2), shape=[None, 2]),
    op("CheckNumerics", floats(3), message="bad", rejects=[[np.full((3, 3), np.nan)]]),
    op("CheckNumericsV2", floats(), message="bad", rejects=[[rows(1, np.inf, 2)]]),
    op("Bucketize", floats(3), boundaries=[-1.0, 0.0, 0.5]),
    op("DataFormatDimMap", ints(-4, 4, 3)),
    op("ClipByValue", floats(3, 3), between(-1, 0), between(0, 1, 3, 3)),
    op(
        "ClipByValue",
        ints(0, 9, 3, dtype=np.uint8),
        Uniform(np.uint8(4)),
        ints(0, 9, dtype=np.uint8),
    ),
    op("ClipByValue", rows(np.nan, 1, 2), rows(0, np.nan, 3), Uniform(1.5)),
    op("Betainc", between(1, 2, 3), between(1, 2), between(0.1, 0.9, 3)),
    op("Betainc", between(1, 2), between(1, 2), between(0.1, 0.9)),
    op("FakeQuantWithMinMaxArgs", floats(3), min=-1, max=1, num_bits=4),
    op("FakeQuantWithMinMaxArgsGradient", floats(3), floats(3), min=-1, max=1),
    op("FakeQuantWithMinMaxVars", floats(3), *RANGE),
    op("FakeQuantWithMinMaxVarsPerChannel", floats(3, 3), *RANGES),
    op("QuantizeAndDequantizeV2", floats(3), *RANGE, range_given=True),
    op("QuantizeAndDequantizeV2", floats(3), *RANGE, stays="finds its range"),
    op("QuantizeAndDequantizeV3", floats(3), *RANGE, Constant(4)),
    # Only this version's kernel accepts a range for each position along an axis.
    op("QuantizeAndDequantizeV3", floats(3, 3), *RANGES, Constant(4), axis=0),
    op("QuantizeAndDequantizeV4", floats(3), *RANGE, range_given=True),
    internal("_HostCast", floats(3), tf.int32, SrcT=FLOAT, DstT=INT32),
    internal("_TensorToHashBucketFast", ints(0, 99, 3), tf.int64, T=INT32, num_buckets={"i": 7}),
    internal(
        "_UnaryOpsComposition",
        floats(3),
        tf.float32,
        T=FLOAT,
        op_names={"list": {"s": [b"Abs", b"Sqrt"]}},
    ),
    body("one_value_twice", lambda x: x * x, floats(3)),
]
test_case = as_test(CASES)
