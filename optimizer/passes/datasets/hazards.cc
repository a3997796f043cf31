#include "hoist/optimizer/passes/datasets/hazards.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {
namespace {

constexpr std::string_view kMoveToBatch =
    "Put it right before batch(), if the order allows it.";

// Whether `test` holds for `stage` or what follows it. Its second argument is
// whether the node takes that as other than its first input.
bool AnyLater(const Uses& uses, const Node& stage,
              absl::FunctionRef<bool(const Node&, bool)> test) {
  std::vector<const Node*> later = {&stage};
  absl::flat_hash_set<const Node*> seen;
  while (!later.empty()) {
    const Node& node = *later.back();
    later.pop_back();
    if (test(node,
             node.num_inputs() > 1 && seen.contains(node.inputs[1].node())))
      return true;
    if (!seen.insert(&node).second) continue;
    for (const Node* user : uses.Consumers(&node)) later.push_back(user);
  }
  return false;
}

bool Enumerates(const Node& zip) {
  const Node& range = *zip.inputs[0].node();
  return zip.num_inputs() == 2 && range.Is("RangeDataset") &&
         range.num_inputs() == 3 &&
         range.inputs[1].type().Int() == std::numeric_limits<int64_t>::max();
}

}  // namespace

absl::Status CheckEffects(const PassContext& context, const Stream& stream,
                          bool drops_remainder) {
  if (stream.effects.writes)
    return Stays(
        "its function has side effects, which would come at other times",
        "Move them into a map of their own, before this one.");
  if (stream.effects.seeded && !context.options.batch_seeded_random)
    return StaysForItsSeed();
  if (stream.effects.checks && drops_remainder)
    return Stays(
        "its checks would miss the elements that `drop_remainder` drops",
        kBatchFirst);
  if (stream.reads_variables && MayWrite(context.module, stream.source))
    return Stays("it reads state that an earlier stage may write", kBatchFirst);
  return absl::OkStatus();
}

absl::Status CheckErrorsAreNotIgnored(const Graph& graph, const Uses& uses,
                                      const Node& end) {
  const auto may_ignore = [&](const Node& node, bool is_captured) {
    // Once the dataset enters or leaves a function, it is out of sight.
    return node.op->name.ends_with("IgnoreErrorsDataset") ||
           KindOf(node) != NodeKind::kPlain ||
           std::ranges::count(graph.results, &node, &Value::node) > 0 ||
           (is_captured && !CalleesOf(node).empty());
  };
  return AnyLater(uses, end, may_ignore)
             ? Stays(
                   "a later stage may ignore errors, and would drop whole "
                   "batches",
                   kBatchFirst)
             : absl::OkStatus();
}

bool KeepsElementsWhole(const Uses& uses, const Node& end) {
  return !AnyLater(uses, end, [&](const Node& node, bool) {
    return &node != &end && IsDataset(node) &&
           absl::StrContainsIgnoreCase(node.op->name, "batch");
  });
}

absl::Status CheckReadingAhead(Module& module, const Uses& uses,
                               const Stream& stream, const Node& end,
                               bool may_fail) {
  if (!MayReadAhead(module, stream.source))
    return Stays(
        "no batch follows it, and its input may be slow or have effects",
        kMoveToBatch);
  if (stream.reads_variables)
    return Stays("no batch follows it, and it would read variables too early",
                 kMoveToBatch);
  const auto may_stop_early = [](const Node& node, bool) {
    return node.op->name.starts_with("Take") ||
           (node.Is("ZipDataset") && !Enumerates(node));
  };
  if ((may_fail || AppliesFunction(module, stream.source)) &&
      AnyLater(uses, end, may_stop_early))
    return Stays("it could fail for an element that a later stage never takes",
                 kMoveToBatch);
  return absl::OkStatus();
}

}  // namespace hoist
