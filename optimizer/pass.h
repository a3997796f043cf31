#ifndef HOIST_OPTIMIZER_PASS_H_
#define HOIST_OPTIMIZER_PASS_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "hoist/graph/module.h"
#include "hoist/vectorization/engine.h"
#include "hoist/vectorization/report.h"

namespace hoist {

struct LoopName {
  std::string function;
  std::string node;
};

// What the caller of the pipeline knows beyond the graph.
struct Scope {
  // Whatever of these names a node or a function must survive.
  std::vector<std::string> nodes;
  std::vector<std::string> functions;
  // If set, no other loop is touched.
  std::optional<LoopName> only_loop;
};

struct PassContext {
  Module& module;
  const EngineOptions& engine_options;
  const Scope& scope;
  // The nodes of the top graph that must survive.
  const absl::flat_hash_set<std::string>& preserved;
  Report& report;
};

struct Pass {
  std::string_view name;
  std::string_view description;
  // Returns whether it has changed anything.
  absl::StatusOr<bool> (*run)(PassContext&);
  bool is_default = true;
};

// In the order in which the default ones run.
absl::Span<const Pass> BuiltinPasses();

absl::StatusOr<bool> Vectorize(PassContext& context);
absl::StatusOr<bool> Simplify(PassContext& context);
absl::StatusOr<bool> MergeCommonNodes(PassContext& context);
absl::StatusOr<bool> RemoveDeadNodes(PassContext& context);

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PASS_H_
