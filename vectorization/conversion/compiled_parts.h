// How a target has parts of a map's body run by kernels of its own.

#ifndef HOIST_VECTORIZATION_CONVERSION_COMPILED_PARTS_H_
#define HOIST_VECTORIZATION_CONVERSION_COMPILED_PARTS_H_

#include <functional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/vectorization/conversion/batched_function.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {

// A call in the body. If `convert` fails, it is batched like any other.
struct CompiledPart {
  const Graph* function;
  LiftingConverter convert;
};

struct CompiledParts {
  absl::flat_hash_map<const Node*, CompiledPart> calls;
  // Why other nodes are in none.
  absl::flat_hash_map<const Node*, std::string> reasons;
};

// Moves parts of the body into functions, before it is batched.
using BodyCompiler =
    std::function<CompiledParts(Graph& body, const BatchRequest& request)>;

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_CONVERSION_COMPILED_PARTS_H_
