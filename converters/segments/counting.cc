// All counting ends in DenseBincount, which counts each line of a matrix on its
// own, drops what is too high and fails on what is negative.

#include <bit>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "hoist/converters/common/ids.h"
#include "hoist/converters/common/rules.h"
#include "hoist/converters/segments/families.h"

namespace hoist {
namespace {

// Counts the matrix `bins`, with the weights that are the node's last input.
Value CountWeighted(Conversion& c, Value bins, Value size) {
  const int input = c.num_inputs() - 1;
  Value weights = c.Input(input);
  if (c.InputType(input).shape.NumElements() != 0) {
    // Empty weights stand for ones, and have to stay empty.
    const Value any = c.Op("Minimum", {c.Product(c.RowShape(input)), 1});
    weights = c.Reshape(c.Batched(input), c.Mul(c.ShapeOf(bins), any));
  } else if (c.IsBatched(input)) {
    // XLA takes empty weights only as a vector.
    weights = c.Zeros({0}, weights.dtype());
  }
  return c.Op("DenseBincount", {bins, c.Cast(size, bins.dtype()), weights},
              {{"binary_output", c.Attr<bool>("binary_output")}});
}

// The input as a matrix with one line for each row.
Value Flattened(Conversion& c, int input) {
  return c.Reshape(c.Batched(input),
                   c.Vector({c.rows(), c.Product(c.RowShape(input))}));
}

absl::Status ConvertBincount(Conversion& c) {
  return c.Return(CountWeighted(c, Flattened(c, 0), SharedSize(c, 1, -1)));
}

absl::Status ConvertDenseBincount(Conversion& c) {
  const Value size = SharedSize(c, 1, -1);
  const Value leading = c.Vector({c.rows(), c.Subvector(c.RowShape(0), 0, -1)});
  const Value length = c.Product(c.Subvector(c.RowShape(0), -1));
  const Value bins =
      c.Reshape(c.Batched(0), c.Vector({c.Product(leading), length}));
  return c.Return(
      c.Reshape(CountWeighted(c, bins, size), c.Vector({leading, size})));
}

// Counts each of `values` in its `line`, of which a row has `lines`.
Value CountByLine(Conversion& c, Value values, Value line, Value lines,
                  Value size) {
  const Value wide = c.Cast(values, DType::kInt64);
  const Value width = c.Cast(size, DType::kInt64);
  const Value height = c.Cast(lines, DType::kInt64);
  const Value total = c.Mul(height, width);
  const Value cell = c.Select(c.Op("Less", {wide, width}),
                              c.Add(c.Mul(line, width), wide), total);
  const Value valid = c.Op(
      "LogicalAnd", {c.Op("GreaterEqual", {c.Op("Minimum", {wide, line}), 0}),
                     c.Op("Less", {line, height})});
  return c.Reshape(CountWeighted(c, c.Select(valid, cell, -1), total),
                   c.Vector({c.rows(), c.Cast(lines, DType::kInt32), size}));
}

absl::Status ConvertSparseBincount(Conversion& c) {
  const Dim rank =
      Merge(c.InputType(2).shape.dim(0), c.InputType(0).shape.dim(1));
  if (!rank.known()) return c.Decline("the rank of its input is not known");
  const Value size = SharedSize(c, 3, -1);
  if (rank == 1) return c.Return(CountWeighted(c, c.Batched(1), size));
  return c.Return(CountByLine(c, c.Batched(1), c.Gather(c.Input(0), 0, -1),
                              c.Element(c.Uniform(2), 0), size));
}

absl::Status ConvertRaggedBincount(Conversion& c) {
  const Value values = Flattened(c, 1);
  const Value places = c.Cast(c.Range(0, c.DimOf(values, 1)), DType::kInt64);
  const bool batched = c.IsBatched(0);
  const Value splits = batched ? c.Input(0) : c.ExpandDims(c.Input(0), 0);
  const Value next =
      c.Op("UpperBound",
           {splits, batched ? c.Tile(places) : c.ExpandDims(places, 0)},
           {{"out_type", DType::kInt64}});
  return c.Return(CountByLine(c, values, c.Sub(next, 1),
                              c.Sub(c.DimOf(splits, 1), 1),
                              SharedSize(c, 2, -1)));
}

// The width of a histogram's bins, if the kernel's is exactly a whole number.
std::optional<int64_t> WholeWidth(int64_t low, int64_t high, int64_t bins) {
  if (!std::in_range<int32_t>(low) || !std::in_range<int32_t>(high) ||
      !std::in_range<int32_t>(high - low) || low >= high || bins < 1 ||
      (high - low) % bins != 0) {
    return std::nullopt;
  }
  const auto real = [](int64_t n) { return static_cast<double>(n); };
  const int64_t width = (high - low) / bins;
  if (real(high) / real(bins) - real(low) / real(bins) != real(width))
    return std::nullopt;
  return width;
}

Value BinsInIntegers(Conversion& c, Value values, int64_t low, int64_t high,
                     int64_t width) {
  Value offset = c.Op("ClipByValue", {values, low, high - 1});
  if (low != 0) offset = c.Sub(offset, low);
  if (width == 1) return offset;
  const auto bits = static_cast<uint64_t>(width);
  return std::has_single_bit(bits)
             ? c.Op("RightShift", {offset, std::countr_zero(bits)})
             : c.Op("FloorDiv", {offset, width});
}

// Rounds as the kernel does at every step, so that a value on an edge falls to
// the same side. Grappler would turn a RealDiv by a constant into a product.
Value BinsInDoubles(Conversion& c, Value values, Value count) {
  const auto real = [&](Value x) { return c.Cast(x, DType::kDouble); };
  const Value low = c.Gather(c.Input(1), {0}, -1);
  const Value high = c.Gather(c.Input(1), {1}, -1);
  const Value width = c.Sub(c.Op("DivNoNan", {real(high), real(count)}),
                            c.Op("DivNoNan", {real(low), real(count)}));
  const Value clipped = c.Op("Minimum", {c.Op("Maximum", {values, low}), high});
  const Value bins = c.Op("FloorDiv", {c.Sub(real(clipped), real(low)), width});
  // An empty range is an error, and so gets a negative bin.
  const Value last = c.Select(c.Op("Less", {low, high}), c.Sub(count, 1), -1);
  const Value capped =
      c.Cast(c.Op("Minimum", {bins, real(last)}), DType::kInt32);
  if (count.type().Int() > 1) return capped;
  // A single bin takes everything, even a NaN.
  return c.Select(c.Op("Equal", {count, 1}), last, capped);
}

absl::Status ConvertHistogram(Conversion& c) {
  const Value values = Flattened(c, 0);
  const Value count = c.Uniform(2);
  const auto range = c.InputType(1).Ints().value_or(std::vector<int64_t>());
  const std::optional<int64_t> width =
      range.size() == 2
          ? WholeWidth(range[0], range[1], count.type().Int().value_or(0))
          : std::nullopt;
  const Value bins = width
                         ? BinsInIntegers(c, values, range[0], range[1], *width)
                         : BinsInDoubles(c, values, count);
  return c.Return(c.Op("DenseBincount", {bins, c.Cast(count, bins.dtype()),
                                         c.Zeros({0}, c.OutputType(0).dtype)}));
}

}  // namespace

void RegisterCounting(LiftingRegistry& registry) {
  constexpr char kSameSize[] = "`size` is uniform, or clamped to a constant";
  registry.Add("Bincount", ConvertBincount, kSameSize);
  registry.Add("DenseBincount", ConvertDenseBincount, kSameSize);
  registry.Add("RaggedBincount", ConvertRaggedBincount, kSameSize);
  registry.Add("SparseBincount", ConvertSparseBincount,
               "`size` and `dense_shape` are uniform; the rank is known");
  registry.Add("HistogramFixedWidth", ConvertHistogram, "`nbins` is uniform");
}

}  // namespace hoist
