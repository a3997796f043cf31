"""For each op that an exporter may have, the uses of it that Hoist makes on a batch."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

ROWS = 3


class Inputs:
    """Makes placeholders in the default graph, and keeps a value for each."""

    def __init__(self, dtype: Any, rank: int, unknown: str, is_wild: bool) -> None:
        self.dtype, self.rank, self._unknown, self._is_wild = dtype, rank, unknown, is_wild
        self.row = [4, 4, 3, 2, 2, 2][: rank - 1]
        # Each placeholder, its value, and whether that has rows.
        self.feeds: list[tuple[Any, Any, bool]] = []
        self._random = np.random.default_rng(0)

    def fed(self, value: Any, has_rows: bool = True) -> Any:
        hidden = {"kNone": 0, "kRows": 1, "kAny": value.ndim}[self._unknown] * has_rows
        dtype = tf.string if value.dtype == object else value.dtype
        x = tf.compat.v1.placeholder(dtype, [None] * hidden + list(value.shape[hidden:]))
        self.feeds.append((x, value, has_rows))
        return x

    def _values(self, shape: list[int], is_wild: bool) -> Any:
        numbers = self._random.integers(1, 6, shape) * self._random.choice([-1, 1], shape)
        if self.dtype == tf.string:
            return numbers.astype(bytes).astype(object)
        if self.dtype == tf.bool:
            return numbers > 0
        if self.dtype.is_floating:
            numbers = numbers / 8 + self._random.uniform(0, 0.1, shape)
        if is_wild and self.dtype.is_floating:
            numbers.flat[::5], numbers.flat[1::7] = np.nan, np.inf
        elif is_wild and self.dtype.size >= 4:
            numbers.flat[::5] += 1 << 25
        return (abs(numbers) if self.dtype.is_unsigned else numbers).astype(self.dtype.name)

    def rows(self, *row: int) -> Any:
        return self.fed(self._values([ROWS, *row], self._is_wild))

    def shared(self, *shape: int) -> Any:
        # TensorFlow Lite makes the largest float of an infinite constant.
        return tf.constant(self._values(list(shape), is_wild=False), self.dtype)

    def ints(self, limit: int, *row: int) -> Any:
        return self.fed(self._random.integers(0, limit, [ROWS, *row], np.int32))

    def mask(self, *row: int) -> Any:
        return self.fed(np.arange(ROWS * np.prod(row, dtype=int)).reshape(ROWS, *row) % 3 != 1)

    @property
    def x(self) -> Any:
        return self.rows(*self.row)

    @property
    def thin(self) -> list[int]:
        """A row that broadcasts along every other axis."""
        return [n if axis % 2 else 1 for axis, n in enumerate(self.row)]

    def count(self) -> Any:
        return tf.shape(self.ints(1))[0]

    def per_axis(self, *first: Any, rest: Any) -> list[Any]:
        return [*first, *[rest] * (self.rank - len(first))]


@dataclasses.dataclass(frozen=True)
class Sample:
    build: Callable[[Inputs], Any]
    # The ranks that it can be given, from the usual one up.
    ranks: range = range(3, 8)
    # Whether it gets NaNs, infinities and large integers, which Hoist counts on it to keep.
    is_wild: bool = False


def _call(op: str, *inputs: Any, **attrs: Any) -> Any:
    function = getattr(tf.raw_ops, op)
    names = inspect.signature(function).parameters
    return function(**dict(zip(names, inputs, strict=False)), **attrs)


def _each(ops: str, build: Callable[[Any, Inputs], Any], **options: Any) -> dict[str, Sample]:
    """`build` is given the op as a function of its inputs, in order, and its attrs."""
    return {
        op: Sample(functools.partial(build, functools.partial(_call, op)), **options)
        for op in ops.split()
    }


def _exactly(ops: str, build: Callable[[Any, Inputs], Any], **options: Any) -> dict[str, Sample]:
    return _each(ops, build, is_wild=True, **options)


def _of_rank(rank: int, ops: str, build: Callable[[Any, Inputs], Any]) -> dict[str, Sample]:
    return _each(ops, build, ranks=range(rank, rank + 1))


def _broadcasts(op: Any, p: Inputs) -> Any:
    return op(p.x, p.x), op(p.x, p.rows(*p.thin)), op(p.shared(p.row[-1]), p.x)


def _reduces(op: Any, p: Inputs) -> Any:
    return op(p.x, [1]), op(p.x, [1, p.rank - 1], keep_dims=True)


def _multiplies(op: Any, p: Inputs) -> Any:
    stack = p.row[: p.rank - 3]
    return (
        op(p.rows(*stack, 2, 3), p.rows(*stack, 3, 4)),
        op(p.rows(*stack, 3, 2), p.rows(*stack, 4, 3), adj_x=True, adj_y=True),
        op(p.rows(*stack, 2, 3), p.shared(3, 4)),
        op(p.shared(2, 3), p.rows(*stack, 3, 4)),
    )


def _slices(op: Any, p: Inputs) -> Any:
    return (
        op(p.x, [0, 1], [0, 3], [1, 1], begin_mask=1, end_mask=1),
        op(p.x, [0, 3, 1], [0, 0, 2], [1, -1, 1], begin_mask=1, end_mask=3, shrink_axis_mask=4),
    )


def _gathers(op: Any, p: Inputs) -> Any:
    return (
        op(p.x, [2, 0], 1),
        op(p.shared(*p.row), p.ints(4), 0),
        op(p.x, p.ints(4, 2), 1, batch_dims=1),
        op(p.x, p.ints(4), 2, batch_dims=1),
    )


def _with_row_numbers(p: Inputs) -> Any:
    return p.fed(np.array([[[row, 0], [row, 2]] for row in range(ROWS)], np.int32))


def _batch_norm(op: Any, p: Inputs) -> Any:
    scale = [0.5, 1.0, 2.0]
    return op(p.x, scale, scale, scale, scale, is_training=False)[0]


def _detections(p: Inputs) -> Any:
    return p.rows(4), p.rows(), 2, 0.5, 0.0


def _margins(p: Inputs) -> Any:
    return p.per_axis([0, 0], [1, 2], rest=[0, 1])


_UNARY = """
    Abs Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Elu Erf Exp Expm1 Floor Inv Invert LeakyRelu
    Log Log1p LogSoftmax LogicalNot Neg OnesLike Reciprocal Relu Relu6 Rint Round Rsqrt Selu Sigmoid
    Sign Sin Sinh Softmax Softplus Softsign Sqrt Square Tan Tanh ZerosLike"""
_BINARY = """
    Atan2 BitwiseAnd BitwiseOr BitwiseXor Div DivNoNan LogicalAnd LogicalOr Maximum Minimum Mod
    Mul MulNoNan Pow RealDiv SquaredDifference TruncateDiv Xdivy Xlogy"""
_ONES = [1, 1, 1, 1]

SAMPLES: dict[str, Sample] = {
    **_each(_UNARY, lambda op, p: op(p.x)),
    **_exactly("Identity IsFinite IsInf IsNan PreventGradient Snapshot", lambda op, p: op(p.x)),
    **_exactly("Rank Shape Size StopGradient", lambda op, p: op(p.x)),
    **_each(_BINARY, _broadcasts),
    **_exactly("Add AddV2 Sub Equal NotEqual Greater GreaterEqual Less LessEqual", _broadcasts),
    **_exactly("FloorDiv FloorMod", _broadcasts),
    **_each("All Any Max Mean Min Prod Sum", _reduces),
    **_each("ArgMax ArgMin", lambda op, p: [op(p.x, 1), op(p.x, -1, output_type=tf.int32)]),
    **_each("AddN", lambda op, p: op([p.x, p.x, p.x])),
    **_each("BiasAdd", lambda op, p: op(p.x, p.shared(p.row[-1]))),
    **_each("ClipByValue", lambda op, p: op(p.x, *[tf.constant(n, p.dtype) for n in (0, 2)])),
    **_each(
        "Cast",
        lambda op, p: [op(p.x, DstT=tf.float32), op(p.ints(2, *p.row), DstT=p.dtype)],
    ),
    **_each(
        "Cumprod Cumsum",
        lambda op, p: [op(p.x, 0), op(p.x, 1, exclusive=True), op(p.x, -1, reverse=True)],
    ),
    **_each("BatchMatMulV2", _multiplies),
    **_of_rank(
        2,
        "MatMul",
        lambda op, p: [op(p.rows(3), p.shared(3, 2)), op(p.rows(3), p.rows(3), transpose_b=True)],
    ),
    **_of_rank(
        4,
        "Einsum",
        lambda op, p: [
            op([p.rows(2, 3), p.rows(4, 3)], equation="zab,zcb->zac"),
            op([p.rows(2, 3), p.rows(4, 3)], equation="zab,zcb->zc"),
            op([p.rows(2, 4, 3), p.shared(3, 2)], equation="z...b,bc->zc..."),
        ],
    ),
    **_each("TopKV2", lambda op, p: list(op(p.x, 2))),
    **_exactly("EnsureShape", lambda op, p: op(p.x, shape=[None, *p.row])),
    **_exactly("ExpandDims", lambda op, p: [op(p.rows(*p.row[1:]), axis) for axis in (0, 1, -1)]),
    **_exactly("Squeeze", lambda op, p: op(p.rows(*p.thin), axis=[1])),
    **_exactly("Reshape", lambda op, p: op(p.x, [*p.row, p.count()])),
    **_exactly("Transpose", lambda op, p: op(p.x, [*range(1, p.rank), 0])),
    **_exactly("ReverseV2", lambda op, p: [op(p.x, [1]), op(p.x, [1, p.rank - 1])]),
    **_exactly("Roll", lambda op, p: op(p.x, [1, -1], [1, 2])),
    **_exactly("ConcatV2", lambda op, p: [op([p.x, p.x], axis) for axis in (0, 1, -1)]),
    **_exactly("Pack", lambda op, p: op([p.rows(*p.row[1:]), p.rows(*p.row[1:])], axis=1)),
    **_exactly("Unpack", lambda op, p: op(p.x, num=4, axis=1)),
    **_exactly("Split", lambda op, p: op(1, p.x, num_split=2)),
    **_exactly("SplitV", lambda op, p: op(p.x, [1, 3], 1, num_split=2)),
    **_exactly(
        "Slice", lambda op, p: op(p.x, p.per_axis(0, 1, rest=0), p.per_axis(-1, 2, rest=-1))
    ),
    **_exactly("StridedSlice", _slices),
    **_exactly("Tile", lambda op, p: op(p.x, p.per_axis(1, 2, rest=1))),
    **_exactly("Fill", lambda op, p: op([p.count(), *p.row], p.shared())),
    **_exactly(
        "BroadcastTo",
        lambda op, p: [op(x, [p.count(), *p.row]) for x in (p.rows(*p.thin), p.shared(*p.row))],
    ),
    **_exactly("Pad", lambda op, p: op(p.x, _margins(p))),
    **_exactly("PadV2", lambda op, p: op(p.x, _margins(p), tf.ones([], p.dtype))),
    **_exactly("MirrorPad", lambda op, p: op(p.x, _margins(p), mode="REFLECT")),
    **_exactly("Select", lambda op, p: [op(p.mask(*row), p.x, p.x) for row in ([], p.row)]),
    # It is exact under ONNX in the form that graph/target/target.cc asks for.
    **_each(
        "SelectV2",
        lambda op, p: [op(p.mask(*p.thin), p.x, p.x), op(p.mask(*p.row), p.x, p.shared())],
    ),
    **_exactly("GatherV2", _gathers),
    **_exactly(
        "GatherNd",
        lambda op, p: [op(p.x, _with_row_numbers(p)), op(p.shared(*p.row), p.ints(4, 1))],
    ),
    **_exactly(
        "ScatterNd",
        lambda op, p: op(_with_row_numbers(p), p.rows(2, *p.row[1:]), [p.count(), *p.row]),
    ),
    **_exactly(
        "TensorScatterAdd TensorScatterSub TensorScatterUpdate",
        lambda op, p: op(p.x, _with_row_numbers(p), p.rows(2, *p.row[1:])),
    ),
    **_each(
        "UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd UnsortedSegmentSum",
        lambda op, p: [op(p.x, p.ints(3, *row) - 1, p.count() + 1) for row in ([], p.row[:1])],
    ),
    **_each(
        "OneHot",
        lambda op, p: [
            op(p.ints(5, *p.row[1:]), 4, p.shared(), p.shared(), axis=a) for a in (1, -1)
        ],
    ),
    **_of_rank(1, "Range", lambda op, p: op(*(tf.cast(n, p.dtype) for n in (0, p.count(), 1)))),
    **_of_rank(1, "Where", lambda op, p: op(p.x)),
    **_each("MatrixBandPart", lambda op, p: op(p.x, 1, 0)),
    **_each("MatrixDiag MatrixDiagPart", lambda op, p: op(p.x)),
    **_each("MatrixDiagV3", lambda op, p: tf.linalg.diag(p.x)),
    **_each("MatrixDiagPartV3", lambda op, p: tf.linalg.diag_part(p.x)),
    **_each("MatrixSetDiagV3", lambda op, p: op(p.rows(4, 4), p.rows(4), 0), ranks=range(3, 4)),
    **_each("ReverseSequence", lambda op, p: op(p.x, p.ints(4), seq_dim=1)),
    **_of_rank(3, "MatrixDeterminant", lambda op, p: op(p.x)),
    **_of_rank(
        2,
        "SparseSoftmaxCrossEntropyWithLogits",
        lambda op, p: op(p.x, p.ints(4))[0],
    ),
    **_of_rank(2, "SoftmaxCrossEntropyWithLogits", lambda op, p: op(p.x, p.x)[0]),
    **_of_rank(4, "Conv2D", lambda op, p: op(p.x, p.shared(3, 3, 3, 2), _ONES, "SAME")),
    **_of_rank(
        4, "DepthwiseConv2dNative", lambda op, p: op(p.x, p.shared(3, 3, 3, 2), _ONES, "SAME")
    ),
    **_of_rank(
        4,
        "Conv2DBackpropInput",
        lambda op, p: op([p.count(), 4, 4, 2], p.shared(3, 3, 2, 3), p.x, _ONES, "SAME"),
    ),
    **_of_rank(5, "Conv3D", lambda op, p: op(p.x, p.shared(2, 2, 2, 2, 2), [1] * 5, "SAME")),
    **_of_rank(4, "AvgPool MaxPool", lambda op, p: op(p.x, [1, 2, 2, 1], _ONES, "SAME")),
    **_of_rank(5, "AvgPool3D MaxPool3D", lambda op, p: op(p.x, [1, 2, 2, 2, 1], [1] * 5, "VALID")),
    **_of_rank(4, "FusedBatchNorm FusedBatchNormV3", _batch_norm),
    **_of_rank(4, "LRN", lambda op, p: op(p.x, depth_radius=1)),
    **_of_rank(4, "SpaceToDepth", lambda op, p: op(p.x, block_size=2)),
    **_of_rank(4, "DepthToSpace", lambda op, p: op(p.rows(2, 2, 4), block_size=2)),
    **_of_rank(4, "SpaceToBatchND", lambda op, p: op(p.x, [2, 2], [[0, 0], [1, 1]])),
    **_of_rank(
        4,
        "ResizeBicubic ResizeBilinear ResizeNearestNeighbor",
        lambda op, p: op(p.x, [6, 3], half_pixel_centers=True),
    ),
    **_of_rank(
        4,
        "CropAndResize",
        lambda op, p: op(p.x, p.fed(np.array([[0, 0, 1, 0.5]] * ROWS, "f")), p.ints(1), [2, 2]),
    ),
    # These stay in their loop, which may then have work hoisted around it.
    **_of_rank(1, "Unique", lambda op, p: list(op(p.x))),
    **_of_rank(2, "NonMaxSuppressionV3", lambda op, p: op(*_detections(p))),
    **_of_rank(
        2,
        "NonMaxSuppressionV4",
        lambda op, p: op(*_detections(p), pad_to_max_output_size=True)[1],
    ),
    **_of_rank(
        2,
        "NonMaxSuppressionV5",
        lambda op, p: op(*_detections(p), 0.5, pad_to_max_output_size=True)[2],
    ),
    **_of_rank(4, "AdjustContrastv2 AdjustHue AdjustSaturation", lambda op, p: op(p.x, 0.25)),
}
