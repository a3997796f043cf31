// Ops that take or put parts of a tensor.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "hoist/graph/ops/shape_rules/rules.h"
#include "hoist/graph/ops/strided_slice.h"

namespace hoist {
namespace {

// The positions that a slice takes along one axis.
struct Span {
  Dim first;
  Dim stride;
  Dim count;
};

Span SpanOf(const ShapeContext& c, const SliceStep& step) {
  const Dim size = c.In(0).dim(step.axis);
  if (step.kind == SliceStep::Kind::kWhole) return {0, 1, size};
  const Dim begin = c.Element(1, step.entry);
  const Dim end = c.Element(2, step.entry);
  const Dim stride = c.Element(3, step.entry);
  if (step.kind == SliceStep::Kind::kIndex) {
    return {!begin.known()      ? Dim()
            : begin.value() < 0 ? begin + size
                                : begin,
            1, 1};
  }
  if (!step.has_begin && !step.has_end && stride == -1)
    return {size - 1, -1, size};
  if ((!step.has_begin || begin == 0) && (!step.has_end || end.SameAs(size)) &&
      stride == 1)
    return {0, 1, size};
  if (!size.known() || !stride.known() || stride == 0 ||
      (step.has_begin && !begin.known()) || (step.has_end && !end.known())) {
    return {};
  }
  const bool forwards = stride.value() > 0;
  const int64_t low = forwards ? 0 : -1;
  const int64_t high = forwards ? size.value() : size.value() - 1;
  const auto place = [&](Dim position) {
    return std::clamp(
        position.value() + (position.value() < 0 ? size.value() : 0), low,
        high);
  };
  const int64_t first = step.has_begin ? place(begin) : forwards ? low : high;
  const int64_t last = step.has_end ? place(end) : forwards ? high : low;
  const int64_t distance = forwards ? last - first : first - last;
  return {first, stride,
          distance <= 0 ? 0 : (distance - 1) / std::abs(stride.value()) + 1};
}

void TakeElements(ShapeContext& c, const Span& span) {
  if (c.In(0).rank() != 1 || !c.Type(0).elements || !span.first.known() ||
      span.count.value() < 0 || span.count.value() > kMaxKnownElements) {
    return;
  }
  Dims elements(span.count.value());
  for (int i = 0; i < elements.size(); ++i)
    elements[i] = c.Element(0, (span.first + span.stride * i).value());
  c.SetElements(std::move(elements));
}

void StridedSlice(ShapeContext& c) {
  const Dim entries = Merge(c.In(1).dim(0), c.In(3).dim(0));
  const auto steps = DecodeSlice(SliceMasks::FromAttrs(c.node().attrs),
                                 entries.value(), c.In(0).rank());
  if (!steps) return;
  Dims dims;
  Span span;
  for (const SliceStep& step : *steps) {
    if (step.kind == SliceStep::Kind::kNewAxis) {
      dims.push_back(1);
      continue;
    }
    span = SpanOf(c, step);
    if (step.kind != SliceStep::Kind::kIndex) dims.push_back(span.count);
  }
  c.Set(std::move(dims));
  TakeElements(c, span);
}

void Slice(ShapeContext& c) {
  std::optional<Dims> sizes = c.Elements(2);
  if (!sizes) return c.Set(Shape::OfRank(c.In(0).rank()));
  for (int i = 0; i < sizes->size(); ++i) {
    if ((*sizes)[i] == -1) (*sizes)[i] = c.In(0).dim(i) - c.Element(1, i);
  }
  c.Set(*sizes);
  if (sizes->size() == 1) TakeElements(c, {c.Element(1), 1, sizes->front()});
}

Shape Gathered(const Shape& params, const Shape& indices,
               std::optional<int64_t> axis, int64_t batch_dims) {
  if (batch_dims < 0) batch_dims += indices.rank();
  if (!params.has_rank() || batch_dims < 0 || batch_dims > indices.rank())
    return {};
  // The kernel takes axis 0 to mean the first axis that is not a batch axis.
  const std::optional<int> index = axis == 0 ? params.Axis(batch_dims)
                                   : axis    ? params.Axis(*axis)
                                             : std::nullopt;
  if (!index)
    return Shape::OfRank(params.rank() + indices.rank() - 1 - batch_dims);
  return Shape(
      Concatenate({Subrange(params.dims(), 0, index),
                   Subrange(indices.dims(), static_cast<int>(batch_dims)),
                   Subrange(params.dims(), *index + 1)}));
}

void Gather(ShapeContext& c) {
  c.Set(Gathered(c.In(0), c.In(1), c.num_inputs() > 2 ? c.Int(2) : 0,
                 c.Attr<int64_t>("batch_dims")));
  if (c.In(0).rank() != 1 || !c.Type(0).elements || !c.Type(1).elements) return;
  Dims elements = *c.Type(1).elements;
  for (Dim& element : elements) element = c.Element(0, element.value());
  c.SetElements(std::move(elements));
}

void ResourceGather(ShapeContext& c) {
  if (const HandleType* variable =
          HandleOf(c.Type(0), HandleType::Kind::kVariable)) {
    c.Set(Gathered(variable->item.shape, c.In(1), 0,
                   c.Attr<int64_t>("batch_dims")));
  }
}

void GatherNd(ShapeContext& c) {
  const int64_t depth = c.In(1).dim(-1).value();
  if (depth < 0 || depth > c.In(0).rank()) return;
  c.Set(Concatenate({Subrange(c.In(1).dims(), 0, -1),
                     Subrange(c.In(0).dims(), static_cast<int>(depth))}));
}

void Where(ShapeContext& c) { c.Set(Dims{Dim(), c.In(0).rank()}); }

void Unique(ShapeContext& c) {
  c.SetAll(Shape::OfRank(1));
  c.Set(1, Shape::Vector(c.In(0).dim(0)));
}

void DynamicPartition(ShapeContext& c) {
  const int cut = c.In(1).rank();
  if (cut >= 0 && c.In(0).rank() >= cut)
    c.SetAll(Shape(Concatenate({{Dim()}, Subrange(c.In(0).dims(), cut)})));
}

void UnravelIndex(ShapeContext& c) {
  if (c.In(0).rank() == 0 || c.In(0).rank() == 1)
    c.Set(Concatenate({{c.In(1).dim(0)}, c.In(0).dims()}));
}

void Diag(ShapeContext& c) {
  if (c.In(0).has_rank()) c.Set(Concatenate({c.In(0).dims(), c.In(0).dims()}));
}

void DiagPart(ShapeContext& c) {
  if (c.In(0).has_rank()) c.Set(Subrange(c.In(0).dims(), c.In(0).rank() / 2));
}

// The diagonals that input `k` names, and how many rows and columns the longest
// of them misses.
struct Band {
  Dims count;  // Empty for a single diagonal, which has no axis of its own.
  Dim rows_missed;
  Dim columns_missed;
};

std::optional<Band> BandOf(const ShapeContext& c) {
  if (c.num_inputs() == 1) return Band{{}, 0, 0};
  const auto k = c.Ints(1);
  if (!k || k->empty() || k->front() > k->back()) return std::nullopt;
  const Dim count = Dim(k->back()) - k->front() + 1;
  return Band{count == 1 ? Dims() : Dims{count},
              Dim(0) - std::min<int64_t>(k->back(), 0),
              std::max<int64_t>(k->front(), 0)};
}

void MatrixDiag(ShapeContext& c) {
  const std::optional<Band> band = BandOf(c);
  const int own_axes = band && band->count.empty() ? 1 : 2;
  if (!band || c.In(0).rank() < own_axes) return;
  const Dim least_rows = c.In(0).dim(-1) + band->rows_missed;
  const Dim least_columns = c.In(0).dim(-1) + band->columns_missed;
  Dim rows = c.num_inputs() == 1 ? -1 : c.Element(2);
  Dim columns = c.num_inputs() == 1 ? -1 : c.Element(3);
  // A size of -1 is as small as can be, but two of them make a square.
  if (rows == -1 && columns == -1) {
    rows = columns = band->rows_missed == 0 ? least_columns : least_rows;
  } else if (rows == -1) {
    rows = columns == Dim() ? Dim() : least_rows;
  } else if (columns == -1) {
    columns = rows == Dim() ? Dim() : least_columns;
  }
  c.Set(Concatenate({Subrange(c.In(0).dims(), 0, -own_axes), {rows, columns}}));
}

void MatrixDiagPart(ShapeContext& c) {
  const std::optional<Band> band = BandOf(c);
  if (!band || c.In(0).rank() < 2) return;
  const Dim rows = c.In(0).dim(-2) - band->rows_missed;
  const Dim columns = c.In(0).dim(-1) - band->columns_missed;
  const Dim length = rows.known() && columns.known()
                         ? std::min(rows.value(), columns.value())
                         : Join(rows, columns);
  c.Set(Concatenate({Subrange(c.In(0).dims(), 0, -2), band->count, {length}}));
}

}  // namespace

void AddSlicingRules(ShapeRules& rules) {
  rules.Add("StridedSlice", StridedSlice);
  rules.Add("StridedSliceGrad", [](ShapeContext& c) { c.Set(c.ShapeFrom(0)); });
  rules.Add("Slice", Slice);
  rules.Add({"Gather", "GatherV2"}, Gather);
  rules.Add("ResourceGather", ResourceGather);
  rules.Add("GatherNd", GatherNd);
  rules.Add("Where", Where);
  rules.Add({"Unique", "UniqueWithCounts"}, Unique);
  rules.Add("ListDiff", [](ShapeContext& c) { c.SetAll(Shape::OfRank(1)); });
  rules.Add("DynamicPartition", DynamicPartition);
  rules.Add("ScatterNd", [](ShapeContext& c) { c.Set(c.ShapeFrom(2)); });
  rules.Add("UnravelIndex", UnravelIndex);
  rules.Add("Diag", Diag);
  rules.Add("DiagPart", DiagPart);
  rules.Add({"MatrixDiag", "MatrixDiagV2", "MatrixDiagV3"}, MatrixDiag);
  rules.Add({"MatrixDiagPart", "MatrixDiagPartV2", "MatrixDiagPartV3"},
            MatrixDiagPart);
}

}  // namespace hoist
