// Ops on the parts of sparse and ragged tensors.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hoist/graph/ops/shape_rules/rules.h"

namespace hoist {
namespace {

// The dense shape in that input, of a sparse tensor with those indices.
Shape DenseShape(const ShapeContext& c, int indices, int shape) {
  const Shape spelled = c.ShapeFrom(shape);
  return spelled.has_rank() ? spelled
                            : Shape::OfRank(c.In(indices).dim(1).value());
}

void SetDenseShape(ShapeContext& c, int output, const Shape& shape) {
  TensorType type{DType::kInt64,
                  Shape::Vector(shape.has_rank() ? Dim(shape.rank()) : Dim())};
  SetElements(type, shape.dims());
  c.SetType(output, std::move(type));
}

// The first outputs are the indices and values of `entries`, and any third is
// the dense shape.
void SetSparse(ShapeContext& c, const Shape& dense, Dim entries = Dim()) {
  c.Set(0, Shape(Dims{entries, dense.has_rank() ? Dim(dense.rank()) : Dim()}));
  c.Set(1, Shape::Vector(entries));
  SetDenseShape(c, 2, dense);
}

Shape WithoutLastAxis(const Shape& shape) {
  return shape.rank() > 0 ? Shape(Subrange(shape.dims(), 0, -1)) : Shape();
}

void SparseReshape(ShapeContext& c) {
  const Shape dense = c.ShapeFrom(2);
  c.Set(0, Shape(Dims{c.In(0).dim(0), c.In(2).dim(0)}));
  SetDenseShape(c, 1, dense);
}

void SparseConcat(ShapeContext& c) {
  SetSparse(c, Shape::OfRank(c.In(0).dim(1).value()));
}

void FillEmptyRows(ShapeContext& c) {
  c.Set(0, Shape(Dims{Dim(), c.In(0).dim(1)}));
  c.Set(1, Shape::OfRank(1));
  c.Set(2, Shape::Vector(c.Element(2)));
  c.Set(3, Shape::Vector(c.In(0).dim(0)));
}

Shape Reduced(const ShapeContext& c) {
  const Shape dense = DenseShape(c, 0, 2);
  const auto axes = c.Ints(3);
  if (!axes || !dense.has_rank()) return {};
  Dims dims;
  for (int axis = 0; axis < dense.rank(); ++axis) {
    if (std::ranges::none_of(
            *axes, [&](int64_t given) { return dense.Axis(given) == axis; })) {
      dims.push_back(dense.dim(axis));
    } else if (c.Attr<bool>("keep_dims")) {
      dims.push_back(1);
    }
  }
  return Shape(dims);
}

void SetOperation(ShapeContext& c) {
  const Shape groups = WithoutLastAxis(
      c.node().op->name.starts_with("Dense") ? c.In(0) : DenseShape(c, 0, 2));
  SetSparse(c, groups.has_rank() ? Shape(Concatenate({groups.dims(), {Dim()}}))
                                 : Shape());
}

void EditDistance(ShapeContext& c) {
  c.Set(WithoutLastAxis(Join(DenseShape(c, 0, 2), DenseShape(c, 3, 5))));
}

void Serialize(ShapeContext& c) {
  constexpr int kComponents = 3;
  c.Set(c.node().Is("SerializeSparse") ? Dims{kComponents}
                                       : Dims{c.Element(2), kComponents});
}

void Deserialize(ShapeContext& c) { SetSparse(c, Shape()); }

void ToVariant(ShapeContext& c) {
  c.Set(c.Attr<bool>("batched_input") && c.num_inputs() > 1
            ? Shape::Vector(c.In(0).dim(0) - 1)
        : c.Attr<bool>("batched_input") ? Shape::OfRank(1)
                                        : Shape::Scalar());
}

// All outputs but the last are splits, and that has items of shape `item`.
void SetRagged(ShapeContext& c, Dim lines, const Shape& item) {
  c.SetAll(Shape::OfRank(1));
  c.Set(0, Shape::Vector(lines + 1));
  c.Set(c.num_outputs() - 1, item.Batched(Dim()));
}

void RaggedGather(ShapeContext& c) {
  const int indices = c.num_inputs() - 1;
  SetRagged(c, c.In(indices).dim(0), c.In(indices - 1).Row());
}

void RaggedRange(ShapeContext& c) {
  const bool is_single =
      c.In(0).rank() == 0 && c.In(1).rank() == 0 && c.In(2).rank() == 0;
  SetRagged(c,
            is_single
                ? 1
                : Merge(c.In(0).dim(0), Merge(c.In(1).dim(0), c.In(2).dim(0))),
            Shape::Scalar());
}

void RaggedToSparse(ShapeContext& c) {
  const int levels = c.num_inputs() - 1;
  const Shape item = c.In(levels).Row();
  SetSparse(c, item.has_rank()
                   ? Shape(Concatenate(
                         {{c.In(0).dim(0) - 1}, Dims(levels), item.dims()}))
                   : Shape());
}

void RaggedToTensor(ShapeContext& c) {
  const auto kinds = c.Attr<std::vector<std::string>>("row_partition_types");
  if (kinds.empty() || c.In(1).rank() < 1) return;
  const bool has_count = kinds[0] == "FIRST_DIM_SIZE";
  const Dim lines = has_count                  ? c.Element(3)
                    : kinds[0] == "ROW_SPLITS" ? c.In(3).dim(0) - 1
                                               : Dim();
  Dims dims = Concatenate({{lines},
                           Dims(kinds.size() - (has_count ? 1 : 0)),
                           c.In(1).Row().dims()});
  for (int axis = 0; axis < dims.size() && c.In(0).rank() != 0; ++axis) {
    if (c.Element(0, axis) != -1) dims[axis] = c.Element(0, axis);
  }
  c.Set(std::move(dims));
}

void NGrams(ShapeContext& c) {
  c.Set(0, Shape::OfRank(1));
  c.Set(1, Shape::Vector(c.In(1).dim(0)));
}

}  // namespace

void AddCompositeRules(ShapeRules& rules) {
  rules.Add({"SparseAdd", "SparseSparseMaximum", "SparseSparseMinimum"},
            [](ShapeContext& c) { SetSparse(c, DenseShape(c, 0, 2)); });
  rules.Add({"SparseDenseCwiseAdd", "SparseDenseCwiseDiv",
             "SparseDenseCwiseMul", "SparseSoftmax"},
            [](ShapeContext& c) { c.Set(Shape::Vector(c.In(1).dim(0))); });
  rules.Add("SparseReorder", [](ShapeContext& c) {
    SetSparse(c, DenseShape(c, 0, 2), c.In(1).dim(0));
  });
  rules.Add("SparseSlice", [](ShapeContext& c) {
    SetSparse(c, Shape::OfRank(DenseShape(c, 0, 2).rank()));
  });
  rules.Add("SparseReshape", SparseReshape);
  rules.Add("SparseConcat", SparseConcat);
  rules.Add("SparseFillEmptyRows", FillEmptyRows);
  rules.Add({"SparseReduceMax", "SparseReduceSum"},
            [](ShapeContext& c) { c.Set(Reduced(c)); });
  rules.Add({"SparseReduceMaxSparse", "SparseReduceSumSparse"},
            [](ShapeContext& c) { SetSparse(c, Reduced(c)); });
  rules.Add({"DenseToDenseSetOperation", "DenseToSparseSetOperation",
             "SparseToSparseSetOperation"},
            SetOperation);
  rules.Add("SetSize", [](ShapeContext& c) {
    c.Set(WithoutLastAxis(DenseShape(c, 0, 2)));
  });
  rules.Add("EditDistance", EditDistance);
  rules.Add({"SerializeManySparse", "SerializeSparse"}, Serialize);
  rules.Add("DeserializeSparse", Deserialize);

  rules.Add("RaggedTensorToVariant", ToVariant);
  rules.Add("RaggedTensorFromVariant",
            [](ShapeContext& c) { SetRagged(c, Dim(), Shape()); });
  rules.Add("RaggedGather", RaggedGather);
  rules.Add("RaggedRange", RaggedRange);
  rules.Add("RaggedTensorToSparse", RaggedToSparse);
  rules.Add("RaggedTensorToTensor", RaggedToTensor);
  rules.Add("StringNGrams", NGrams);
}

}  // namespace hoist
