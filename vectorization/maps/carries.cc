#include "hoist/vectorization/maps/carries.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/graph/rewrite/reductions.h"
#include "hoist/graph/rewrite/reshapes.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {
namespace {

using Role = Carry::Role;

std::string_view ReductionFor(const Node& node) {
  constexpr std::pair<std::string_view, std::string_view> kReductions[] = {
      {"Add", "Sum"},        {"AddN", "Sum"},      {"AddV2", "Sum"},
      {"LogicalAnd", "All"}, {"LogicalOr", "Any"}, {"Maximum", "Max"},
      {"Minimum", "Min"},    {"Mul", "Prod"},      {"Sub", "Sum"}};
  for (const auto& [op, reduction] : kReductions) {
    if (node.Is(op) && !HasGradientOverride(node)) return reduction;
  }
  return "";
}

int ResultThatAccumulates(Module& module, const Graph& function, int parameter,
                          std::string_view& op, int depth);

// The output of a branching node that its input `own` is accumulated into.
int OutputThatAccumulates(Module& module, const Node& node, int own,
                          std::string_view& op, int depth) {
  constexpr int kDeepest = 8;
  if (own == 0 || depth == kDeepest) return -1;
  std::optional<int> output;
  for (const FunctionRef& callee : CalleesOf(node)) {
    const Graph* function = module.Instantiate(callee).value_or(nullptr);
    if (function == nullptr) return -1;
    const absl::StatusOr<Graph> branch = SpecializeAndFlatten(
        module, *function,
        TypesOf(absl::MakeConstSpan(node.inputs).subspan(1)));
    if (!branch.ok()) return -1;
    const int result =
        ResultThatAccumulates(module, *branch, own - 1, op, depth + 1);
    if (output.value_or(result) != result) return -1;
    output = result;
  }
  return output < node.num_outputs() ? output.value_or(-1) : -1;
}

// The same for any node, of which the inputs `own` hold what is accumulated.
int OutputThatAccumulates(Module& module, const Node& node,
                          const std::vector<int>& own, std::string_view& op,
                          int depth) {
  if (HasGradientOverride(node)) return -1;
  if (node.IsOneOf({"Select", "SelectV2"}))
    return own == std::vector{1, 2} ? 0 : -1;
  if (own.size() != 1) return -1;
  if (node.Is("Identity")) return 0;
  if (KindOf(node) == NodeKind::kIf || KindOf(node) == NodeKind::kCase)
    return OutputThatAccumulates(module, node, own[0], op, depth);
  if (op.empty()) op = ReductionFor(node);
  const bool is_ordered = node.IsOneOf({"Maximum", "Minimum", "Sub"});
  return !op.empty() && op == ReductionFor(node) && (own[0] == 0 || !is_ordered)
             ? 0
             : -1;
}

// The one result that is `parameter`, combined by the reduction `op` with other
// values or with none, as conditions decide. -1 if it has any other use.
int ResultThatAccumulates(Module& module, const Graph& function, int parameter,
                          std::string_view& op, int depth) {
  absl::flat_hash_set<Value> held = {function.parameters[parameter]};
  for (Node* node : function.nodes()) {
    std::vector<int> own;
    for (int i = 0; i < node->num_inputs(); ++i) {
      if (held.contains(node->inputs[i])) own.push_back(i);
    }
    if (own.empty()) continue;
    const int output = OutputThatAccumulates(module, *node, own, op, depth);
    if (output < 0) return -1;
    held.insert(node->output(output));
  }
  const auto is_held = [&](Value result) { return held.contains(result); };
  if (std::ranges::count_if(function.results, is_held) != 1) return -1;
  return static_cast<int>(std::ranges::find_if(function.results, is_held) -
                          function.results.begin());
}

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
    if (next_.Is("ConcatV2")) return Appended();
    if (next_.Is("TensorScatterUpdate")) return Scattered();
    if (next_.Is("AddN") && next_.types[0].dtype == DType::kVariant)
      return AddedToList();
    if (next_.IsOneOf({"Select", "SelectV2"}) ||
        KindOf(next_) != NodeKind::kPlain)
      return ReducedIf();
    return Reduced();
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
    carry_.role = Role::kAppend;
    const std::optional<int64_t> axis = next_.inputs.back().type().Int();
    return next_.num_inputs() == 3 && IsOwn(next_.inputs[0]) && axis &&
                   next_.types[0].shape.Axis(*axis) == 0
               ? next_.inputs[1]
               : Value();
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
  Value ReducedIf() {
    const Graph& body = map_.body;
    const Value own = body.parameters[index_];
    const auto sizes = KnownValues(own.shape().dims());
    carry_.role = Role::kReduce;
    if (!own.shape().IsFullyKnown() ||
        ResultThatAccumulates(b_.module(), body, index_, carry_.op, 0) !=
            index_ ||
        carry_.op.empty())
      return {};
    const Value neutral = b_.Op("Fill", {sizes.value_or(std::vector<int64_t>()),
                                         Neutral(b_, carry_.op, own.dtype())});
    if (!neutral) return {};
    for (Node* node : body.nodes())
      std::ranges::replace(node->inputs, own, neutral);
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
    if (!map.carries[i].gathers()) continue;
    const Node& next = *SkipIdentities(body.results[i]).node();
    updates[i] = absl::StrCat("'", next.name, "' (", next.op->name, ")");
    const Value item = ItemFinder(module, map, i).Find();
    if (!item) return CarriesState(updates[i]);
    body.results[i] = item;
  }
  ReadFromStarts(map);
  HOIST_RETURN_IF_ERROR(map.Tidy(module));

  const std::vector<bool> is_used = body.Needed();
  for (int i = 0; i < updates.size(); ++i) {
    if (map.carries[i].gathers() && is_used[i]) return CarriesState(updates[i]);
  }
  return absl::OkStatus();
}

bool StartsBlank(const MapLoop& map, int carry) {
  const Node& start = *SkipIdentities(map.inputs[carry]).node();
  return !start.is_named &&
         (start.Is("TensorListReserve") || start.Is("ZerosLike") ||
          start.Is("EmptyTensorList"));
}

}  // namespace hoist
