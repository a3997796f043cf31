#include "hoist/vectorization/loops/filters.h"

#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/graph/rewrite/inliner.h"

namespace hoist {
namespace {

// A list, and an integer that is to be its length. That may be null.
struct Filling {
  Value list;
  Value count;
};

// The parameters that a filling began as, and the stack of what came since.
struct Growth {
  int list = -1;
  int count = -1;
  Value items;
};

class GrowthTracer {
 public:
  explicit GrowthTracer(TensorType item) : item_(std::move(item)) {}

  std::optional<Growth> Trace(Builder& b, Filling end, int depth = 0) {
    constexpr int kLongestChain = 6;
    end = {SkipIdentities(end.list), SkipIdentities(end.count)};
    Node& node = *end.list.node();
    if (depth == kLongestChain || HasGradientOverride(node))
      return std::nullopt;
    if (node.Is("TensorListSetItem")) return Write(b, node, end.count, depth);
    if (KindOf(node) == NodeKind::kIf) return Branches(b, end, depth);
    if (!node.is_parameter() || (end.count && ParameterOf(end.count) < 0))
      return std::nullopt;
    return Growth{
        node.id, end.count ? ParameterOf(end.count) : -1,
        b.Zeros(*KnownValues(item_.shape.Batched(0).dims()), item_.dtype)};
  }

 private:
  std::optional<Growth> After(Builder& b, const Filling& before, Value items,
                              int depth) {
    std::optional<Growth> growth = Trace(b, before, depth + 1);
    if (!growth || !b.status().ok()) return std::nullopt;
    growth->items = growth->items.shape().dim(0) == 0
                        ? items
                        : b.Op("ConcatV2", {growth->items, items, 0});
    return growth;
  }

  std::optional<Growth> Write(Builder& b, const Node& write, Value count,
                              int depth) {
    Filling before{SkipIdentities(write.inputs[0])};
    if (count) {
      const Node& sum = *count.node();
      if (!sum.Is("AddV2") || sum.inputs[1].type().Int() != 1)
        return std::nullopt;
      before.count = SkipIdentities(sum.inputs[0]);
    }
    const Value index = SkipIdentities(write.inputs[1]);
    const bool is_at_end =
        index == before.count ||
        (index.node()->Is("TensorListLength") &&
         SkipIdentities(index.node()->inputs[0]) == before.list);
    const Value item = write.inputs[2];
    if (!is_at_end || !write.Attr<bool>("resize_if_index_out_of_bounds") ||
        !item.shape().SameAs(item_.shape) || item.dtype() != item_.dtype)
      return std::nullopt;
    return After(b, before, b.ExpandDims(item, 0), depth);
  }

  std::optional<Growth> Branches(Builder& b, const Filling& end, int depth) {
    Node& node = *end.list.node();
    std::vector<Graph> branches = SpecializeBranches(b.module(), node);
    if (branches.size() != 2 || (end.count && end.count.node() != &node) ||
        !node.control_inputs.empty() || !EffectsOf(b.module(), node).is_pure())
      return std::nullopt;
    std::optional<Growth> start;
    for (Graph& branch : branches) {
      Builder inner(b.module(), branch, "items");
      const std::optional<Growth> own =
          Trace(inner,
                {branch.results[end.list.index()],
                 end.count ? branch.results[end.count.index()] : Value()},
                depth + 1);
      if (!own || !inner.status().ok() ||
          (start && (own->list != start->list || own->count != start->count)))
        return std::nullopt;
      start = own;
      branch.results[end.list.index()] = own->items;
    }
    const auto run = [](const Graph& branch) {
      return [&branch](Builder& inner, const Values& values) {
        return Inline(inner, branch, values).results;
      };
    };
    const Values outputs =
        BuildIf(b, branches[0].name + "_items", node.inputs[0],
                {node.inputs.begin() + 1, node.inputs.end()}, run(branches[0]),
                run(branches[1]));
    if (outputs.empty()) return std::nullopt;
    absl::flat_hash_map<Value, Value> successors;
    for (int i = 0; i < outputs.size(); ++i) {
      if (i != end.list.index()) successors[node.output(i)] = outputs[i];
    }
    Redirect(b.graph(), successors);
    return After(b,
                 {node.inputs[start->list + 1],
                  end.count ? node.inputs[start->count + 1] : Value()},
                 outputs[end.list.index()], depth);
  }

  TensorType item_;
};

}  // namespace

absl::Status FindFilter(Module& module, MapLoop& map, int carry) {
  const HandleType* start = ListOf(map.inputs[carry].type());
  const HandleType* list = ListOf(map.body.parameters[carry].type());
  const Node& next = *SkipIdentities(map.body.results[carry]).node();
  if (start == nullptr || start->length != 0 || list == nullptr ||
      !list->item.shape.IsFullyKnown() || IsHandle(list->item.dtype) ||
      !SkipIdentities(map.inputs[carry]).node()->Is("TensorListReserve") ||
      (KindOf(next) != NodeKind::kIf &&
       (!next.Is("TensorListSetItem") || ParameterOf(next.inputs[0]) == carry)))
    return absl::OkStatus();
  const TensorType item = list->item;
  // The place to write at may be a carry of its own, which counts from 0.
  for (int count = -1; count < std::ssize(map.carries); ++count) {
    if (count >= 0 &&
        (!map.carries[count].gathers() || map.inputs[count].type().Int() != 0))
      continue;
    Builder b(module, map.body, "items");
    const std::optional<Growth> growth = GrowthTracer(item).Trace(
        b, {map.body.results[carry],
            count < 0 ? Value() : map.body.results[count]});
    if (growth && growth->list == carry && growth->count == count &&
        b.status().ok()) {
      map.carries[carry].role = Carry::Role::kAppend;
      map.body.results[carry] = growth->items;
      break;
    }
  }
  return map.Tidy(module);
}

}  // namespace hoist
