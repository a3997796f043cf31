#include "hoist/graph/ops/strided_slice.h"

#include <cstdint>
#include <optional>
#include <vector>

namespace hoist {

SliceMasks SliceMasks::FromAttrs(const AttrMap& attrs) {
  return {attrs.Get<int64_t>("begin_mask"), attrs.Get<int64_t>("end_mask"),
          attrs.Get<int64_t>("ellipsis_mask"),
          attrs.Get<int64_t>("new_axis_mask"),
          attrs.Get<int64_t>("shrink_axis_mask")};
}

AttrMap SliceMasks::ToAttrs() const {
  return {{"begin_mask", begin},
          {"end_mask", end},
          {"ellipsis_mask", ellipsis},
          {"new_axis_mask", new_axis},
          {"shrink_axis_mask", shrink}};
}

SliceMasks SliceMasks::WithLeadingAxis() const {
  // The kernel reads the masks as int32.
  const auto shift = [](int64_t mask) { return (mask & 0x3fffffff) << 1; };
  return {shift(begin) | 1, shift(end) | 1, shift(ellipsis), shift(new_axis),
          shift(shrink)};
}

std::optional<std::vector<SliceStep>> DecodeSlice(const SliceMasks& masks,
                                                  int64_t entries, int rank) {
  using enum SliceStep::Kind;
  if (entries < 0 || entries > 31 || rank < 0) return std::nullopt;
  const auto has = [](int64_t mask, int entry) {
    return (mask >> entry & 1) != 0;
  };
  int whole = rank;
  for (int i = 0; i < entries; ++i)
    whole -= has(masks.ellipsis | masks.new_axis, i) ? 0 : 1;
  if (whole < 0) return std::nullopt;

  std::vector<SliceStep> steps;
  int axis = 0;
  const auto take_whole_axes = [&] {
    for (; whole > 0; --whole) steps.push_back({kWhole, -1, axis++});
  };
  for (int i = 0; i < entries; ++i) {
    if (has(masks.ellipsis, i)) {
      take_whole_axes();
    } else if (has(masks.new_axis, i)) {
      steps.push_back({kNewAxis, i});
    } else if (has(masks.shrink, i)) {
      steps.push_back({kIndex, i, axis++, true});
    } else {
      steps.push_back(
          {kRange, i, axis++, !has(masks.begin, i), !has(masks.end, i)});
    }
  }
  take_whole_axes();
  return steps;
}

}  // namespace hoist
