#include "hoist/vectorization/loops/carries.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/ir/uses.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/graph/rewrite/reductions.h"
#include "hoist/graph/rewrite/reshapes.h"
#include "hoist/vectorization/loops/accumulation.h"
#include "hoist/vectorization/loops/choices.h"
#include "hoist/vectorization/loops/filters.h"
#include "hoist/vectorization/loops/previous_rows.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {
namespace {

using Role = Carry::Role;

// Each method looks at the next value of the carry, and returns the item if
// that is made in its way.
class ItemFinder {
 public:
  ItemFinder(Module& module, MapLoop& map, int carry)
      : b_(module, map.body, "item"),
        map_(map),
        index_(carry),
        carry_(map.carries[carry]),
        next_(*SkipIdentities(map.body.results[carry]).node()) {}

  Value Find() {
    if (HasGradientOverride(next_)) return {};
    if (next_.Is("TensorListSetItem")) return Stored();
    if (next_.Is("TensorListPushBack")) return Pushed(next_.inputs[1]);
    if (next_.Is("TensorScatterUpdate")) return Scattered();
    if (next_.Is("AddN") && next_.types[0].dtype == DType::kVariant)
      return AddedToList();
    const Value item = next_.Is("ConcatV2") ? Appended() : Reduced();
    return item ? item : Accumulated();
  }

 private:
  bool IsOwn(Value value) const { return ParameterOf(value) == index_; }

  bool StoresAtRow(const Node& node) const {
    return node.Is("TensorListSetItem") &&
           map_.Has(node.inputs[1], Role::kCounter);
  }

  Value Pushed(Value item) {
    const HandleType* start = ListOf(map_.inputs[index_].type());
    carry_.role = Role::kPush;
    return IsOwn(next_.inputs[0]) && start != nullptr && start->length == 0
               ? item
               : Value();
  }

  Value Stored() {
    carry_.grows = next_.Attr<bool>("resize_if_index_out_of_bounds");
    const Node& index = *SkipIdentities(next_.inputs[1]).node();
    if (carry_.grows && index.Is("TensorListLength") && IsOwn(index.inputs[0]))
      return Pushed(next_.inputs[2]);
    return StoresAtRow(next_) && IsOwn(next_.inputs[0]) ? next_.inputs[2]
                                                        : Value();
  }

  // The gradient of reading a list adds to it lists that have one item each.
  Value AddedToList() {
    Operands terms;
    int bases = 0;
    for (const Value input : next_.inputs) {
      const Node& store = *SkipIdentities(input).node();
      if (IsOwn(input) && StartsBlank(map_, index_)) {
        ++bases;
        continue;
      }
      if (!StoresAtRow(store)) return {};
      if (IsOwn(store.inputs[0])) {
        ++bases;
      } else if (!SkipIdentities(store.inputs[0])
                      .node()
                      ->Is("TensorListReserve")) {
        return {};
      }
      terms.emplace_back(store.inputs[2]);
    }
    return bases == 1 ? b_.Op("AddN", terms) : Value();
  }

  Value Appended() {
    const std::optional<int64_t> given = next_.inputs.back().type().Int();
    const int axis =
        given ? next_.types[0].shape.Axis(*given).value_or(-1) : -1;
    if (next_.num_inputs() != 3 || !IsOwn(next_.inputs[0]) || axis < 0)
      return {};
    carry_ = {.role = Role::kAppend, .axis = axis};
    return WithAxisFirst(b_, next_.inputs[1], axis);
  }

  Value Scattered() {
    carry_.role = Role::kScatter;
    const Value places = next_.inputs[1];
    Value index = SkipIdentities(places);
    while (IsReshape(*index.node()) || index.node()->Is("Pack"))
      index = SkipIdentities(index.node()->inputs[0]);
    return IsOwn(next_.inputs[0]) && map_.Has(index, Role::kCounter) &&
                   places.shape().SameAs(Shape(Dims{1, 1}))
               ? next_.inputs[2]
               : Value();
  }

  Value Reduced() {
    // The gradient of Maximum depends on the order of its operands.
    constexpr int kLongestChain = 8;
    carry_.role = Role::kReduce;
    carry_.op = ReductionFor(next_);
    const bool chooses = carry_.op == "Max" || carry_.op == "Min";
    carry_.last_wins = chooses && IsOwn(next_.inputs[1]);
    return carry_.op.empty() ? Value()
                             : Without(next_, chooses ? 1 : kLongestChain);
  }

  // The item is what the iteration would make of a carry that has no effect.
  Value Accumulated() {
    const Graph& body = map_.body;
    const Value own = body.parameters[index_];
    const std::string_view op = AccumulationOf(b_.module(), body, index_);
    const bool appends = op == kAppending;
    const Shape shape = appends ? own.shape().Row().Batched(0) : own.shape();
    if (op.empty() || !shape.IsFullyKnown()) return {};
    carry_ = {.role = appends ? Role::kAppend : Role::kReduce, .op = op};
    const std::vector<int64_t> sizes = *KnownValues(shape.dims());
    const Value neutral =
        appends ? b_.Zeros(sizes, own.dtype())
                : b_.Op("Fill", {sizes, Neutral(b_, op, own.dtype())});
    if (!neutral) return {};
    Redirect(b_.graph(), {{own, neutral}});
    return body.results[index_];
  }

  // What `node` is when the carry is taken out of it.
  Value Without(const Node& node, int depth) {
    if (depth == 0 || ReductionFor(node) != carry_.op) return {};
    for (int i = 0; i < (node.Is("Sub") ? 1 : node.num_inputs()); ++i) {
      std::vector<Value> rest(node.inputs.begin(), node.inputs.end());
      if (IsOwn(rest[i])) {
        rest.erase(rest.begin() + i);
        if (node.Is("Sub")) return b_.Op("Neg", rest);
        if (rest.size() == 1) return rest[0];
      } else {
        rest[i] = Without(*SkipIdentities(rest[i]).node(), depth - 1);
        if (!rest[i]) continue;
      }
      return b_.Op(node.op->name, rest);
    }
    return {};
  }

  Builder b_;
  const MapLoop& map_;
  int index_;
  Carry& carry_;
  const Node& next_;
};

// Until its own row stores it, an item is what it was at the start.
void ReadFromStarts(MapLoop& map) {
  std::vector<Node*> reads;
  for (Node* node : map.body.nodes()) {
    const bool reads_own_item = node->Is("TensorListGetItem") &&
                                map.Has(node->inputs[1], Role::kCounter);
    if ((reads_own_item || node->Is("TensorListLength") ||
         node->Is("TensorListElementShape")) &&
        map.Has(node->inputs[0], Role::kStore) &&
        !map.carries[ParameterOf(node->inputs[0])].grows)
      reads.push_back(node);
  }
  for (Node* read : reads)
    read->inputs[0] =
        map.AddInvariant(map.inputs[ParameterOf(read->inputs[0])]);
}

absl::Status CarriesState(std::string_view update) {
  return Stays(
      absl::StrCat("it carries state from one iteration to the next, in ",
                   update),
      "If that only gathers results, return them from a tf.map_fn, and combine "
      "them afterwards.");
}

}  // namespace

absl::Status FindItems(Module& module, MapLoop& map) {
  Graph& body = map.body;
  std::vector<std::string> updates(map.carries.size());
  for (int i = 0; i < updates.size(); ++i) {
    const Node& next = *SkipIdentities(body.results[i]).node();
    updates[i] = absl::StrCat("'", next.name, "' (", next.op->name, ")");
  }
  // Until more is known, a carry that gathers has the role kStore.
  const auto is_open = [&](int i) {
    return map.carries[i].role == Role::kStore;
  };
  HOIST_RETURN_IF_ERROR(RecomputePreviousRows(module, map));
  HOIST_RETURN_IF_ERROR(FindChoices(module, map));
  for (int i = 0; i < updates.size(); ++i) {
    if (is_open(i)) HOIST_RETURN_IF_ERROR(FindFilter(module, map, i));
  }
  for (int i = 0; i < updates.size(); ++i) {
    if (!is_open(i)) continue;
    Value item = ItemFinder(module, map, i).Find();
    Builder b(module, body, "last");
    if (!item) item = FindLastItem(b, map, i);
    if (!item) return CarriesState(updates[i]);
    body.results[i] = item;
  }
  ReadFromStarts(map);
  HOIST_RETURN_IF_ERROR(map.Tidy(module));

  const std::vector<bool> is_used = Needed(body);
  for (int i = 0; i < updates.size(); ++i) {
    if (map.carries[i].gathers() && is_used[i]) return CarriesState(updates[i]);
  }
  return absl::OkStatus();
}

Value WithAxisFirst(Builder& b, Value x, int axis) {
  if (axis == 0) return x;
  if (x.rank() <= axis)
    return b.Fail(absl::UnimplementedError("the rank of an item is not known"));
  std::vector<int64_t> order(x.rank());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[0], order[axis]);
  return b.Transpose(x, order);
}

bool StartsBlank(const MapLoop& map, int carry) {
  const Node& start = *SkipIdentities(map.inputs[carry]).node();
  return !start.is_named &&
         (start.Is("TensorListReserve") || start.Is("ZerosLike") ||
          start.Is("EmptyTensorList"));
}

}  // namespace hoist
