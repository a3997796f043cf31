#include "hoist/optimizer/passes/hoisting/dataset_maps.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/module/call_graph.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {

namespace {

bool IsDataset(const Node& node) {
  return absl::StrContains(node.op->name, "Dataset") && !node.op->is_function;
}

bool MakesBatches(const Node& node) {
  return IsDataset(node) && absl::StrContains(node.op->name, "Batch");
}

// The stage that `node` takes its elements from; null for a source.
const Node* StageBefore(const Node& node) {
  if (node.inputs.empty() || node.inputs[0].dtype() != DType::kVariant ||
      node.Is("TensorSliceDataset") || node.Is("TensorDataset"))
    return nullptr;
  return SkipIdentities(node.inputs[0]).node();
}

bool TakesSingleElements(const Node& map) {
  for (const Node* stage = StageBefore(map); stage != nullptr;
       stage = StageBefore(*stage)) {
    if (absl::StrContains(stage->op->name, "Unbatch")) return true;
    // Bucketing and grouping batch in their functions.
    if (!IsDataset(*stage) || MakesBatches(*stage) ||
        absl::StrContains(stage->op->name, "GroupByWindow"))
      return false;
  }
  return true;
}

// The stages after `map` up to the first that batches, or else none.
std::vector<const Node*> PathToBatch(const Uses& uses, const Node& map) {
  std::vector<const Node*> path;
  for (const Node* stage = &map; !MakesBatches(*stage); path.push_back(stage)) {
    const auto users = uses.Consumers(stage);
    const auto next = std::ranges::find_if(
        users, [](const Node* user) { return IsDataset(*user); });
    if (next == users.end()) return {};
    stage = *next;
  }
  return path;
}

}  // namespace

bool IsMap(const Node& node) {
  return node.Is("MapDataset") || node.Is("ParallelMapDataset") ||
         node.Is("ParallelMapDatasetV2");
}

LoopReport ReportOnMap(const PassContext& context, const Graph& graph,
                       const Node& map) {
  LoopReport report = context.ReportOn(graph, map);
  // A stage that was made eagerly has no place of its own, but its function
  // has.
  for (const Graph* function : CalledGraphs(context.module, map)) {
    for (const Node* node : function->nodes()) {
      if (report.location.empty())
        report.location = context.sources.Locate(*node);
    }
  }
  return report;
}

absl::Status WhyNotBeforeBatch(const Uses& uses, const Node& map) {
  if (!TakesSingleElements(map)) return absl::OkStatus();
  const std::vector<const Node*> path = PathToBatch(uses, map);
  if (path.empty())
    return Stays(
        "no batch() follows it",
        "Put batch() right after it, and unbatch() after that if need be.");
  // Maps and a prefetch are no obstacle of their own.
  const auto between = std::ranges::find_if(path, [](const Node* stage) {
    return !IsMap(*stage) && !stage->Is("PrefetchDataset");
  });
  const std::string& op = (*between)->op->name;
  if (*between != path.back())
    return Stays(absl::StrCat("a ", op, " lies between it and the batch"),
                 "Put the map right before batch(), if the order allows it.");
  if (absl::StartsWith(op, "Padded") || absl::StrContains(op, "Sparse"))
    return Stays(absl::StrCat("a ", op, " follows it, and not a plain batch()"),
                 "Batch first, and write the function for a batch.");
  return Stays(absl::StrCat("the ", path.front()->op->name,
                            " after it stays in front of the batch"),
               "Put the map right before batch(), if the order allows it.");
}

}  // namespace hoist
