#include "hoist/vectorization/loops/gradient_loops.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/graph/rewrite/inliner.h"
#include "hoist/vectorization/loops/loop_analysis.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {
namespace {

using Analyzer = absl::FunctionRef<absl::StatusOr<MapLoop>(Node&)>;

bool ComesFromLoop(Value value) {
  return KindOf(*SkipIdentities(value).node()) == NodeKind::kWhile;
}

absl::Status StaysWith(const Node& producer, std::string_view why) {
  return Stays(absl::StrCat("it takes what '", producer.name,
                            "' saves for a gradient, ", why),
               "Use hoist.vectorized_map in the place of that.");
}

// What is known of each node in the body of a loop that pushes.
struct Provenance {
  Provenance(Module& module, const MapLoop& map)
      : varies(map.body.size()), is_unique(map.body.size()) {
    for (const Node* node : map.body.nodes()) {
      if (!EffectsOf(module, *node).writes) continue;
      for (const Value input : node->inputs) {
        if (input.dtype() == DType::kResource)
          is_unique[SkipIdentities(input).node()->id] = true;
      }
    }
    for (Node* node : map.body.nodes()) {
      bool unique =
          is_unique[node->id] || !EffectsOf(module, *node).is_repeatable();
      bool differs = node->is_parameter() &&
                     !map.Has(node->output(0), Carry::Role::kInvariant);
      for (const Value input : node->inputs) {
        unique |= is_unique[input.node()->id];
        differs |= varies[input.node()->id];
      }
      is_unique[node->id] = unique;
      varies[node->id] = differs || unique;
    }
  }

  // By id: whether rows may differ in it, and whether it cannot be computed
  // again.
  std::vector<bool> varies;
  std::vector<bool> is_unique;
};

// Computing such a row again costs less than taking its values through memory.
bool MayBecomeProgram(const Module& module, const Graph& body) {
  const auto is_small = [&](Value x) {
    return module.costs().CopiesForRows(x.type());
  };
  return module.target().has_row_programs &&
         std::ranges::all_of(body.nodes(), [&](const Node* node) {
           return TraitsOf(*node).work != Work::kProduct ||
                  std::ranges::all_of(node->inputs, is_small);
         });
}

class PopReplacer {
 public:
  PopReplacer(Module& module, Node& loop, MapLoop& map)
      : module_(module),
        loop_(loop),
        map_(map),
        b_(module, map.body, "saved") {}

  absl::Status Run(const Graph& graph, Analyzer analyze) {
    std::vector<Node*> producers;
    for (int carry = 0; carry < loop_.num_inputs(); ++carry) {
      Node* producer = SkipIdentities(loop_.inputs[carry]).node();
      if (PopOf(carry) && std::ranges::count(producers, producer) == 0)
        producers.push_back(producer);
    }
    if (producers.empty()) return absl::OkStatus();
    HOIST_RETURN_IF_ERROR(FindRow());
    HOIST_RETURN_IF_ERROR(TakeLimits(analyze));
    for (Node* producer : producers) {
      absl::StatusOr<MapLoop> source = analyze(*producer);
      if (!source.ok()) return StaysWith(*producer, "and that is no map");
      if (source->counted_by != map_.counted_by ||
          (producer != producers[0] &&
           source->runs_backwards == map_.runs_backwards))
        return StaysWith(*producer, "in other iterations");
      map_.runs_backwards = !source->runs_backwards;
      StartEmpty(*producer, *source);
      HOIST_RETURN_IF_ERROR(TakeItems(*producer, *std::move(source)));
    }
    HOIST_RETURN_IF_ERROR(b_.status());
    if (map_.reads_again && IsWrittenBetween(graph))
      return Stays("a variable that the map has read is written before it",
                   "Take the gradient first.");
    return map_.Tidy(module_, successors_);
  }

 private:
  // The one pop that an iteration makes of a list from another loop, or null.
  Value PopOf(int carry) const {
    const Value rest = SkipIdentities(map_.body.results[carry]);
    const Node& pop = *rest.node();
    const bool is_pop = pop.Is("TensorListPopBack") && rest.index() == 0 &&
                        ParameterOf(pop.inputs[0]) == carry &&
                        ComesFromLoop(loop_.inputs[carry]);
    return is_pop ? rest.output(1) : Value();
  }

  // The counter is to mean the row, so nothing may depend on the iteration.
  absl::Status FindRow() {
    std::vector<Node*> roots;
    for (int i = 0; i < map_.carries.size(); ++i) {
      if (map_.carries[i].role != Carry::Role::kCounter)
        roots.push_back(map_.body.results[i].node());
    }
    for (const ControlOutput& output : map_.body.control_outputs)
      roots.push_back(output.node);
    const std::vector<bool> is_used = map_.body.Ancestors(std::move(roots));
    bool is_ordered = EffectsOf(module_, map_.body).writes;
    for (int i = 0; i < map_.carries.size(); ++i) {
      if (map_.carries[i].role == Carry::Role::kCounter) {
        row_ = map_.body.parameters[i];
        is_ordered |= is_used[i];
      }
      is_ordered |= PopOf(i) && IsUsedBesidesPop(i);
    }
    return is_ordered ? absl::UnimplementedError(
                            "it pops lists, and depends on their order")
                      : absl::OkStatus();
  }

  bool IsUsedBesidesPop(int carry) const {
    const Node* pop = PopOf(carry).node();
    return std::ranges::any_of(map_.body.nodes(), [&](const Node* node) {
      return node != pop && !node->Is("Identity") &&
             std::ranges::any_of(node->inputs, [&](Value input) {
               return ParameterOf(input) == carry ||
                      SkipIdentities(input) == PopOf(carry).output(0);
             });
    });
  }

  // Its limit is what the counter of another loop ends as.
  absl::Status TakeLimits(Analyzer analyze) {
    const int carry = map_.limits.results.size() == 1
                          ? ParameterOf(map_.limits.results[0])
                          : -1;
    absl::Status unknown = absl::UnimplementedError(
        "it pops lists, and is not known to pop all of their items");
    if (carry < 0 || !ComesFromLoop(loop_.inputs[carry])) return unknown;
    const Value count = SkipIdentities(loop_.inputs[carry]);
    absl::StatusOr<MapLoop> counter = analyze(*count.node());
    if (!counter.ok()) return StaysWith(*count.node(), "and that is no map");
    if (counter->carries[count.index()].role != Carry::Role::kCounter)
      return unknown;
    map_.limits = std::move(counter->limits);
    map_.counted_by = counter->counted_by;
    return absl::OkStatus();
  }

  // The gradient of a pop pushes on zeros like the list that was popped empty.
  void StartEmpty(const Node& producer, const MapLoop& source) {
    for (Value& start : map_.inputs) {
      const Node& zeros = *SkipIdentities(start).node();
      const Value like =
          zeros.Is("ZerosLike") ? SkipIdentities(zeros.inputs[0]) : Value();
      if (!like || like.node() != &producer ||
          source.carries[like.index()].role != Carry::Role::kInvariant)
        continue;
      const Value given = source.inputs[like.index()];
      if (const HandleType* list = ListOf(given.type());
          list != nullptr && list->length == 0)
        start = given;
    }
  }

  // Items that are the same in all rows, or may differ in shape, are computed
  // again. So are indices and conditions, as the body has to see what they are.
  absl::Status TakeItems(Node& producer, MapLoop source) {
    const Provenance known(module_, source);
    const bool is_cheap = MayBecomeProgram(module_, source.body);
    std::vector<Value> pops;
    std::vector<Value> again;
    for (int carry = 0; carry < loop_.num_inputs(); ++carry) {
      const Value list = SkipIdentities(loop_.inputs[carry]);
      const Value pop = PopOf(carry);
      if (!pop || list.node() != &producer) continue;
      const Value item = source.body.results[list.index()];
      if (source.carries[list.index()].role != Carry::Role::kPush ||
          item.dtype() != pop.dtype())
        return StaysWith(producer, "and that does not only push");
      const bool is_unique = known.is_unique[item.node()->id];
      const bool stacks =
          item.shape().IsFullyKnown() && !IsHandle(item.dtype());
      if (stacks && known.varies[item.node()->id] &&
          (is_unique || (IsInexact(item.dtype()) && !is_cheap))) {
        successors_[pop] = map_.AddCarry(
            {.role = Carry::Role::kSaved, .is_reversed = source.runs_backwards},
            list, {item.dtype(), item.shape()});
      } else if (is_unique && !item.type().Ints()) {
        return StaysWith(producer, "which is random and may differ in shape");
      } else if (item.type().Ints()) {
        successors_[pop] = KnownConstant(b_, item.type());
      } else {
        pops.push_back(pop);
        again.push_back(item);
      }
      // In the end, the list is as it was before the pushes.
      map_.carries[carry].role = Carry::Role::kInvariant;
      map_.inputs[carry] = source.inputs[list.index()];
      map_.body.results[carry] = map_.body.parameters[carry];
    }
    source.body.results = std::move(again);
    const std::vector<Value> items = ComputeAgain(source);
    for (int i = 0; i < pops.size(); ++i) successors_[pops[i]] = items[i];
    return absl::OkStatus();
  }

  // Emits the results of the body of `source`.
  std::vector<Value> ComputeAgain(MapLoop& source) {
    // Its checks and effects have had their turn.
    source.body.control_outputs.clear();
    for (Node* node : source.body.nodes()) node->control_inputs.clear();
    std::vector<Value> arguments;
    for (const int i : KeepUsedParameters(source.body)) {
      const TensorType& type = source.body.parameters[arguments.size()].type();
      arguments.push_back(
          source.carries[i].role == Carry::Role::kCounter
              ? b_.Cast(row_, type.dtype)
              : map_.AddCarry(source.carries[i], source.inputs[i], type));
    }
    map_.reads_again |= EffectsOf(module_, source.body).reads;
    return Inline(b_, source.body, arguments).results;
  }

  // As TensorFlow does, this takes different handles for different variables.
  bool IsWrittenBetween(const Graph& graph) const {
    const std::vector<bool> is_before = graph.Ancestors({map_.counted_by});
    const auto is_read = [&](Value handle) {
      handle = SkipIdentities(handle);
      if (handle.dtype() != DType::kResource) return false;
      if (!handle.node()->inputs.empty()) return true;
      return std::ranges::count(map_.inputs, handle, SkipIdentities) > 0;
    };
    return std::ranges::any_of(graph.nodes(), [&](Node* node) {
      return !is_before[node->id] &&
             std::ranges::any_of(node->inputs, is_read) &&
             EffectsOf(module_, *node).writes &&
             !graph.Ancestors({node})[loop_.id];
    });
  }

  Module& module_;
  Node& loop_;
  MapLoop& map_;
  Builder b_;
  Value row_;
  absl::flat_hash_map<Value, Value> successors_;
};

}  // namespace

bool TakesListFromLoop(const Node& loop) {
  return KindOf(loop) == NodeKind::kWhile &&
         std::ranges::any_of(loop.inputs, [](Value input) {
           return input.dtype() == DType::kVariant && ComesFromLoop(input);
         });
}

absl::Status ReplacePops(Module& module, const Graph& graph, Node& loop,
                         MapLoop& map, Analyzer analyze) {
  return PopReplacer(module, loop, map).Run(graph, analyze);
}

}  // namespace hoist
