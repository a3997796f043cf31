// Ops that tell the shape of a packed tensor, or join several.

#include <cstdint>
#include <optional>
#include <vector>

#include "hoist/converters/common/lengths.h"
#include "hoist/converters/packed/families.h"
#include "hoist/converters/packed/packed.h"

namespace hoist {
namespace {

// Each part's items go behind those of the parts before it, row by row.
absl::Status JoinItems(Lifting& c, const std::vector<Packed>& parts) {
  Value lengths = parts[0].lengths();
  for (const Packed& part : absl::MakeConstSpan(parts).subspan(1))
    lengths = c.Add(lengths, part.lengths());
  const Packed joined = Packed::OfLengths(c, lengths);
  Value start = joined.Starts(c);
  Operands inputs;
  for (const Packed& part : parts) {
    inputs.emplace_back(part.Count(c, start));
    start = c.Add(start, part.lengths());
  }
  for (const Packed& part : parts) inputs.emplace_back(part.value());
  return ReturnLike(c, joined, c.Op("DynamicStitch", inputs));
}

absl::Status ConvertPackedConcat(Lifting& c) {
  const int count = c.num_inputs() - 1;
  const std::optional<int64_t> given = c.InputType(count).Int();
  const std::optional<int> axis =
      given ? c.OutputType(0).shape.Axis(*given) : std::nullopt;
  if (!axis) return c.Decline("its axis is not known");
  std::vector<Packed> parts(count);
  for (int i = 0; i < count; ++i) parts[i] = AsPacked(c, i);
  if (*axis == 0) return JoinItems(c, parts);
  // Where it succeeds, the lengths are the same.
  Operands inputs;
  for (const Packed& part : parts) inputs.emplace_back(part.value());
  inputs.emplace_back(*axis);
  return ReturnLike(c, parts[0], c.Reuse(inputs));
}

}  // namespace

void RegisterPackedLayout(LiftingRegistry& packed) {
  packed.Add("ConcatV2", ConvertPackedConcat);
  packed.Add("Shape", ConvertOwnShape);
  packed.Add("Size", ConvertOwnSize);
}

}  // namespace hoist
