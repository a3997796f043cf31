#ifndef HOIST_OPTIMIZER_PASSES_PRESERVED_NODES_H_
#define HOIST_OPTIMIZER_PASSES_PRESERVED_NODES_H_

#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "hoist/graph/ir/graph.h"

namespace hoist {

// The names of the nodes of the top graph that must survive.
struct PreservedNodes {
  absl::flat_hash_set<std::string> all;
  // Those that something names, and that are not just unconsumed.
  absl::flat_hash_set<std::string> named;
};

// `fetch`, or else the nodes that nothing consumes; the placeholders; and
// whatever of `mentioned` names a node. Both lists may name tensors, as
// "node:1".
absl::StatusOr<PreservedNodes> FindPreservedNodes(
    const Graph& top, absl::Span<const std::string> fetch,
    absl::Span<const std::string> mentioned);

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PASSES_PRESERVED_NODES_H_
