// Keeping sizes independent of the data, as exporters need them.

#ifndef HOIST_VECTORIZATION_ENGINE_FIXED_SIZES_H_
#define HOIST_VECTORIZATION_ENGINE_FIXED_SIZES_H_

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/target/target.h"
#include "hoist/vectorization/values/lifted.h"

namespace hoist {

// Watches over one batched function while it is being built.
class FixedSizes {
 public:
  explicit FixedSizes(const Target& target) : target_(target) {}

  // Says that `value` is the same whatever the rows hold.
  void AddShared(Value value) {
    if (target_.is_exporter()) shared_.insert(value);
  }

  // Fails if a size of the nodes that were `added` for `node` would depend on
  // what the rows hold, and the target does not allow that.
  absl::Status Check(const Node& node, absl::Span<Node* const> added,
                     absl::Span<const Lifted> outputs) const;

 private:
  bool DependsOnRows(Value value) const;
  bool TakesSizeFromRows(const Node& node) const;

  const Target& target_;
  absl::flat_hash_set<Value> shared_;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ENGINE_FIXED_SIZES_H_
