
#include "hoist/converters/common/rules.h"
#include "hoist/converters/math/families.h"
#include "hoist/graph/ops/traits.h"

namespace hoist {
namespace {

absl::Status ConvertBroadcasting(Conversion& c) {
  return c.ReuseOp(AlignInputs(c));
}

absl::Status ConvertEquality(Conversion& c) {
  if (!c.Attr<bool>("incompatible_shape_error") &&
      !AlwaysBroadcast(c.InputType(0).shape, c.InputType(1).shape)) {
    return c.Decline(
        "it gives a scalar if its inputs do not broadcast, and they may not");
  }
  return c.ReuseOp(AlignInputs(c), {{"incompatible_shape_error", true}});
}

// The uniform terms are summed once, and then broadcast.
absl::Status ConvertAddN(Conversion& c) {
  std::vector<Value> batched;
  std::vector<Value> uniform;
  for (int i = 0; i < c.num_inputs(); ++i)
    (c.IsBatched(i) ? batched : uniform).push_back(c.Input(i));
  const auto sum = [&](const std::vector<Value>& terms) {
    return terms.size() == 1 ? terms[0] : c.Reuse(terms);
  };
  return c.Return(uniform.empty() ? c.Reuse(batched)
                                  : c.Add(sum(batched), sum(uniform)));
}

// The condition covers the first axes of the other two, not the last.
absl::Status ConvertSelect(Conversion& c) {
  if (c.InputRank(0) == 0 ||
      (c.IsBatched(0) && c.InputType(0).shape.SameAs(c.InputType(1).shape))) {
    return c.ReuseOp({c.Input(0), c.Batched(1), c.Batched(2)});
  }
  const Value ones = Repeated(c, c.Sub(c.RowRank(1), c.RowRank(0)), 1);
  const Value condition =
      c.Reshape(c.Input(0), c.Vector({c.ShapeOf(c.Input(0)), ones}));
  return c.Return(c.Select(condition, c.Input(1), c.Input(2)));
}

bool IsUniformScalar(const Conversion& c, int input) {
  return !c.IsBatched(input) && c.InputRank(input) == 0;
}

// For a kernel that does not broadcast, except for scalars. Gives the inputs
// one shape, but leaves uniform scalars alone from `first_scalar` on.
absl::Status ReuseOnOneShape(Conversion& c, int first_scalar) {
  Value shape = c.RowShape(0);
  for (int i = 1; i < c.num_inputs(); ++i) {
    if (c.InputRank(i) != 0 &&
        !c.InputType(i).shape.SameAs(c.InputType(0).shape))
      shape = c.Op("BroadcastArgs", {shape, c.RowShape(i)});
  }
  shape = c.Vector({c.rows(), shape});
  std::vector<Value> inputs = AlignInputs(c);
  for (int i = 0; i < c.num_inputs(); ++i) {
    if (i < first_scalar || !IsUniformScalar(c, i))
      inputs[i] = c.BroadcastTo(inputs[i], shape);
  }
  return c.ReuseOp(inputs);
}

absl::Status ConvertStringJoin(Conversion& c) { return ReuseOnOneShape(c, 0); }
absl::Status ConvertClipByValue(Conversion& c) { return ReuseOnOneShape(c, 1); }

// The gradient takes the shape of `a` for that of the result.
absl::Status ConvertBetainc(Conversion& c) { return ReuseOnOneShape(c, 1); }

// `pos` and `len` must have the same shape.
absl::Status ConvertSubstr(Conversion& c) {
  if (IsUniformScalar(c, 1) && IsUniformScalar(c, 2))
    return c.ReuseOp(BatchedThenUniform(c, 1));
  return ReuseOnOneShape(c, c.num_inputs());
}

absl::Status ConvertQuantizeAndDequantize(Conversion& c) {
  if (!c.Attr<bool>("range_given"))
    return c.Decline("it finds its range from the values of a row");
  const int64_t axis = c.Attr<int64_t>("axis");
  // Here -1 stands for no axis.
  if (axis == -1) return c.ReuseOp(BatchedThenUniform(c, 1));
  return c.ReuseOp(BatchedThenUniform(c, 1),
                   {{"axis", c.BatchedAxis(axis, c.InputRank(0))}});
}

absl::Status ConvertEnsureShape(Conversion& c) {
  return c.ReuseOp({c.Batched(0)},
                   {{"shape", c.Attr<Shape>("shape").Batched(Dim())}});
}

}  // namespace

void RegisterPointwise(LiftingRegistry& registry) {
  for (const OpTraits& op : OpTable()) {
    if (!op.is_pointwise()) continue;
    registry.Add(op.name, op.layout == Layout::kBroadcasting
                              ? ConvertBroadcasting
                              : ConvertWithLeadingAxes);
  }
  registry.Add(
      {"Equal", "NotEqual"}, ConvertEquality,
      "without `incompatible_shape_error`, the shapes are known to broadcast");
  registry.Add("AddN", ConvertAddN);
  registry.Add("Select", ConvertSelect);
  registry.Add("Betainc", ConvertBetainc);
  registry.Add("ClipByValue", ConvertClipByValue);
  registry.Add("StringJoin", ConvertStringJoin);
  registry.Add("Substr", ConvertSubstr);
  registry.Add({"FakeQuantWithMinMaxVars", "FakeQuantWithMinMaxVarsPerChannel"},
               WithLeadingAxesOn(1), "`min` and `max` are uniform");
  registry.Add({"QuantizeAndDequantizeV2", "QuantizeAndDequantizeV3",
                "QuantizeAndDequantizeV4"},
               ConvertQuantizeAndDequantize, "the range is given, and uniform");
  registry.Add("EnsureShape", ConvertEnsureShape);
}

}  // namespace hoist
