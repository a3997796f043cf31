#include "hoist/converters/nn/windows.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "hoist/converters/common/folding.h"

namespace hoist {
namespace {

bool IsUnpadded(const Windows::Axis& axis) {
  return axis.padded == axis.size ||
         (axis.size.type().Int() &&
          axis.size.type().Int() == axis.padded.type().Int());
}

Value AtLeastZero(Builder& b, Value x) { return b.Op("Maximum", {x, 0}); }

}  // namespace

Windows::Windows(Conversion& c, Value input_sizes, Value filter_sizes) : b_(c) {
  const int rank = c.op().starts_with("Conv3D") ? 5 : 4;
  const auto padding = c.Attr<std::string>("padding");
  const auto strides = c.Attr<std::vector<int64_t>>("strides");
  const auto dilations = c.Attr<std::vector<int64_t>>("dilations");
  const auto margins = padding == "EXPLICIT"
                           ? c.Attr<std::vector<int64_t>>("explicit_paddings")
                           : std::vector<int64_t>(size_t{2} * rank);
  if (std::ssize(strides) != rank || std::ssize(dilations) != rank ||
      std::ssize(margins) != int64_t{2} * rank ||
      std::ranges::min(strides) < 1 || std::ranges::min(dilations) < 1 ||
      std::ranges::min(margins) < 0) {
    c.Decline("its strides, dilations or paddings are invalid").IgnoreError();
    return;
  }

  const Value n = c.Element(input_sizes, 0);
  axes_.push_back({n, c.Constant(0), n, c.Constant(1), n});
  for (int i = 0; i < rank - 2; ++i) {
    const size_t at = i + (ChannelAxis(c) == 1 ? 2 : 1);
    Axis axis{.size = c.Element(input_sizes, at),
              .before = c.Constant(margins[2 * at]),
              .taps = c.Element(filter_sizes, i),
              .stride = strides[at],
              .dilation = dilations[at]};
    // How far the last tap lies from the first.
    const Value reach = c.Mul(c.Sub(axis.taps, 1), axis.dilation);
    if (padding == "SAME") {
      const Value spare = c.Op("FloorMod", {c.Sub(axis.size, 1), axis.stride});
      const Value margin = AtLeastZero(c, c.Sub(reach, spare));
      axis.before = c.Op("FloorDiv", {margin, 2});
      axis.padded = c.Add(axis.size, margin);
    } else if (padding == "EXPLICIT") {
      axis.padded = c.Add(c.Add(axis.size, axis.before), margins[2 * at + 1]);
    } else {
      axis.padded = axis.size;
    }
    const Value starts = AtLeastZero(c, c.Sub(axis.padded, reach));
    axis.steps =
        c.Op("FloorDiv", {c.Add(starts, axis.stride - 1), axis.stride});
    axes_.push_back(axis);
  }
}

Value Windows::Sizes(Value Axis::* size) const {
  Operands sizes;
  for (const Axis& axis : axes_) sizes.emplace_back(axis.*size);
  return b_.Vector(sizes);
}

Value Windows::Pad(Value images) const {
  if (std::ranges::all_of(axes_, IsUnpadded)) return images;
  Operands margins = {0, 0};
  for (const Axis& axis : axes_) {
    margins.emplace_back(axis.before);
    margins.emplace_back(b_.Sub(b_.Sub(axis.padded, axis.size), axis.before));
  }
  margins.insert(margins.end(), 2, 0);
  return b_.Op("Pad", {images, b_.Reshape(b_.Vector(margins), {-1, 2})});
}

Value Windows::Unpad(Value images) const {
  if (std::ranges::all_of(axes_, IsUnpadded)) return images;
  return b_.Op("Slice", {images, b_.Vector({0, Sizes(&Axis::before), 0}),
                         b_.Vector({-1, Sizes(&Axis::size), -1})});
}

Value Windows::Pixels() const {
  // Extends positions in the axes so far by `count` places in one more.
  const auto extend = [&](Value outer, Value size, Value count, int64_t step) {
    const Value scaled = b_.ExpandDims(b_.Mul(outer, size), 1);
    return b_.Reshape(b_.Add(scaled, b_.Mul(b_.Range(0, count), step)), {-1});
  };
  Value corners = b_.Vector({0});
  Value offsets = corners;
  for (const Axis& axis : axes_) {
    corners = extend(corners, axis.padded, axis.steps, axis.stride);
    offsets = extend(offsets, axis.padded, axis.taps, axis.dilation);
  }
  return b_.Add(b_.ExpandDims(corners, 1), offsets);
}

bool Windows::IsPointwise() const {
  return std::ranges::all_of(axes_, [](const Axis& axis) {
    return axis.taps.type().Int() == 1 && axis.stride == 1;
  });
}

}  // namespace hoist
