#ifndef HOIST_GRAPH_TARGET_TARGET_H_
#define HOIST_GRAPH_TARGET_TARGET_H_

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/target/cost_model.h"
#include "hoist/graph/target/kernel.h"

namespace hoist {

// What the output is meant to run on. It always runs on TensorFlow's CPU
// kernels too, so their limits hold for every target.
struct Target {
  // Which sizes may depend on the values in a batch.
  enum class Sizes : uint8_t {
    kAny,
    // Only how many rows take a branch, if any does.
    kOfBranches,
    kNone,
  };
  // Whether XLA compiles the graph.
  enum class Compiled : uint8_t { kPerhaps, kAlways, kNever };

  // Stock TensorFlow, tuned for its CPU kernels.
  static const Target& Stock();
  static const Target& Xla();
  // By the name that users give. The error lists those.
  static absl::StatusOr<const Target*> Named(std::string_view name);

  // Whether the graph is translated for another runtime. It then has no
  // variants but the lists of simple loops, and makes no choices for speed.
  bool is_exporter() const { return varying_sizes != Sizes::kAny; }
  bool runs_cpu_kernels() const { return kernels.empty(); }

  bool Has(std::string_view op) const;
  // Fails, with the reason, if the node may not be emitted.
  absl::Status CheckLegal(const Node& node) const;
  // Whether a legal node must not see an empty batch.
  bool NeedsRows(const Node& node) const;
  // The reason "the target <name> <what>".
  absl::Status Refusal(std::string_view what) const;

  std::string_view name;
  // If empty, all of TensorFlow's.
  Kernels kernels;
  // What else it cannot take. Gives what for Refusal(), or nothing.
  std::string_view (*find_fault)(const Node& node) = nullptr;
  Sizes varying_sizes = Sizes::kAny;
  Compiled compiled = Compiled::kPerhaps;
  // Whether TensorFlow runs on the CPU what has no kernel.
  bool has_host = false;
  // Whether it is tf2onnx that translates functions. That forgets the shapes of
  // their arguments, and fails on a branch that gives a tensor twice or that
  // lies in a loop.
  bool has_frail_functions = false;
  bool has_row_programs = false;
  CostModel costs;
};

}  // namespace hoist

#endif  // HOIST_GRAPH_TARGET_TARGET_H_
