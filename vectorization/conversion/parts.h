// What the engine is told about single nodes of a body.

#ifndef HOIST_VECTORIZATION_CONVERSION_PARTS_H_
#define HOIST_VECTORIZATION_CONVERSION_PARTS_H_

#include <functional>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/vectorization/conversion/batched_function.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {

// A call that has a converter of its own. If that fails, it is batched like any
// other, so the body is right at every step.
struct Part {
  LiftingConverter convert;
  // For a row program, its function.
  const Graph* compiled = nullptr;
  // For a region that is scheduled: its batched function, what the schedule is
  // expected to take, and what the report says of it.
  std::shared_ptr<const BatchedFunction> batched;
  Cost cost;
  std::string note;
};

// Nodes that are to stay in the loop although they can be converted, and why.
using Forced = absl::flat_hash_map<const Node*, absl::Status>;

struct Directions {
  absl::flat_hash_map<const Node*, Part> parts;
  // Why nodes are in no row program.
  absl::flat_hash_map<const Node*, std::string> not_compiled;
  Forced forced;
};

// Moves parts of the body into functions that a target's own kernels run,
// before it is batched.
using BodyCompiler =
    std::function<Directions(Graph& body, const BatchRequest& request)>;

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_CONVERSION_PARTS_H_
