// Compiles what it can of a graph that works on one row.

#ifndef HOIST_COMPILER_COMPILE_H_
#define HOIST_COMPILER_COMPILE_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/module/module.h"
#include "hoist/graph/rewrite/builder.h"

namespace hoist::compiler {

// A part of the graph, both as a function and as a row program.
struct Region {
  // Emits the node that runs the program, and returns its outputs. `inputs`
  // stand for the function's arguments.
  std::vector<Value> Emit(Builder& b, std::vector<Value> inputs) const;

  const Graph* function;
  // For each argument, whether the program takes it with rows.
  std::vector<bool> varies;
  std::string program;
};

struct Compiled {
  // By the node that calls each.
  absl::flat_hash_map<const Node*, Region> regions;
  // For the other nodes that work on each row, why they are in none.
  absl::flat_hash_map<const Node*, std::string> reasons;
};

// Replaces regions of `body` by calls to new functions, so it computes what it
// did. Its nodes have their types and are in topological order, and none has a
// side effect. `varies` says of each parameter whether rows differ in it.
Compiled Compile(Module& module, Graph& body, const std::vector<bool>& varies,
                 Dim rows);

}  // namespace hoist::compiler

#endif  // HOIST_COMPILER_COMPILE_H_
