// Records with features of variable length.

#include <algorithm>
#include <utility>
#include <vector>

#include "hoist/converters/packed/families.h"
#include "hoist/converters/packed/lines.h"

namespace hoist {
namespace {

// For one record, a sparse feature is a vector, and a ragged one has no splits.
absl::Status ConvertParseExample(Lifting& c) {
  const auto dense = c.Attr<std::vector<Shape>>("dense_shapes");
  if (!std::ranges::all_of(dense, &Shape::IsFullyKnown))
    return c.Decline("it has a dense feature whose length is not fixed");
  const int rank = c.InputRank(0);
  if (rank != 0 && rank != 1) return c.Decline(kRankOfIrregular);
  const Strings records = StringsIn(c, 0);
  Operands inputs = {records.items.value(),
                     /*names=*/c.Zeros({0}, DType::kString)};
  for (int i = 2; i < c.num_inputs(); ++i) inputs.emplace_back(c.Uniform(i));
  const Value parsed = c.Reuse(inputs);

  std::vector<Lifted> outputs(c.num_outputs());
  const auto sparse =
      static_cast<int>(c.Attr<std::vector<DType>>("sparse_types").size());
  for (int i = 0; i < sparse; ++i) {
    std::vector<Lifted> parts =
        SplitMatrix(c, records, parsed.output(i), parsed.output(sparse + i));
    for (int part = 0; part < parts.size(); ++part) {
      if (rank == 0 && part != 1)
        parts[part] = parts[part].WithValue(
            c.Op("Slice", {parts[part].value(), {0, 1}, {-1, 1}}));
      outputs[part * sparse + i] = parts[part];
    }
  }
  int next = 3 * sparse;
  for (int i = 0; i < dense.size(); ++i, ++next) {
    outputs[next] = rank == 0
                        ? Batched{parsed.output(next)}
                        : Slots(c, records.count).Unfold(parsed.output(next));
  }
  const int ragged = (c.num_outputs() - next) / 2;
  for (int i = 0; i < ragged; ++i, ++next) {
    const Value splits = parsed.output(next + ragged);
    const std::vector<Lifted> own =
        SplitLines(c, records.count, {splits}, {parsed.output(next)});
    outputs[next] = own[1];
    outputs[next + ragged] =
        rank == 0 ? Uniform{c.Zeros({0}, splits.dtype())} : own[0];
  }
  return c.ReturnLifted(std::move(outputs));
}

}  // namespace

void RegisterRecords(Converters& converters) {
  converters.AddSource(converters.packed, {"ParseExampleV2"},
                       ConvertParseExample);
}

}  // namespace hoist
