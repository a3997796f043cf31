#include "hoist/graph/v1/raise.h"

#include <algorithm>
#include <functional>
#include <map>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/uses.h"
#include "hoist/graph/module/validate.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/graph/rewrite/function_builder.h"

namespace hoist {
namespace {

absl::Status Odd(const Node& node) {
  return absl::UnimplementedError(
      absl::StrCat("'", node.name, "' (", node.op->name,
                   ") is not where a While or an If would have it"));
}

bool IsStructural(const Node& node) {
  const std::string& op = node.op->name;
  return IsSwitch(node) || op.ends_with("Merge") || op.ends_with("Enter") ||
         op.ends_with("Exit") || op.ends_with("NextIteration");
}

// The nodes of a future function in order, and its results.
struct Piece {
  std::vector<Node*> nodes;
  Values results;
};

// Raises the constructs from the inside out. Each becomes a new node beside the
// old ones, which stands in for its exits when the next one is copied.
class Raiser {
 public:
  Raiser(Module& module, Graph& graph, const Frames& frames)
      : module_(module),
        graph_(graph),
        frames_(frames),
        original_size_(graph.size()) {}

  absl::StatusOr<RaisedLoop> Raise(int frame,
                                   const std::vector<Node*>& members) && {
    std::multimap<int, int, std::greater<>> by_depth;
    for (Node* node : members) {
      Note(*node);
      in_frame_[frames_.RegionOf(node).construct].push_back(node);
      if (!IsSwitch(*node) && !node->op->name.ends_with("Enter")) continue;
      const int index = frames_.RegionOf(node->output(0)).construct;
      if (At(index).entries[0] == node)
        by_depth.emplace(At(index).depth, index);
    }
    HOIST_RETURN_IF_ERROR(CheckEffectsAlwaysRun(At(frame)));
    for (const auto& [depth, index] : by_depth) {
      if (At(index).is_frame()) {
        HOIST_RETURN_IF_ERROR(RaiseWhile(index));
      } else if (!At(index).predicate.node()->Is("LoopCond")) {
        HOIST_RETURN_IF_ERROR(RaiseBranches(index));
      }
    }
    for (Node* exit : At(frame).exits)
      raised_.exits.emplace_back(exit, stand_ins_.at(exit));
    return std::move(raised_);
  }

 private:
  // Says what stands for a value at the edge of a piece; null inside of it.
  using Boundary = absl::FunctionRef<Value(Value)>;

  const Construct& At(int index) const { return frames_.constructs()[index]; }

  Region RegionOf(const Node* node) const {
    return node->id < original_size_ ? frames_.RegionOf(node)
                                     : new_regions_.at(node);
  }

  // Lowering adds many control edges. Only those from effects still matter.
  void Note(Node& node) {
    const Effects effects = EffectsOf(module_, node);
    bool follows_effect = !effects.is_pure();
    node.ForEachPredecessor([&](const Node* before) {
      follows_effect |= follows_effect_.contains(before);
    });
    if (follows_effect) follows_effect_.insert(&node);
    if (effects.must_run()) must_run_.push_back(&node);
  }

  // A While runs all of its effects, and a frame only those that a fetch needs.
  absl::Status CheckEffectsAlwaysRun(const Construct& frame) const {
    if (must_run_.empty()) return absl::OkStatus();
    // The counter of a map has an Exit too, of which nothing is made.
    const Uses uses(graph_, {});
    std::vector<Node*> exits = frame.exits;
    std::erase_if(exits, [&](Node* exit) {
      return uses.Consumers(exit).empty() && !uses.IsExposed(exit->output(0));
    });
    for (Node* exit : exits.empty() ? frame.exits : exits) {
      const std::vector<bool> needed = graph_.Ancestors({exit});
      for (const Node* node : must_run_) {
        if (!needed[node->id])
          return absl::UnimplementedError(absl::StrCat(
              "'", node->name, "' runs only for some of its results"));
      }
    }
    return absl::OkStatus();
  }

  Value Resolve(Value value) const {
    const auto stand_in = stand_ins_.find(value.node());
    return stand_in != stand_ins_.end() && value.index() == 0 ? stand_in->second
                                                              : value;
  }

  // The sources of the control edges of `node` that are worth keeping.
  std::vector<Node*> Controls(const Node& node) const {
    std::vector<Node*> controls;
    for (Node* control : node.control_inputs) {
      if (follows_effect_.contains(control))
        controls.push_back(Resolve(control->output(0)).node());
    }
    return controls;
  }

  // All that `results` and the effects of some regions need, up to the nodes
  // for which `is_outside` holds.
  absl::StatusOr<Piece> Cut(const Values& results,
                            absl::FunctionRef<bool(Region)> has_effects_of,
                            absl::FunctionRef<bool(Node&)> is_outside) const {
    Piece piece{.results = results};
    std::vector<std::pair<Node*, bool>> stack;
    for (const Value result : results)
      stack.emplace_back(Resolve(result).node(), false);
    for (Node* node : must_run_) {
      if (has_effects_of(RegionOf(node))) stack.emplace_back(node, false);
    }
    absl::flat_hash_map<const Node*, bool> finished;
    while (!stack.empty()) {
      const auto [node, is_expanded] = stack.back();
      stack.pop_back();
      if (is_expanded) {
        finished[node] = true;
        piece.nodes.push_back(node);
      } else if (const auto seen = finished.find(node);
                 seen != finished.end()) {
        if (!seen->second) return Odd(*node);
      } else if (!is_outside(*node)) {
        if (IsStructural(*node) || !HasKnownArity(*node)) return Odd(*node);
        finished[node] = false;
        stack.emplace_back(node, true);
        for (const Value input : node->inputs)
          stack.emplace_back(Resolve(input).node(), false);
        for (Node* control : Controls(*node))
          stack.emplace_back(control, false);
      }
    }
    return piece;
  }

  Values Paste(Builder& b, const Piece& piece, Boundary boundary) const {
    absl::flat_hash_map<const Node*, Node*> copies;
    const auto translate = [&](Value value) {
      value = Resolve(value);
      const auto copy = copies.find(value.node());
      const Value found = copy != copies.end()
                              ? copy->second->output(value.index())
                              : boundary(value);
      return found ? found : b.Fail(Odd(*value.node()));
    };
    for (const Node* node : piece.nodes) {
      Values inputs(node->num_inputs());
      std::ranges::transform(node->inputs, inputs.begin(), translate);
      if (!b.status().ok()) return {};
      Node* copy = CopyNode(module_, b.graph(), *node, inputs);
      // It is the user's own loop, and is reported as one.
      if (std::ranges::count(raised_.whiles, node) > 0) copy->generated = false;
      for (const Node* control : Controls(*node)) {
        if (copies.contains(control))
          copy->control_inputs.push_back(copies[control]);
      }
      copies[node] = copy;
    }
    Values results(piece.results.size());
    std::ranges::transform(piece.results, results.begin(), translate);
    return results;
  }

  void Adopt(Node& node, const Construct& construct) {
    new_regions_[&node] = construct.parent;
    for (const Node* entry : construct.entries)
      node.control_inputs.insert(node.control_inputs.end(),
                                 entry->control_inputs.begin(),
                                 entry->control_inputs.end());
    node.device = construct.entries[0]->device;
    Note(node);
  }

  absl::Status RaiseBranches(int index) {
    const Construct& construct = At(index);
    if (construct.exits.empty()) {
      const auto is_inside = [&](const Node* node) {
        return RegionOf(node).construct == index;
      };
      return std::ranges::any_of(must_run_, is_inside)
                 ? Odd(*construct.entries[0])
                 : absl::OkStatus();
    }
    const Node& first = *construct.entries[0];
    const auto is_outside = [&](const Node& node) {
      return frames_.Depth(RegionOf(&node)) < construct.depth;
    };
    // What enters through a Switch of this construct is that node's input.
    const auto source = [&](Value value) {
      const bool is_entry =
          IsSwitch(*value.node()) && frames_.RegionOf(value).construct == index;
      return is_entry ? value.node()->inputs[0] : value;
    };
    std::vector<Piece> pieces(first.num_outputs());
    Values arguments;
    absl::flat_hash_map<Value, int> positions;
    std::vector<Node*> waits;
    const auto take = [&](Value value) {
      value = Resolve(value);
      if (is_outside(*value.node()) &&
          positions.emplace(source(value), arguments.size()).second)
        arguments.push_back(source(value));
    };
    for (int k = 0; k < pieces.size(); ++k) {
      Values results;
      for (const Node* merge : construct.exits) {
        const auto input = std::ranges::find_if(merge->inputs, [&](Value x) {
          return frames_.RegionOf(x).branch == k;
        });
        if (merge->num_inputs() != pieces.size() ||
            input == merge->inputs.end())
          return Odd(*merge);
        results.push_back(*input);
      }
      HOIST_ASSIGN_OR_RETURN(pieces[k], Cut(
                                            results,
                                            [&](Region region) {
                                              return region.construct ==
                                                         index &&
                                                     region.branch == k;
                                            },
                                            is_outside));
      std::ranges::for_each(results, take);
      for (const Node* node : pieces[k].nodes) {
        std::ranges::for_each(node->inputs, take);
        for (Node* control : node->control_inputs) {
          if (is_outside(*control))
            waits.push_back(source(control->output(0)).node());
        }
      }
    }
    const auto paste = [&](int k, Builder& inner, const Values& parameters) {
      return Paste(inner, pieces[k], [&](Value value) {
        return parameters[positions.at(source(value))];
      });
    };
    Builder b(module_, graph_, first.name);
    const Values outputs =
        first.Is("_SwitchN") ? BuildCase(b, "raised_case", first.inputs[1],
                                         arguments, first.num_outputs(), paste)
                             : BuildIf(
                                   b, "raised_if", first.inputs[1], arguments,
                                   [&](Builder& inner, const Values& values) {
                                     return paste(1, inner, values);
                                   },
                                   [&](Builder& inner, const Values& values) {
                                     return paste(0, inner, values);
                                   });
    HOIST_RETURN_IF_ERROR(b.status());
    outputs[0].node()->control_inputs = waits;
    Adopt(*outputs[0].node(), construct);
    for (int i = 0; i < outputs.size(); ++i)
      stand_ins_[construct.exits[i]] = outputs[i];
    return absl::OkStatus();
  }

  absl::Status RaiseWhile(int index) {
    const Construct& frame = At(index);
    // The values in the frame that each carry is, and how it starts and goes
    // on.
    absl::flat_hash_map<Value, int> carries;
    Values initial;
    Values next;
    Node* condition = nullptr;
    for (Node* node : in_frame_[index]) {
      if (node->Is("LoopCond")) condition = node;
      if (!IsLoopMerge(*node)) continue;
      if (node->num_inputs() != 2) return Odd(*node);
      const bool starts_first = node->inputs[0].node()->Is("Enter");
      const Node& enter = *node->inputs[starts_first ? 0 : 1].node();
      const Node& step = *node->inputs[starts_first ? 1 : 0].node();
      if (!enter.Is("Enter") || !step.Is("NextIteration")) return Odd(*node);
      carries[node->output(0)] = static_cast<int>(initial.size());
      initial.push_back(enter.inputs[0]);
      next.push_back(step.inputs[0]);
    }
    for (Node* enter : frame.entries) {
      if (!enter->Is("Enter") || !enter->Attr<bool>("is_constant")) continue;
      carries[enter->output(0)] = static_cast<int>(initial.size());
      initial.push_back(enter->inputs[0]);
      next.push_back(enter->output(0));
    }
    if (condition == nullptr || frame.exits.empty())
      return Odd(*frame.entries[0]);
    for (Node* node : in_frame_[index]) {
      if (!EffectsOf(module_, *node).is_repeatable() ||
          EffectsOf(module_, *node).checks)
        return absl::UnimplementedError("its condition has side effects");
      if (!node->Is("Switch") ||
          SkipIdentities(node->inputs[1]).node() != condition)
        continue;
      const auto carry = carries.find(node->inputs[0]);
      if (carry == carries.end()) return Odd(*node);
      const int position = carry->second;
      carries[node->output(0)] = carries[node->output(1)] = position;
    }

    const auto is_outside = [&](Node& node) {
      return carries.contains(node.output(0));
    };
    const auto is_body = [&](Region region) {
      return region.construct >= 0 &&
             At(region.construct).predicate.node() == condition;
    };
    HOIST_ASSIGN_OR_RETURN(
        const Piece test,
        Cut({condition->inputs[0]}, [](Region) { return false; }, is_outside));
    HOIST_ASSIGN_OR_RETURN(const Piece body, Cut(next, is_body, is_outside));
    const auto paste = [&](Builder& inner, const Piece& piece,
                           const Values& parameters) {
      return Paste(inner, piece, [&](Value value) {
        return carries.contains(value) ? parameters[carries[value]] : Value();
      });
    };
    for (Value& value : initial) value = Resolve(value);
    std::vector<TensorType> types;
    for (const Value value : initial) types.push_back({value.dtype()});
    Builder b(module_, graph_);
    const Values outputs = BuildWhile(
        b, "raised_while", initial, types,
        [&](Builder& inner, const Values& values) {
          const Values results = paste(inner, test, values);
          return results.empty() ? Value() : results[0];
        },
        [&](Builder& inner, const Values& values) {
          return paste(inner, body, values);
        });
    HOIST_RETURN_IF_ERROR(b.status());
    Node& loop = *raised_.whiles.emplace_back(outputs[0].node());
    // The nodes of a loop are named after it, as "<loop>/<node>".
    loop.name = condition->name.substr(0, condition->name.rfind("/LoopCond"));
    loop.attrs.Set("parallel_iterations",
                   frame.entries[0]->Attr<int64_t>("parallel_iterations"));
    Disown(loop);
    Adopt(loop, frame);
    for (Node* exit : frame.exits) {
      if (!exit->Is("Exit") || !carries.contains(exit->inputs[0]))
        return Odd(*exit);
      stand_ins_[exit] = outputs[carries[exit->inputs[0]]];
    }
    return absl::OkStatus();
  }

  Module& module_;
  Graph& graph_;
  const Frames& frames_;
  int original_size_;
  absl::flat_hash_map<const Node*, Region> new_regions_;
  absl::flat_hash_map<const Node*, Value> stand_ins_;
  absl::flat_hash_set<const Node*> follows_effect_;
  std::vector<Node*> must_run_;
  // By construct, the nodes that lie directly in it.
  absl::flat_hash_map<int, std::vector<Node*>> in_frame_;
  RaisedLoop raised_;
};

}  // namespace

absl::StatusOr<RaisedLoop> RaiseLoop(Module& module, Graph& graph,
                                     const Frames& frames, int frame,
                                     const std::vector<Node*>& members) {
  return Raiser(module, graph, frames).Raise(frame, members);
}

}  // namespace hoist
