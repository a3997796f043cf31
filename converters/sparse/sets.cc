// Ops that take the last axis of a tensor for a set or a sequence.

#include <string>
#include <utility>
#include <vector>

#include "hoist/converters/sparse/entries.h"
#include "hoist/converters/sparse/families.h"

namespace hoist {
namespace {

// All elements of a dense input.
Entries DenseEntries(Lifting& c, int input) {
  const int rank = RankOfInput(c, input);
  const Padded x = c.PaddedInput(input);
  const Value exists =
      x.varying_axes().empty() ? c.Constant(1, DType::kBool) : x.Occupied(c);
  const Value places =
      c.Op("Where", {c.BroadcastTo(exists, c.ShapeOf(x.value()))});
  Entries entries =
      Entries::Split(c, places, c.Op("GatherNd", {x.value(), places}));
  for (int axis = 0; axis < rank; ++axis)
    entries.sizes.push_back(c.Cast(x.Size(c, axis), DType::kInt64));
  return entries;
}

Operands Both(Lifting& c, const Entries& a, const Entries& b) {
  if (a.rank() != b.rank() || a.rank() < 2)
    c.Fail(absl::UnimplementedError(
        "its operands do not have one rank of at least 2"));
  Operands inputs = a.AsOperands(c);
  for (Operand& operand : b.AsOperands(c)) inputs.push_back(std::move(operand));
  return inputs;
}

absl::Status ConvertSetOperation(Lifting& c) {
  const bool first_is_dense = c.op().starts_with("Dense");
  const int second = first_is_dense ? 1 : 3;
  const Entries a = first_is_dense ? DenseEntries(c, 0) : Entries::In(c, 0);
  const Entries b =
      c.num_inputs() == 2 ? DenseEntries(c, second) : Entries::In(c, second);
  const Value sets =
      c.Op("SparseToSparseSetOperation", Both(c, a, b),
           {{"set_operation", c.Attr<std::string>("set_operation")},
            {"validate_indices", c.Attr<bool>("validate_indices")}});
  if (!sets) return c.status();
  Entries result = Entries::Split(c, sets, sets.output(1));
  result.sizes = a.sizes;
  const Value last = c.Op(
      "UnsortedSegmentMax",
      {result.Coordinates(c, a.rank() - 1), result.indices.owners(), c.rows()});
  result.sizes.back() = c.Add(c.Op("Maximum", {last, -1}), 1);
  return c.ReturnLifted(result.AsOutputs(c));
}

absl::Status ConvertSetSize(Lifting& c) {
  const Entries x = Entries::In(c, 0);
  if (x.rank() < 2) return c.Decline("its input is a vector");
  return c.ReturnLifted({WithSizes(c, c.Reuse(x.AsOperands(c)),
                                   {x.sizes.begin(), x.sizes.end() - 1})});
}

absl::Status ConvertEditDistance(Lifting& c) {
  const Entries guess = Entries::In(c, 0);
  const Entries truth = Entries::In(c, 3);
  const Value distances = c.Reuse(Both(c, guess, truth));
  if (!distances) return c.status();
  std::vector<Value> sizes(guess.rank() - 1);
  for (int axis = 0; axis < sizes.size(); ++axis)
    sizes[axis] = c.Op("Maximum", {guess.sizes[axis], truth.sizes[axis]});
  return c.ReturnLifted({WithSizes(c, distances, sizes)});
}

}  // namespace

void RegisterSparseSets(Converters& converters) {
  LiftingRegistry& packed = converters.packed;
  converters.AddSource(packed,
                       {"DenseToDenseSetOperation", "DenseToSparseSetOperation",
                        "SparseToSparseSetOperation"},
                       ConvertSetOperation, kKnownRanks);
  converters.AddSource(packed, {"SetSize"}, ConvertSetSize, kKnownRanks);
  converters.AddSource(packed, {"EditDistance"}, ConvertEditDistance,
                       kKnownRanks);
}

}  // namespace hoist
