#include <algorithm>
#include <vector>

#include "hoist/converters/packed/families.h"
#include "hoist/converters/packed/packed.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/graph/rewrite/gathers.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

// Gives the operands the same items, of which a row with one is repeated.
void BroadcastItems(Lifting& c, const std::vector<Packed*>& operands) {
  std::vector<Value> lengths;
  lengths.reserve(operands.size());
  for (const Packed* x : operands) lengths.push_back(x->lengths());
  const Packed common = Packed::OfLengths(c, BroadcastLength(c, lengths));
  for (Packed* x : operands) {
    const Value moves =
        c.Cast(c.Op("NotEqual", {x->lengths(), 1}), DType::kInt32);
    *x = common.WithValue(
        GatherDensely(c, x->value(), common.Count(c, x->Starts(c), moves)));
  }
}

// An input that is repeated along the items, for all of `model`'s.
Value Repeat(Lifting& c, int input, const Packed& model, int rank) {
  if (!c.IsBatched(input)) return c.Uniform(input);
  Value x = c.Batched(input);
  if (c.InputRank(input) == rank) x = c.Squeeze(x, {1});
  return RaiseRank(c, model.Spread(c, x), c.Constant(rank));
}

// For the ops that broadcast scalars at most.
void SpellOut(Lifting& c, Value items, std::vector<Value>& inputs) {
  const Value shape =
      c.Vector({c.DimOf(items, 0),
                c.sizes().ShapeVector(c, c.OutputType(0).shape.Row())});
  const auto is_scalar = [](Value input) { return input.rank() == 0; };
  if (std::all_of(inputs.begin() + 1, inputs.end(), is_scalar)) return;
  for (Value& input : inputs) {
    if (c.op() != "StringJoin" || !is_scalar(input))
      input = c.BroadcastTo(input, shape);
  }
}

absl::Status ConvertPackedPointwise(Lifting& c) {
  const int rank = c.OutputType(0).shape.rank();
  if (rank < 1 || IgnoresUnequalShapes(c)) return c.Decline(kMixesItems);
  std::vector<Packed> along(c.num_inputs());
  std::vector<Packed*> operands;
  Dim items;
  bool are_alike = true;
  for (int i = 0; i < c.num_inputs(); ++i) {
    const Shape& shape = c.InputType(i).shape;
    const bool is_packed = c.input(i).is_irregular();
    if (!shape.has_rank() ||
        (shape.rank() != rank && (is_packed || c.op() == "Select")))
      return c.Decline(kMixesItems);
    if (!is_packed && (shape.rank() < rank || shape.dim(0) == 1)) continue;
    operands.push_back(&(along[i] = c.PackedInput(i)));
    if (operands.size() == 1) items = shape.dim(0);
    are_alike &=
        shape.dim(0).SameAs(items) || along[i].HasLengthsOf(*operands[0]);
  }
  if (operands.empty()) return c.Decline(kMixesItems);
  if (!are_alike) BroadcastItems(c, operands);
  std::vector<Value> inputs(c.num_inputs());
  for (int i = 0; i < c.num_inputs(); ++i)
    inputs[i] = along[i].lengths() ? along[i].value()
                                   : Repeat(c, i, *operands[0], rank);
  if (!TraitsOf(c.node()).is_pointwise() && c.num_inputs() > 1)
    SpellOut(c, operands[0]->value(), inputs);
  return ReturnLike(c, *operands[0], c.Reuse(inputs));
}

}  // namespace

void RegisterPackedPointwise(LiftingRegistry& packed) {
  for (const OpTraits& op : OpTable()) {
    if (op.is_pointwise()) packed.Add(op.name, ConvertPackedPointwise);
  }
  packed.Add({"Betainc", "ClipByValue", "OnesLike", "Select", "StringJoin",
              "Substr", "ZerosLike"},
             ConvertPackedPointwise);
}

}  // namespace hoist
