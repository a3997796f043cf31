// Random bits, computed in integer ops for all rows at once.

#ifndef HOIST_CONVERTERS_RANDOM_BITS_H_
#define HOIST_CONVERTERS_RANDOM_BITS_H_

#include "hoist/graph/rewrite/builder.h"
#include "hoist/vectorization/conversion/conversion.h"

namespace hoist {

// 128-bit numbers, as two uint64 tensors.
struct Block {
  Value low;
  Value high;
};

// Philox-4x32-10 (Salmon et al., "Parallel random numbers: as easy as 1, 2,
// 3"): the random block for each counter under a uint64 key. All broadcast.
Block Philox(Builder& b, Value key, Block counter);

// Turns `bits`, which is [rows, n], into integers between the bounds that are
// the node's last two inputs. Unless n is 0, the graph fails on an empty range.
Value WithinBounds(Conversion& c, Value bits);

}  // namespace hoist

#endif  // HOIST_CONVERTERS_RANDOM_BITS_H_
