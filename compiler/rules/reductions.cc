// Reductions, running totals, softmax and sorts.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>

#include "hoist/compiler/rules/rules.h"

namespace hoist::compiler {
namespace {

using Reduction = std::function<Array(const Array&, const Sizes& axes)>;

Rule Reducing(Reduction reduce) {
  return [reduce = std::move(reduce)](Step& s) {
    const Array x = s.In(0);
    const Sizes axes = s.Ints(1);
    const Array result = reduce(x, axes);
    if (!s.ok() || !s.Attr<bool>("keep_dims")) return s.Return(result);
    Sizes shape = x.shape;
    for (const int64_t axis : axes) shape[x.Axis(axis)] = 1;
    s.Return(result.Reshape(shape));
  };
}

Rule Folding(Opcode opcode) {
  return Reducing([opcode](const Array& x, const Sizes& axes) {
    return Reduce(opcode, x, axes);
  });
}

Array Mean(const Array& x, const Sizes& axes) {
  const Array total =
      Reduce(Opcode::kSum, x.is_float() ? x : Cast(x, Type::kInt64), axes);
  const int64_t count = x.cells() / total.cells();
  return Cast(total / count, x.type);
}

Array EuclideanNorm(const Array& x, const Sizes& axes) {
  return Sqrt(Reduce(Opcode::kSum, x * x, axes));
}

Array SumOfLast(const Array& x) {
  return Reduce(Opcode::kSum, x, {-1}).Expand(-1);
}

// The first of the best. A NaN is never better, and nor is an infinity on the
// wrong side.
Rule ArgBest(bool is_max) {
  return [is_max](Step& s) {
    Array x = s.In(0).MoveAxis(s.Axis(1, s.In(0)), -1);
    if (x.type == Type::kBool) x = Cast(x, Type::kInt32);
    if (x.is_float()) {
      const double limit = x.type == Type::kFloat
                               ? std::numeric_limits<float>::max()
                               : std::numeric_limits<double>::max();
      x = is_max ? Select(x > -limit, x, -limit) : Select(x < limit, x, limit);
    }
    const Array best =
        Reduce(is_max ? Opcode::kLargest : Opcode::kSmallest, x, {-1});
    const Array places = Select(Equal(x, best.Expand(-1)),
                                s.emitter().Iota(x.dim(-1)), x.dim(-1));
    s.Return(Cast(Reduce(Opcode::kSmallest, places, {-1}),
                  s.TypeAttr("output_type")));
  };
}

Rule Cumulating(Opcode opcode, double start) {
  return [=](Step& s) {
    Emitter& e = s.emitter();
    const int axis = s.Axis(1, s.In(0));
    const Array result = e.New(s.In(0).type, s.In(0).shape, s.In(0).varies());
    const bool reverses = s.Attr<bool>("reverse");
    const bool excludes = s.Attr<bool>("exclusive");
    const Array x = e.Fetch(reverses ? s.In(0).Reverse(axis) : s.In(0));
    const Array totals = reverses ? result.Reverse(axis) : result;
    const Array nothing = e.Number(x.type, start);
    e.Assign(totals.At(axis, 0),
             excludes ? nothing : Apply(opcode, nothing, x.At(axis, 0)));
    if (const int64_t rest = x.dim(axis) - 1; rest > 0) {
      e.Emit(opcode, {totals.Slice(axis, 1, rest), totals.Slice(axis, 0, rest),
                      x.Slice(axis, excludes ? 0 : 1, rest)});
    }
    s.Return(x.type == Type::kUint8 ? result & 255 : result);
  };
}

Array Shifted(const Array& logits) {
  return logits - Reduce(Opcode::kLargest, logits, {-1}).Expand(-1);
}

void Softmax(Step& s) {
  const Array powers = Exp(Shifted(s.In(0)));
  s.Return(powers * (1 / SumOfLast(powers)));
}

void LogSoftmax(Step& s) {
  const Array shifted = Shifted(s.In(0));
  s.Return(shifted - Log(SumOfLast(Exp(shifted))));
}

void CrossEntropy(Step& s) {
  const Array labels = s.In(1);
  s.Require(labels.rank() == 2 && labels.shape == s.In(0).shape);
  const Array shifted = Shifted(s.In(0));
  const Array powers = Exp(shifted);
  const Array total = SumOfLast(powers);
  s.Return(Dot(labels, Log(total) - shifted));
  s.Return(powers / total - labels);
}

void SparseCrossEntropy(Step& s) {
  const Array logits = s.In(0);
  s.Require(logits.rank() == 2 && s.In(1).shape == Sizes{logits.dim(0)});
  const Array is_label = Equal(s.Checked(s.In(1), logits.dim(-1)).Expand(-1),
                               s.emitter().Iota(logits.dim(-1)));
  const Array shifted = Shifted(logits);
  const Array powers = Exp(shifted);
  const Array total = SumOfLast(powers);
  s.Return(
      Reduce(Opcode::kSum, Select(is_label, Log(total) - shifted, 0), {-1}));
  s.Return(powers / total - Cast(is_label, logits.type));
}

void BiasAddGrad(Step& s) {
  s.Require(s.Attr<std::string>("data_format") != "NCHW" && s.In(0).rank() >= 2,
            "its channels come first");
  s.Return(Reduce(Opcode::kSum, s.In(0), FirstAxes(s.In(0).rank() - 1)));
}

void L2Loss(Step& s) {
  const Array x = s.In(0);
  s.Return(Reduce(Opcode::kSum, x * x, FirstAxes(x.rank())) * 0.5);
}

void TopKV2(Step& s) {
  Emitter& e = s.emitter();
  const int64_t k = s.Int(1);
  s.Require(s.Attr<bool>("sorted") || k == 1, "its order is left open");
  const Array keys = e.Copy(s.In(0));
  const Type wide =
      rows::ByteSize(keys.type) == 8 ? Type::kInt64 : Type::kInt32;
  const Array indices = e.New(wide, keys.shape, keys.varies());
  e.Emit(s.IsUsed(1) ? Opcode::kArgSort : Opcode::kSort, {keys, indices}, k);
  s.Return(keys.Slice(-1, 0, k));
  s.Return(Cast(indices.Slice(-1, 0, k), s.TypeAttr("index_type")));
}

}  // namespace

void AddReductionRules(Rules& rules) {
  rules.Add("Sum", Folding(Opcode::kSum));
  rules.Add("Prod", Folding(Opcode::kProduct));
  // True is -1.
  rules.Add({"Max", "All"}, Folding(Opcode::kLargest));
  rules.Add({"Min", "Any"}, Folding(Opcode::kSmallest));
  rules.Add("Mean", Reducing(Mean));
  rules.Add("EuclideanNorm", Reducing(EuclideanNorm));
  rules.Add("ArgMax", ArgBest(true));
  rules.Add("ArgMin", ArgBest(false));
  rules.Add("Cumsum", Cumulating(Opcode::kAdd, 0));
  rules.Add("Cumprod", Cumulating(Opcode::kMul, 1));
  rules.Add("Softmax", Softmax);
  rules.Add("LogSoftmax", LogSoftmax);
  rules.Add("SoftmaxCrossEntropyWithLogits", CrossEntropy);
  rules.Add("SparseSoftmaxCrossEntropyWithLogits", SparseCrossEntropy);
  rules.Add("BiasAddGrad", BiasAddGrad);
  rules.Add("L2Loss", L2Loss);
  rules.Add("TopKV2", TopKV2);
}

}  // namespace hoist::compiler
