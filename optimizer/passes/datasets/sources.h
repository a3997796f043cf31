// Sources in memory, whose elements are known by their positions.

#ifndef HOIST_OPTIMIZER_PASSES_DATASETS_SOURCES_H_
#define HOIST_OPTIMIZER_PASSES_DATASETS_SOURCES_H_

#include <cstdint>
#include <optional>

#include "hoist/optimizer/passes/datasets/stream.h"

namespace hoist {

// For a FlatMap that batches each window of a tensor: the starts of the
// windows, and a gather.
std::optional<Stream> WindowsAsGathers(Builder& b, const Node& stage);

// The batches of a source, as a dataset that has one number for each.
struct Slices {
  // Changes `stream` to take positions. Null unless it is a range or the slices
  // of tensors.
  static std::optional<Slices> Of(Builder& b, Stream& stream, int64_t size,
                                  bool drops_remainder);

  // The positions of a batch, from its number and the `limit`.
  Value Positions(Builder& b, Value first, Value its_limit) const;

  Value dataset;
  Value limit;
  int64_t step;
  int64_t span;
};

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PASSES_DATASETS_SOURCES_H_
