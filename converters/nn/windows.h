#ifndef HOIST_CONVERTERS_NN_WINDOWS_H_
#define HOIST_CONVERTERS_NN_WINDOWS_H_

#include <cstdint>
#include <vector>

#include "hoist/vectorization/conversion/conversion.h"

namespace hoist {

// Where the filter of a convolution meets its input, for writing convolutions
// in other ops. Images here are [rows, n, space..., channels].
class Windows {
 public:
  // One axis of an image. Sizes are int32 scalars.
  struct Axis {
    Value size;
    // The padding before the image, and the size with all padding.
    Value before;
    Value padded;
    // The size of the filter, and that of the result.
    Value taps;
    Value steps;
    int64_t stride = 1;
    int64_t dilation = 1;
  };

  // For the node of `c`, whose input and filter have these shapes in each row.
  // The conversion fails if the node's attrs make no sense.
  Windows(Conversion& c, Value input_sizes, Value filter_sizes);

  // The axis `n`, along which a filter has one tap, and then those of space.
  const std::vector<Axis>& axes() const { return axes_; }
  // One size of each axis as a vector, and the product of those.
  Value Sizes(Value Axis::* size) const;
  Value Count(Value Axis::* size) const { return b_.Product(Sizes(size)); }

  Value Pad(Value images) const;
  Value Unpad(Value images) const;

  // [windows, taps]: the pixel that each tap reads, counted through the padded
  // images of a row.
  Value Pixels() const;
  // Whether Pixels() is known to list each pixel once, in order.
  bool IsPointwise() const;

 private:
  Builder& b_;
  std::vector<Axis> axes_;
};

}  // namespace hoist

#endif  // HOIST_CONVERTERS_NN_WINDOWS_H_
