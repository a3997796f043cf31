#include "hoist/vectorization/schedule/windows.h"

#include <cstdint>
#include <vector>

#include "hoist/graph/ops/strided_slice.h"

namespace hoist {
namespace {

Value StartOf(Builder& b, const Node& slice, const SliceWindow& window) {
  return b.Element(slice.inputs[1], window.entry);
}

}  // namespace

Value WindowsFit(Builder& b, const Node& slice,
                 const std::vector<SliceWindow>& windows) {
  Value fit = b.Constant(1, DType::kBool);
  for (const SliceWindow& window : windows) {
    const Value start = StartOf(b, slice, window);
    const Value last =
        b.Cast(b.Sub(b.DimOf(slice.inputs[0], window.axis), window.length),
               start.dtype());
    fit = b.Op("LogicalAnd",
               {fit, b.Op("LogicalAnd", {b.Op("GreaterEqual", {start, 0}),
                                         b.Op("LessEqual", {start, last})})});
  }
  return fit;
}

Value TakeWindows(Builder& b, const Node& slice,
                  const std::vector<SliceWindow>& windows) {
  const Value x = slice.inputs[0];
  const DType dtype = slice.inputs[1].dtype();
  Operands begin(x.rank(), 0);
  std::vector<int64_t> size(x.rank(), -1);
  SliceMasks masks = SliceMasks::FromAttrs(slice.attrs);
  for (const SliceWindow& window : windows) {
    begin[window.axis] = StartOf(b, slice, window);
    size[window.axis] = window.length;
    masks.begin |= int64_t{1} << window.entry;
    masks.end |= int64_t{1} << window.entry;
  }
  const Value box = b.Op("Slice", {x, b.Cast(b.Vector(begin), dtype), size});
  return b.Op("StridedSlice",
              {box, slice.inputs[1], slice.inputs[2], slice.inputs[3]},
              masks.ToAttrs());
}

}  // namespace hoist
