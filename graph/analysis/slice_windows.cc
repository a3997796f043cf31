#include "hoist/graph/analysis/slice_windows.h"

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "hoist/graph/ir/equivalence.h"
#include "hoist/graph/ops/strided_slice.h"

namespace hoist {
namespace {

// An integer as base * scale + offset.
struct Linear {
  Value base;
  Dim scale = 1;
  Dim offset = 0;
};

Linear AsLinear(Value x, int steps = 4) {
  const Node& node = *SkipIdentities(x).node();
  const bool adds = node.Is("AddV2") || node.Is("Add");
  if (steps == 0 || (!adds && !node.Is("Sub") && !node.Is("Mul")))
    return {SkipIdentities(x)};
  const int side = node.inputs[0].type().Int() && !node.Is("Sub") ? 0 : 1;
  const std::optional<int64_t> number = node.inputs[side].type().Int();
  if (!number) return {SkipIdentities(x)};
  const auto [base, scale, offset] = AsLinear(node.inputs[1 - side], steps - 1);
  if (node.Is("Mul")) return {base, scale * *number, offset * *number};
  return {base, scale, adds ? offset + *number : offset - *number};
}

// By how much `end` is above `begin`, if that is the same in all rows.
Dim Distance(Value begin, Value end) {
  const Linear from = AsLinear(begin);
  const Linear to = AsLinear(end);
  return from.scale.SameAs(to.scale) && ComputeSame(from.base, to.base)
             ? to.offset - from.offset
             : Dim();
}

}  // namespace

std::vector<SliceWindow> WindowsOf(const Node& node) {
  if (!node.Is("StridedSlice")) return {};
  const Node& begin = *SkipIdentities(node.inputs[1]).node();
  const Node& end = *SkipIdentities(node.inputs[2]).node();
  const auto strides = node.inputs[3].type().Ints();
  if (!begin.Is("Pack") || !end.Is("Pack") || !strides ||
      begin.num_inputs() != strides->size() ||
      end.num_inputs() != strides->size())
    return {};
  const auto steps = DecodeSlice(SliceMasks::FromAttrs(node.attrs),
                                 std::ssize(*strides), node.inputs[0].rank());
  std::vector<SliceWindow> windows;
  for (const SliceStep& step : steps.value_or(std::vector<SliceStep>())) {
    if (step.kind != SliceStep::Kind::kRange || !step.has_begin ||
        !step.has_end || (*strides)[step.entry] != 1)
      continue;
    const int64_t length =
        Distance(begin.inputs[step.entry], end.inputs[step.entry]).value();
    if (length > 0 && length <= std::numeric_limits<int32_t>::max())
      windows.push_back({step.entry, step.axis, length});
  }
  return windows;
}

}  // namespace hoist
