// Random ops that draw afresh each time: one larger draw serves all rows.

#include <cstdint>
#include <limits>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "hoist/converters/common/rules.h"
#include "hoist/converters/random/bits.h"
#include "hoist/converters/random/families.h"
#include "hoist/graph/module/module.h"
#include "hoist/graph/target/target.h"

namespace hoist {
namespace {

// For an op whose first input is the shape to draw.
absl::Status ConvertDraw(Conversion& c) {
  Operands inputs = BatchedThenUniform(c, 0);
  inputs[0] = c.Vector({c.rows(), c.Uniform(0)});
  return c.ReuseOp(inputs);
}

absl::Status ConvertUniformInt(Conversion& c) {
  if (!c.IsBatched(1) && !c.IsBatched(2)) return ConvertDraw(c);
  using Limits = std::numeric_limits<int64_t>;
  const Value shape = c.Uniform(0);
  const Value bits = c.Reuse({c.Vector({c.rows(), c.Product(shape)}),
                              c.Constant(Limits::min(), DType::kInt64),
                              c.Constant(Limits::max(), DType::kInt64)});
  const Value draws = WithinBounds(c, bits);
  return c.Return(c.Reshape(draws, c.Vector({c.rows(), shape})));
}

// The axes of the parameter come after those of `shape`.
absl::Status ConvertDrawForEachParameter(Conversion& c) {
  if (!c.IsBatched(1)) return ConvertDraw(c);
  const Value shape = c.Uniform(0);
  const Value draws = c.Reuse({shape, c.Input(1)});
  return c.Return(MoveToFront(c, draws, c.Op("Size", {shape})));
}

absl::Status ConvertMultinomial(Conversion& c) {
  const Value logits = c.Input(0);
  const Value samples = c.Uniform(1);
  if (c.IsBatched(0)) {
    return c.Return(
        UnfoldRows(c, c.Reuse({FoldRows(c, logits), samples}), logits));
  }
  const Value draws = c.Reuse({logits, c.Mul(c.rows(), samples)});
  const Value shape = c.Vector({c.DimOf(logits, 0), c.rows(), samples});
  return c.Return(c.Transpose(c.Reshape(draws, shape), {1, 0, 2}));
}

// A parameter has one value, or one for each place along the first axis.
absl::Status ConvertParameterizedTruncatedNormal(Conversion& c) {
  const Value shape = c.Cast(c.Uniform(0), DType::kInt32);
  const Value places = c.Element(shape, 0);
  const Value folded = c.Mul(c.rows(), places);
  Operands inputs = {c.Vector({folded, c.Subvector(shape, 1)})};
  for (int i = 1; i < c.num_inputs(); ++i) {
    Value parameter = c.Input(i);
    if (c.IsBatched(i))
      parameter =
          c.Reshape(parameter, c.Vector({c.rows(), c.Product(c.RowShape(i))}));
    if (parameter.rank() != 0) {
      parameter = c.Reshape(
          c.BroadcastTo(parameter, c.Vector({c.rows(), places})), {-1});
    }
    inputs.emplace_back(parameter);
  }
  return c.Return(c.Reshape(c.Reuse(inputs), c.Vector({c.rows(), shape})));
}

// Sorts by random keys, which as doubles all but never tie.
absl::Status ConvertShuffle(Conversion& c) {
  const int64_t limit = c.module().costs().longest_shuffle();
  if (c.InputRank(0) < 0) return c.Decline("the rank of its input is unknown");
  // The op passes no gradient.
  if (c.InputRank(0) == 0)
    return c.Return(c.Op("StopGradient", {c.Batched(0)}));
  if (c.InputType(0).shape.dim(0).value() > limit) {
    return c.Decline(absl::StrCat("it shuffles more than ", limit,
                                  " items, which is faster there"));
  }
  const Value length = c.Element(c.RowShape(0), 0);
  const Value keys = c.Op("RandomUniform", {c.Vector({c.rows(), length})},
                          {{"dtype", DType::kDouble},
                           {"seed", c.Attr<int64_t>("seed")},
                           {"seed2", c.Attr<int64_t>("seed2")}});
  const Value order = c.Op("TopKV2", {keys, length}).output(1);
  const int axis = c.IsBatched(0) ? 1 : 0;
  return c.Return(c.Op("StopGradient", {c.Gather(c.Input(0), order, axis,
                                                 /*batch_dims=*/axis)}));
}

}  // namespace

void RegisterStatefulRandom(LiftingRegistry& registry) {
  constexpr std::string_view kUniformShape = "`shape` is uniform";
  registry.Add({"RandomStandardNormal", "RandomUniform", "TruncatedNormal"},
               ConvertDraw, kUniformShape);
  registry.Add("RandomUniformInt", ConvertUniformInt, kUniformShape);
  registry.Add({"RandomGamma", "RandomPoissonV2"}, ConvertDrawForEachParameter,
               kUniformShape);
  registry.Add("ParameterizedTruncatedNormal",
               ConvertParameterizedTruncatedNormal, kUniformShape);
  registry.Add("Multinomial", ConvertMultinomial, "`num_samples` is uniform");
  registry.Add("RandomShuffle", ConvertShuffle,
               absl::StrCat("the rank is known; the length is not known to be "
                            "above ",
                            Target::Stock().costs.longest_shuffle()));
}

}  // namespace hoist
