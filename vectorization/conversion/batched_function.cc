#include "hoist/vectorization/conversion/batched_function.h"

#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "hoist/graph/rewrite/inliner.h"

namespace hoist {

std::vector<bool> BatchRequest::Varies() const {
  std::vector<bool> varies;
  varies.reserve(forms.size());
  for (const Form form : forms) varies.push_back(form != Form::kUniform);
  return varies;
}

std::vector<Value> BatchedArguments(Value rows, Value live,
                                    absl::Span<const Lifted> arguments) {
  std::vector<Value> values = Flatten(arguments);
  if (live) values.insert(values.begin(), live);
  values.insert(values.begin(), rows);
  return values;
}

std::vector<Lifted> InlineBatched(Builder& b, const BatchedFunction& function,
                                  Value rows, Value live,
                                  absl::Span<const Lifted> arguments) {
  Inlined inlined =
      Inline(b, function.graph, BatchedArguments(rows, live, arguments));
  for (Node* node : inlined.control_outputs)
    b.graph().control_outputs.push_back({"", node});
  return ValueReader(std::move(inlined.results)).Next(function.result_forms);
}

Dim RowCount(Value rows) {
  return rows.type().elements ? rows.type().elements->front() : Dim();
}

void AddToReport(const BatchedFunction& function, LoopReport& report) {
  std::vector<const BatchedFunction*> queue = {&function};
  absl::flat_hash_set<const BatchedFunction*> seen;
  // One function may have been batched in several ways.
  absl::flat_hash_set<std::pair<std::string_view, std::string_view>> reported;
  for (int i = 0; i < queue.size(); ++i) {
    const BatchedFunction& next = *queue[i];
    for (const std::string& note : next.notes) {
      if (reported.emplace("", note).second) report.notes.push_back(note);
    }
    for (const LeftoverNode& node : next.left) {
      if (reported.emplace(node.function, node.name).second)
        report.left.push_back(node);
    }
    for (const Node* node : next.hoisted) {
      if (i == 0 || reported.emplace(next.source.name, node->name).second) {
        const auto why = next.not_compiled.find(node);
        report.hoisted.push_back(
            {node->name, node->op->name, next.source.name,
             next.compiled.contains(node),
             why != next.not_compiled.end() ? why->second : ""});
      }
    }
    for (const BatchedFunction* callee : next.callees) {
      if (seen.insert(callee).second) queue.push_back(callee);
    }
  }
}

}  // namespace hoist
