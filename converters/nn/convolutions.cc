// With one filter for all rows, the rows are just more images. A filter for
// each row would be a grouped convolution, whose gradients TensorFlow's own CPU
// kernels lack, so it becomes a product of matrices: patches times filter.

#include <cstdint>
#include <vector>

#include "hoist/converters/common/folding.h"
#include "hoist/converters/nn/families.h"
#include "hoist/converters/nn/windows.h"
#include "hoist/graph/module/module.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

using Axis = Windows::Axis;

// The operands and results of a convolution as matrices, one for each row and
// group of channels. A uniform operand has one row, which broadcasts.
class Matrices {
 public:
  Matrices(Conversion& c, Value input_sizes, Value filter_sizes)
      : c_(c),
        windows_(c, input_sizes, filter_sizes),
        filter_sizes_(filter_sizes),
        channels_(c.Element(input_sizes, ChannelAxis(c))),
        depth_(c.Element(filter_sizes, -2)),
        features_(c.Element(filter_sizes, -1)),
        groups_(c.Op("FloorDiv", {channels_, c.Op("Maximum", {depth_, 1})})),
        patch_size_(c.Mul(windows_.Count(&Axis::taps), depth_)) {}

  // [rows, groups, windows, taps * depth]
  Value Patches(int input) {
    const Value pixels = Grouped(windows_.Pad(Images(input)),
                                 windows_.Count(&Axis::padded), channels_);
    if (windows_.IsPointwise()) return pixels;
    const Value patches = c_.Gather(pixels, windows_.Pixels(), 2);
    return c_.Reshape(patches,
                      c_.Vector({c_.DimsOf(pixels, 0, 2),
                                 windows_.Count(&Axis::steps), patch_size_}));
  }
  // [rows, groups, taps * depth, features of a group]
  Value Filter(int input) {
    return Grouped(WithRows(input), patch_size_, features_);
  }
  // [rows, groups, windows, features of a group]
  Value Features(int input) {
    return Grouped(Images(input), windows_.Count(&Axis::steps), features_);
  }

  // These are the adjoints of the three above, in the node's dtype and format.
  Value FromPatches(Value patches) {
    const Value pixels = c_.Reshape(windows_.Pixels(), {-1});
    const Value reads = c_.Reshape(
        patches, c_.Vector({c_.rows(), groups_, c_.ShapeOf(pixels), depth_}));
    const Value sums =
        c_.Op("UnsortedSegmentSum", {c_.Transpose(reads, {2, 0, 1, 3}), pixels,
                                     windows_.Count(&Axis::padded)});
    const Value images = c_.Reshape(
        c_.Transpose(sums, {1, 0, 2, 3}),
        c_.Vector({c_.rows(), windows_.Sizes(&Axis::padded), channels_}));
    return FromImages(windows_.Unpad(images));
  }
  Value FromFilter(Value filter) {
    return c_.Cast(Ungrouped(filter, filter_sizes_), c_.OutputType(0).dtype);
  }
  Value FromFeatures(Value features) {
    return FromImages(Ungrouped(
        features, c_.Vector({windows_.Sizes(&Axis::steps), features_})));
  }

 private:
  Value WithRows(int input) {
    const Value x = Widened(c_, c_.Input(input));
    return c_.IsBatched(input) ? x : c_.ExpandDims(x, 0);
  }

  Value Images(int input) {
    if (ChannelAxis(c_) == -1) return WithRows(input);
    return c_.Transpose(WithRows(input),
                        c_.Vector({0, 1, c_.Range(3, last_axis() + 1), 2}));
  }
  Value FromImages(Value images) {
    images = c_.Cast(images, c_.OutputType(0).dtype);
    if (ChannelAxis(c_) == -1) return images;
    return c_.Transpose(
        images, c_.Vector({0, 1, last_axis(), c_.Range(2, last_axis())}));
  }
  int64_t last_axis() const { return std::ssize(windows_.axes()) + 1; }

  // Takes each row of `x` as a matrix, and deals its columns out to the groups.
  Value Grouped(Value x, Value height, Value width) {
    const Value rows = c_.DimOf(x, 0);
    if (groups_.type().Int() == 1)
      return c_.Reshape(x, c_.Vector({rows, 1, height, width}));
    const Value share = c_.Op("FloorDiv", {width, groups_});
    return c_.Transpose(
        c_.Reshape(x, c_.Vector({rows, height, groups_, share})), {0, 2, 1, 3});
  }
  Value Ungrouped(Value x, Value row_sizes) {
    if (groups_.type().Int() != 1) x = c_.Transpose(x, {0, 2, 1, 3});
    return c_.Reshape(x, c_.Vector({c_.rows(), row_sizes}));
  }

  Conversion& c_;
  Windows windows_;
  Value filter_sizes_;
  // Channels of the input, of one of its groups, and of the output.
  Value channels_;
  Value depth_;
  Value features_;
  Value groups_;
  Value patch_size_;
};

// With one channel the matrices would be vectors, gathered number by number.
bool SuitsShiftedProducts(const Conversion& c) {
  const Shape& input = c.InputType(0).shape;
  const Shape& filter = c.InputType(1).shape;
  const int64_t taps = filter.NumElements().value();
  return input.IsFullyKnown() && input.dim(ChannelAxis(c)) == 1 &&
         filter.dim(-1) == 1 && filter.dim(-2) == 1 && taps >= 1 &&
         c.module().costs().UnrollsFilter(taps) &&
         c.OutputType(0).shape.NumElements().value() > 0;
}

// The sum over the taps of each one times a shifted view of the input.
Value ShiftedProducts(Conversion& c) {
  const Windows windows(c, c.RowShape(0), c.RowShape(1));
  const Value padded = windows.Pad(
      c.Reshape(Widened(c, c.Batched(0)),
                c.Vector({c.rows(), windows.Sizes(&Axis::size), 1})));
  // Slices are much faster without axes of size 1.
  std::vector<Axis> axes = windows.axes();
  std::erase_if(axes, [](const Axis& a) { return a.padded.type().Int() == 1; });
  Operands sizes = {c.rows()};
  for (const Axis& axis : axes) sizes.emplace_back(axis.padded);
  const Value x = c.Reshape(padded, c.Vector(sizes));

  const int64_t taps = c.InputType(1).shape.NumElements().value();
  const Value filter =
      c.Reshape(Widened(c, c.Batched(1)), c.Vector({c.rows(), taps}));
  const Value weights = c.Op("Unpack", {filter}, {{"num", taps}, {"axis", 1}});
  std::vector<Value> products;
  for (int tap = 0; tap < taps; ++tap) {
    Operands begin = {0};
    Operands end = {0};
    Operands strides = {1};
    Value later_taps = c.Constant(taps);
    for (const Axis& axis : axes) {
      later_taps = c.Op("FloorDiv", {later_taps, axis.taps});
      const Value index =
          c.Op("FloorMod", {c.Op("FloorDiv", {tap, later_taps}), axis.taps});
      const Value first = c.Mul(index, axis.dilation);
      begin.emplace_back(first);
      end.emplace_back(c.Add(first, c.Mul(axis.steps, axis.stride)));
      strides.emplace_back(axis.stride);
    }
    const Value view = c.Op(
        "StridedSlice", {x, c.Vector(begin), c.Vector(end), c.Vector(strides)},
        {{"end_mask", 1}});
    const Value weight = RaiseRank(c, weights.output(tap), c.RankOf(x));
    products.push_back(c.Mul(view, weight));
  }
  return Unfolded(c, c.Cast(c.Op("AddN", products), c.OutputType(0).dtype), 0);
}

absl::Status ConvertConvolution(Conversion& c) {
  if (!c.IsBatched(1)) return WithRowsFoldedOn(1)(c);
  if (SuitsShiftedProducts(c)) return c.Return(ShiftedProducts(c));
  Matrices m(c, c.RowShape(0), c.RowShape(1));
  return c.Return(
      m.FromFeatures(c.Op("BatchMatMulV2", {m.Patches(0), m.Filter(1)})));
}

// Conv2DBackpropInput may be given just the height and width.
Value FullInputSizes(Conversion& c) {
  const Value sizes = c.Cast(c.Uniform(0), DType::kInt32);
  if (c.op() != "Conv2DBackpropInput" || sizes.shape().dim(0) == 4)
    return sizes;
  const Value n = c.Element(c.RowShape(2), 0);
  const Value depth = c.Element(c.RowShape(1), -2);
  // Two given sizes are skipped for their completion; four are taken.
  const Value both = ChannelAxis(c) == 1 ? c.Vector({sizes, n, depth, sizes})
                                         : c.Vector({sizes, n, sizes, depth});
  const Value skipped = c.Sub(4, c.Op("Size", {sizes}));
  return c.Op("Slice", {both, c.Vector({skipped}), {4}});
}

absl::Status ConvertBackpropInput(Conversion& c) {
  const Value sizes = FullInputSizes(c);
  if (!c.IsBatched(1)) {
    return c.Return(Unfolded(
        c, c.Reuse({FoldedSizes(c, sizes), c.Uniform(1), Folded(c, 2)}), 2));
  }
  Matrices m(c, sizes, c.RowShape(1));
  return c.Return(m.FromPatches(
      c.Op("BatchMatMulV2", {m.Features(2), m.Filter(1)}, {{"adj_y", true}})));
}

absl::Status ConvertBackpropFilter(Conversion& c) {
  Matrices m(c, c.RowShape(0), c.Uniform(1));
  return c.Return(m.FromFilter(
      c.Op("BatchMatMulV2", {m.Patches(0), m.Features(2)}, {{"adj_x", true}})));
}

}  // namespace

void RegisterConvolutions(LiftingRegistry& registry) {
  registry.Add({"Conv2D", "Conv3D"}, ConvertConvolution);
  registry.Add({"Conv2DBackpropInput", "Conv3DBackpropInputV2"},
               ConvertBackpropInput, "`input_sizes` is uniform");
  registry.Add({"Conv2DBackpropFilter", "Conv3DBackpropFilterV2"},
               ConvertBackpropFilter, "`filter_sizes` is uniform");
  // The kernels of FusedPadConv2D and FusedResizeAndPadConv2D give other
  // results for an image in a larger batch, so those have no converter.
}

}  // namespace hoist
