#ifndef HOIST_GRAPH_TARGET_TARGET_H_
#define HOIST_GRAPH_TARGET_TARGET_H_

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/target/cost_model.h"

namespace hoist {

// What the output is meant to run on.
struct Target {
  // Stock TensorFlow, on any of its devices. The limits and costs are those of
  // its CPU kernels.
  static const Target& Stock();

  // TensorFlow with Hoist's plug-in.
  static const Target& WithPlugin();

  // By the name that users give. The error lists those.
  static absl::StatusOr<const Target*> Named(std::string_view name);

  // Fails, with the reason, if the node may not be emitted.
  absl::Status (*check_legal)(const Node& node);
  bool has_row_programs = false;
  CostModel costs;
};

}  // namespace hoist

#endif  // HOIST_GRAPH_TARGET_TARGET_H_
