// Ops that pad or crop a tensor, and those that cut it into blocks.

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "hoist/graph/ops/shape_rules/rules.h"

namespace hoist {
namespace {

// A sum of integers, whose unknown terms may cancel: padding by `i` and `n - i`
// adds `n`. It finds the terms by following how each integer was computed.
class LinearSum {
 public:
  void Add(Dim term, int sign) {
    if (term.is_symbol()) {
      symbols_[term] += sign;
    } else {
      number_ = number_ + term * sign;
    }
  }

  // Adds the element of `tensor` at `index`, in row-major order.
  void Add(Value tensor, int64_t index, int sign) {
    const auto& elements = tensor.type().elements;
    if (elements && index < std::ssize(*elements) &&
        (*elements)[index] != Dim()) {
      Add((*elements)[index], sign);
    } else if (--steps_left_ < 0 || !Expand(*tensor.node(), index, sign)) {
      unknowns_[{tensor, index}] += sign;
    }
  }

  Dim Total() const {
    Dim total = number_;
    int terms = 0;
    for (const auto& [element, factor] : unknowns_) {
      if (factor != 0) return {};
    }
    for (const auto& [symbol, factor] : symbols_) {
      terms += factor != 0 ? 1 : 0;
      total = total + symbol * factor;
    }
    return terms > 1 ? Dim() : total;
  }

 private:
  // Adds what an element of the result of `node` is made of, if that is known.
  bool Expand(const Node& node, int64_t index, int sign) {
    if (node.inputs.empty() || node.num_outputs() != 1) return false;
    if (node.Is("Identity") || node.Is("Reshape") || node.Is("ExpandDims") ||
        node.Is("Squeeze") || node.Is("Neg")) {
      Add(node.inputs[0], index, node.Is("Neg") ? -sign : sign);
      return true;
    }
    if (node.Is("Add") || node.Is("AddV2") || node.Is("Sub"))
      return ExpandArithmetic(node, index, sign);
    if (node.Is("Pack"))
      return ExpandJoin(node, node.Attr<int64_t>("axis"), index, sign);
    if (node.Is("ConcatV2"))
      return ExpandJoin(node, node.inputs.back().type().Int(), index, sign);
    return node.Is("StridedSlice") && ExpandIndexing(node, sign);
  }

  bool ExpandArithmetic(const Node& node, int64_t index, int sign) {
    const Dim count = node.types[0].shape.NumElements();
    if (node.num_inputs() != 2 || !count.known()) return false;
    const Dim left = node.inputs[0].shape().NumElements();
    const Dim right = node.inputs[1].shape().NumElements();
    if ((left != 1 && left != count) || (right != 1 && right != count))
      return false;
    Add(node.inputs[0], left == 1 ? 0 : index, sign);
    Add(node.inputs[1], right == 1 ? 0 : index, node.Is("Sub") ? -sign : sign);
    return true;
  }

  // For each position in the axes before `axis`, the result has one run of
  // elements from each input.
  bool ExpandJoin(const Node& node, std::optional<int64_t> axis, int64_t index,
                  int sign) {
    const Shape& shape = node.types[0].shape;
    const std::optional<int> split = axis ? shape.Axis(*axis) : std::nullopt;
    const int64_t count = shape.NumElements().value();
    if (!split || index >= count) return false;
    const int64_t runs =
        Shape(Subrange(shape.dims(), 0, split)).NumElements().value();
    const int64_t run = index / (count / runs);
    int64_t place = index % (count / runs);
    for (const Value input : node.inputs) {
      const int64_t length = (input.shape().NumElements() / runs).value();
      if (length < 0) return false;
      if (place < length) {
        Add(input, run * length + place, sign);
        return true;
      }
      place -= length;
    }
    return false;
  }

  // For `vector[k]`.
  bool ExpandIndexing(const Node& node, int sign) {
    if (node.num_inputs() != 4 || node.inputs[0].rank() != 1 ||
        node.types[0].shape.rank() != 0) {
      return false;
    }
    const int64_t index = node.inputs[1].type().Int().value_or(-1);
    if (index >= 0) Add(node.inputs[0], index, sign);
    return index >= 0;
  }

  Dim number_ = 0;
  absl::flat_hash_map<Dim, int> symbols_;
  absl::flat_hash_map<std::pair<Value, int64_t>, int> unknowns_;
  int steps_left_ = 64;
};

// `size` with both amounts in row `row` of the input `paddings` added or, for a
// `sign` of -1, taken away.
Dim Padded(const ShapeContext& c, Dim size, int paddings, int64_t row,
           int sign) {
  LinearSum sum;
  sum.Add(size, 1);
  sum.Add(c.node().inputs[paddings], 2 * row, sign);
  sum.Add(c.node().inputs[paddings], 2 * row + 1, sign);
  return sum.Total();
}

template <int kSign>
void Pad(ShapeContext& c) {
  const Shape shape = Merge(c.In(0), Shape::OfRank(c.In(1).dim(0).value()));
  if (!shape.has_rank()) return;
  Dims dims = shape.dims();
  for (int i = 0; i < shape.rank(); ++i)
    dims[i] = Padded(c, dims[i], 1, i, kSign);
  c.Set(std::move(dims));
}

// The size of a block along each spatial axis, if the input has those axes.
std::optional<Dims> BlockShape(ShapeContext& c) {
  std::optional<Dims> block = c.num_inputs() == 3
                                  ? c.Elements(1)
                                  : Dims(2, c.Attr<int64_t>("block_size"));
  if (block && std::ssize(*block) < c.In(0).rank()) return block;
  c.Set(Shape::OfRank(c.In(0).rank()));
  return std::nullopt;
}

void SpaceToBatch(ShapeContext& c) {
  const std::optional<Dims> block = BlockShape(c);
  if (!block) return;
  Dims dims = c.In(0).dims();
  for (int i = 0; i < block->size(); ++i) {
    dims[0] = dims[0] * (*block)[i];
    dims[i + 1] =
        Padded(c, dims[i + 1], c.num_inputs() - 1, i, 1) / (*block)[i];
  }
  c.Set(std::move(dims));
}

void BatchToSpace(ShapeContext& c) {
  const std::optional<Dims> block = BlockShape(c);
  if (!block) return;
  Dims dims = c.In(0).dims();
  for (int i = 0; i < block->size(); ++i) {
    dims[0] = dims[0] / (*block)[i];
    dims[i + 1] =
        Padded(c, dims[i + 1] * (*block)[i], c.num_inputs() - 1, i, -1);
  }
  c.Set(std::move(dims));
}

void DepthBlocks(ShapeContext& c) {
  const auto format = c.Attr<std::string>("data_format");
  const Shape shape =
      Merge(Shape::OfRank(format == "NCHW_VECT_C" ? 5 : 4), c.In(0));
  const bool to_depth = c.node().Is("SpaceToDepth");
  const Dim side = c.Attr<int64_t>("block_size");
  const int depth = format == "NHWC" ? 3 : 1;
  Dims dims = shape.dims();
  for (int i = 1; i < 4; ++i) {
    const Dim factor = i == depth ? side * side : side;
    dims[i] = (i == depth) == to_depth ? dims[i] * factor : dims[i] / factor;
  }
  c.Set(std::move(dims));
}

}  // namespace

void AddPaddingRules(ShapeRules& rules) {
  rules.Add({"MirrorPad", "Pad", "PadV2"}, Pad<1>);
  rules.Add("MirrorPadGrad", Pad<-1>);
  rules.Add({"SpaceToBatch", "SpaceToBatchND"}, SpaceToBatch);
  rules.Add({"BatchToSpace", "BatchToSpaceND"}, BatchToSpace);
  rules.Add({"DepthToSpace", "SpaceToDepth"}, DepthBlocks);
}

}  // namespace hoist
