#include "hoist/compiler/compile.h"

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "hoist/compiler/lowering/lowering.h"
#include "hoist/compiler/partition.h"
#include "hoist/compiler/program_of.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/ops/hoist_ops.h"
#include "hoist/graph/rewrite/copier.h"
#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/graph/rewrite/inliner.h"

namespace hoist::compiler {
namespace {

using Role = Place::Role;

// The nodes of one program, and its edges to the rest.
struct Cut {
  std::vector<Node*> members;
  // With the copied ones, in order.
  std::vector<Node*> nodes;
  std::vector<Value> inputs;
  std::vector<Value> outputs;
  std::vector<Node*> waits_for;
};

void AddOnce(std::vector<Value>& values, Value value) {
  if (std::ranges::count(values, value) == 0) values.push_back(value);
}

// Builds the graph anew, level by level.
class Outliner {
 public:
  Outliner(Module& module, const Graph& body, std::vector<Place> places,
           Dim rows)
      : module_(module),
        body_(body),
        places_(std::move(places)),
        rows_(rows),
        graph_(body.name),
        copier_(module, graph_) {}

  std::pair<Graph, Compiled> Run() && {
    copier_.AddParameters(body_.parameters);
    std::map<int, std::vector<Node*>> levels;
    for (Node* node : body_.nodes()) {
      if (!node->is_parameter() && places_[node->id].role != Role::kUnneeded)
        levels[places_[node->id].level].push_back(node);
    }
    for (auto& [level, nodes] : levels) {
      if (level % 2 == 1 && Outline(level))
        std::erase_if(nodes, [&](Node* node) { return IsMember(node, level); });
      for (Node* node : nodes) {
        const Node* copy = copier_.Copy(*node);
        if (const Place& place = places_[node->id];
            place.varies && !place.reason.empty())
          compiled_.reasons[copy] = place.reason;
      }
    }
    graph_.results = copier_.Find(body_.results);
    copier_.CopyControlOutputs(body_);
    return {std::move(graph_), std::move(compiled_)};
  }

 private:
  bool IsMember(const Node* node, int level) const {
    const Place& place = places_[node->id];
    return place.role == Role::kMember && place.level == level;
  }

  Cut CutAt(int level) const {
    Cut cut;
    std::vector<bool> is_wanted(body_.size());
    const auto reach = [&](const Node* node) {
      const bool is_inside =
          IsMember(node, level) || places_[node->id].role == Role::kCopied;
      if (is_inside) is_wanted[node->id] = true;
      return is_inside;
    };
    const auto leave = [&](Value value) {
      if (IsMember(value.node(), level) && !IsKnown(value))
        AddOnce(cut.outputs, value);
    };
    std::ranges::for_each(body_.results, leave);
    for (Node* node : body_.nodes() | std::views::reverse) {
      if (IsMember(node, level)) {
        cut.members.push_back(node);
      } else if (places_[node->id].role != Role::kUnneeded) {
        ForEachEdge(module_, *node, leave);
      }
      if (!IsMember(node, level) && !is_wanted[node->id]) continue;
      cut.nodes.push_back(node);
      ForEachEdge(module_, *node, [&](Value input) {
        if (!reach(input.node())) AddOnce(cut.inputs, input);
      });
      for (Node* control : node->control_inputs) {
        if (!reach(control)) cut.waits_for.push_back(control);
      }
    }
    std::ranges::reverse(cut.nodes);
    std::ranges::sort(cut.inputs, {}, [](Value value) {
      return std::pair(value.node()->id, value.index());
    });
    return cut;
  }

  Graph FunctionOf(const Cut& cut) const {
    Graph function(body_.name + "_rows");
    Copier copier(module_, function);
    copier.AddParameters(cut.inputs);
    for (Node* node : cut.nodes) copier.Copy(*node);
    function.results = copier.Find(cut.outputs);
    copier.CopyControlOutputs(body_);
    FinishFunction(module_, function);
    return function;
  }

  // Returns whether the members of that level have become a call.
  bool Outline(int level) {
    const Cut cut = CutAt(level);
    if (cut.members.empty()) return false;
    Graph function = FunctionOf(cut);
    Region region;
    for (const Value input : cut.inputs)
      region.varies.push_back(places_[input.node()->id].varies);
    absl::StatusOr<std::string> program =
        ProgramOf(module_, function, region.varies, rows_);
    if (!program.ok()) {
      for (const Node* node : cut.members)
        places_[node->id].reason = program.status().message();
      return false;
    }
    const FunctionRef name = AddFunction(module_, std::move(function));
    region.function = module_.FindFunction(name.name);
    region.program = *std::move(program);
    Node* call = Call(cut, name);
    if (call != nullptr) compiled_.regions[call] = std::move(region);
    return call != nullptr;
  }

  Node* Call(const Cut& cut, const FunctionRef& function) {
    Builder b(module_, graph_, "rows");
    const Values results = BuildCall(b, function, copier_.Find(cut.inputs));
    if (!b.status().ok()) return nullptr;
    Node* call = results[0].node();
    call->name = cut.members.front()->name;
    call->control_inputs = copier_.Find(cut.waits_for);
    call->types.clear();
    for (int i = 0; i < results.size(); ++i) {
      call->types.push_back(cut.outputs[i].type());
      copier_.Map(cut.outputs[i], results[i]);
    }
    for (const Node* member : cut.members) copier_.Map(member, call);
    return call;
  }

  Module& module_;
  const Graph& body_;
  std::vector<Place> places_;
  const Dim rows_;
  Graph graph_;
  Copier copier_;
  Compiled compiled_;
};

}  // namespace

std::vector<Value> Region::Emit(Builder& b, std::vector<Value> inputs) const {
  for (int i = 0; i < inputs.size(); ++i) {
    if (const HandleType* variable = HandleOf(function->parameters[i].type(),
                                              HandleType::Kind::kVariable))
      inputs[i] = b.Op("ReadVariableOp", {inputs[i]},
                       {{"dtype", variable->item.dtype}});
  }
  const Dim rows =
      inputs[std::ranges::find(varies, true) - varies.begin()].shape().dim(0);
  std::vector<Shape> shapes;
  shapes.reserve(function->results.size());
  for (const Value result : function->results)
    shapes.push_back(result.shape().Batched(rows));
  return b
      .Op(kRowsOp, inputs,
          {{"program", program},
           {"Tout", DTypesOf(function->results)},
           {"_output_shapes", shapes}})
      .outputs();
}

Compiled Compile(Module& module, Graph& body, const std::vector<bool>& varies,
                 Dim rows) {
  auto [graph, compiled] =
      Outliner(module, body, Partition(module, body, varies), rows).Run();
  body = std::move(graph);
  return std::move(compiled);
}

}  // namespace hoist::compiler
