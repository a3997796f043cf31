#include "hoist/vectorization/schedule/outline.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/graph/rewrite/inliner.h"

namespace hoist {
namespace {

absl::StatusOr<Node*> CallRegion(Module& module, const Graph& source,
                                 const Region& region, Graph& graph,
                                 Copier& copier) {
  Excerpt excerpt(module, source, region);
  excerpt.graph.name += "_part";
  Builder b(module, graph, "part");
  const Values results =
      BuildCall(b, AddFunction(module, std::move(excerpt.graph)),
                copier.Find(region.inputs));
  HOIST_RETURN_IF_ERROR(b.status());
  Node* call = results[0].node();
  call->name = region.members.back()->name;
  call->device = region.members.back()->device;
  call->control_inputs = copier.Find(region.waits_for);
  for (int i = 0; i < results.size(); ++i) {
    call->types[i] = region.outputs[i].type();
    copier.Map(region.outputs[i], results[i]);
  }
  return call;
}

// What `entries` say of the nodes that have a copy of their own.
template <typename Map>
Map ForCopies(Map entries, const Copier& copier,
              const std::vector<bool>& is_member) {
  Map moved;
  for (auto& [node, entry] : entries) {
    if (const Node* copy = copier.Find(node);
        copy != nullptr && !is_member[node->id])
      moved.emplace(copy, std::move(entry));
  }
  return moved;
}

}  // namespace

Excerpt::Excerpt(Module& module, const Graph& source, const Region& region)
    : graph(source.name), copier(module, graph) {
  copier.AddParameters(region.inputs);
  for (Node* constant : region.constants) copier.Copy(*constant);
  for (Node* member : region.members) copier.Copy(*member);
  graph.results = copier.Find(region.outputs);
  copier.CopyControlOutputs(source);
  MarkControlOutputs(module, graph);
}

void Excerpt::Keep(Value result) {
  graph.results = {result};
  graph.control_outputs.clear();
  for (Node* node : graph.nodes()) node->control_inputs.clear();
  graph.Prune();
}

absl::StatusOr<Graph> Outline(Module& module, const Trial& trial,
                              std::vector<ScheduledRegion> regions,
                              Directions& directions) {
  const Graph& source = trial.source();
  Graph graph(source.name);
  Copier copier(module, graph);
  copier.AddParameters(source.parameters);
  std::vector<bool> is_member(source.size());
  for (const auto& [region, part] : regions) {
    for (const Node* member : region.members) is_member[member->id] = true;
  }

  // What needs a region has to wait for the call, which is where it ends.
  std::vector<bool> waits = is_member;
  std::vector<Node*> waiting;
  std::vector<Node*> calls;
  for (Node* node : source.nodes()) {
    if (node->is_parameter() || trial[node].place == Outcome::Place::kUnneeded)
      continue;
    node->ForEachPredecessor([&](const Node* before) {
      if (waits[before->id]) waits[node->id] = true;
    });
    if (!waits[node->id]) copier.Copy(*node);
    if (waits[node->id]) waiting.push_back(node);
    if (calls.size() == regions.size()) continue;
    const Region& region = regions[calls.size()].region;
    if (node != region.members.back()) continue;
    const auto is_late = [&](Value x) {
      return !IsKnown(x) && waits[x.node()->id];
    };
    if (std::ranges::any_of(region.inputs, is_late) ||
        std::ranges::count_if(waiting, [&](const Node* held) -> bool {
          return is_member[held->id];
        }) > std::ssize(region.members))
      return absl::UnimplementedError("its regions are entangled");
    HOIST_ASSIGN_OR_RETURN(calls.emplace_back(),
                           CallRegion(module, source, region, graph, copier));
    for (Node* held : std::exchange(waiting, {})) {
      waits[held->id] = false;
      if (is_member[held->id]) {
        copier.Map(held, calls.back());
      } else {
        copier.Copy(*held);
      }
    }
  }
  graph.results = copier.Find(source.results);
  copier.CopyControlOutputs(source);

  directions = {
      ForCopies(std::move(directions.parts), copier, is_member),
      ForCopies(std::move(directions.not_compiled), copier, is_member),
      ForCopies(std::move(directions.forced), copier, is_member)};
  for (int i = 0; i < calls.size(); ++i)
    directions.parts.emplace(calls[i], std::move(regions[i].part));
  return graph;
}

}  // namespace hoist
