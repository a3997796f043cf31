#include "hoist/optimizer/passes/pass.h"

#include <algorithm>

#include "hoist/graph/analysis/effects.h"

namespace hoist {

LoopReport PassContext::ReportOn(const Graph& graph, const Node& loop) const {
  return {.name = loop.name,
          .op = loop.op->name,
          .function = graph.name,
          .location = sources.Locate(loop)};
}

std::vector<Node*> PassContext::RootsOf(const Graph& graph) const {
  std::vector<Node*> roots;
  for (Node* node : graph.nodes()) {
    // A function runs its stateful nodes whether or not they are in use.
    const bool is_root =
        &graph == &module.top()
            ? !node->generated && preserved.all.contains(node->name)
            : node->is_named || EffectsOf(module, *node).must_run();
    if (is_root) roots.push_back(node);
  }
  return roots;
}

LoopReport& EntryFor(Report& report, const LoopReport& loop) {
  const auto known =
      std::ranges::find_if(report.loops, [&](const LoopReport& x) {
        return x.name == loop.name && x.function == loop.function;
      });
  return known != report.loops.end() ? *known : report.loops.emplace_back(loop);
}

}  // namespace hoist
