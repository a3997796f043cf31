#include "hoist/graph/ops/preconditions.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "hoist/graph/ops/strided_slice.h"

namespace hoist {
namespace {

const Shape& In(const Node& node, int input) {
  return node.inputs[input].shape();
}

}  // namespace

bool Always(const Node&) { return true; }

bool AllSameShape(const Node& node) {
  return std::ranges::all_of(node.inputs, [&](Value input) {
    return input.shape().SameAs(In(node, 0));
  });
}

bool AllBroadcast(const Node& node) {
  Shape shape = In(node, 0);
  for (const Value input : absl::MakeConstSpan(node.inputs).subspan(1)) {
    if (!AlwaysBroadcast(shape, input.shape())) return false;
    shape = Broadcast(shape, input.shape());
  }
  return true;
}

bool HasValidAxes(const Node& node) {
  const auto axes = node.inputs[1].type().Ints();
  if (!axes || !In(node, 0).has_rank()) return false;
  absl::flat_hash_set<int> seen;
  return std::ranges::all_of(*axes, [&](int64_t axis) {
    const std::optional<int> index = In(node, 0).Axis(axis);
    return index && seen.insert(*index).second;
  });
}

bool ExpandsValidAxis(const Node& node) {
  const std::optional<int64_t> axis = node.inputs[1].type().Int();
  return axis == 0 || axis == -1 || (axis && node.types[0].shape.Axis(*axis));
}

bool KeepsElementCount(const Node& node) {
  const Shape& result = node.types[0].shape;
  return node.inputs[1].type().Ints() && result.IsFullyKnown() &&
         result.NumElements() == In(node, 0).NumElements();
}

bool SqueezesOnes(const Node& node) {
  return std::ranges::all_of(
      node.Attr<std::vector<int64_t>>("squeeze_dims"),
      [&](int64_t axis) { return In(node, 0).dim(axis) == 1; });
}

bool Packs(const Node& node) {
  return AllSameShape(node) && node.types[0].shape.has_rank();
}

bool Unpacks(const Node& node) {
  return In(node, 0).dim(node.Attr<int64_t>("axis")) == node.num_outputs();
}

bool Concatenates(const Node& node) {
  const Shape& result = node.types[0].shape;
  const std::optional<int64_t> axis = node.inputs.back().type().Int();
  for (int i = 0; axis && i + 1 < node.num_inputs(); ++i) {
    if (In(node, i).rank() != result.rank()) return false;
    for (int k = 0; k < result.rank(); ++k) {
      if (result.Axis(*axis) != k && !In(node, i).dim(k).SameAs(result.dim(k)))
        return false;
    }
  }
  return axis && result.Axis(*axis);
}

bool SlicesInRange(const Node& node) {
  const auto begin = node.inputs[1].type().Ints();
  const auto strides = node.inputs[3].type().Ints();
  const auto steps =
      DecodeSlice(SliceMasks::FromAttrs(node.attrs),
                  begin ? std::ssize(*begin) : -1, In(node, 0).rank());
  return steps && strides && strides->size() == begin->size() &&
         In(node, 2).SameAs(In(node, 1)) &&
         std::ranges::all_of(*steps, [&](const SliceStep& step) {
           if (step.kind != SliceStep::Kind::kIndex)
             return step.entry < 0 || (*strides)[step.entry] != 0;
           const int64_t size = In(node, 0).dim(step.axis).value();
           return (*strides)[step.entry] > 0 && (*begin)[step.entry] < size &&
                  (*begin)[step.entry] >= -size;
         });
}

bool Multiplies(const Node& node) {
  return In(node, 0).rank() == 2 && In(node, 1).rank() == 2 &&
         In(node, 0)
             .dim(node.Attr<bool>("transpose_a") ? 0 : 1)
             .SameAs(In(node, 1).dim(node.Attr<bool>("transpose_b") ? 1 : 0));
}

bool HasKnownResult(const Node& node) {
  return node.types[0].shape.IsFullyKnown() && In(node, 1).rank() == 0;
}
bool HasAxis(const Node& node) { return In(node, 0).rank() > 0; }

}  // namespace hoist
