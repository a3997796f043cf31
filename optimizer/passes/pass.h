#ifndef HOIST_OPTIMIZER_PASSES_PASS_H_
#define HOIST_OPTIMIZER_PASSES_PASS_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "hoist/graph/module/module.h"
#include "hoist/graph/module/source_map.h"
#include "hoist/optimizer/optimize.h"
#include "hoist/optimizer/passes/preserved_nodes.h"
#include "hoist/vectorization/reasons/report.h"

namespace hoist {

struct NodeName {
  std::string function;
  std::string node;
};

// What the caller of the pipeline knows beyond the graph.
struct Scope {
  // Whatever of these names a node or a function must survive.
  std::vector<std::string> nodes;
  std::vector<std::string> functions;
  // The nodes of functions that custom gradients read, and the functions in
  // whose copies a gradient would not find those.
  std::vector<NodeName> captured;
  std::vector<std::string> pinned;
  // If set, it stands for the graph's own debug info.
  const proto::GraphDebugInfo* debug_info = nullptr;
  // If set, no other loop is touched.
  std::optional<NodeName> only_loop;
};

struct PassContext {
  // The start of the report on `loop`.
  LoopReport ReportOn(const Graph& graph, const Node& loop) const;

  // The nodes of `graph` that run whether or not anything consumes them.
  std::vector<Node*> RootsOf(const Graph& graph) const;

  Module& module;
  const OptimizeOptions& options;
  const Scope& scope;
  const PreservedNodes& preserved;
  const SourceMap& sources;
  Report& report;
  // Whether the batched form of an inner map has stayed. The report is silent
  // on that.
  bool& has_unreported_map;
};

// What `report` says of the same loop. If nothing, `loop` is added.
LoopReport& EntryFor(Report& report, const LoopReport& loop);

struct Pass {
  std::string_view name;
  std::string_view description;
  // Returns whether it has changed anything.
  absl::StatusOr<bool> (*run)(PassContext&);
  bool is_default = true;
};

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PASSES_PASS_H_
