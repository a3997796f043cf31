#include "hoist/vectorization/loops/choices.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/inliner.h"
#include "hoist/vectorization/conversion/speculation.h"

namespace hoist {
namespace {

// Whether pure nodes compute both in the same way.
bool AreComputedAlike(Module& module, Value x, Value y, int depth = 0) {
  constexpr int kDeepest = 6;
  x = SkipIdentities(x);
  y = SkipIdentities(y);
  if (x == y) return true;
  const Node& first = *x.node();
  const Node& second = *y.node();
  return depth < kDeepest && !first.is_parameter() && first.op == second.op &&
         x.index() == y.index() && EffectsOf(module, first).is_pure() &&
         AttrKey(first.attrs) == AttrKey(second.attrs) &&
         std::ranges::equal(
             first.inputs, second.inputs,
             [&](Value p, Value q) {
               return AreComputedAlike(module, p, q, depth + 1);
             });
}

// What a row makes of a carry if a condition holds. Otherwise that stays.
struct Update {
  Value condition;
  Value item;
  // Whether rows for which it does not hold may compute the item too.
  bool is_harmless = true;
};

std::optional<Update> UpdateOf(Builder& b, int carry) {
  const Value next = SkipIdentities(b.graph().results[carry]);
  const Node& node = *next.node();
  if (HasGradientOverride(node)) return std::nullopt;
  if (node.IsOneOf({"Select", "SelectV2"}) &&
      ParameterOf(node.inputs[2]) == carry)
    return Update{SkipIdentities(node.inputs[0]), node.inputs[1]};
  if (KindOf(node) != NodeKind::kIf || node.inputs[0].rank() != 0 ||
      !EffectsOf(b.module(), node).is_pure())
    return std::nullopt;
  std::vector<Graph> branches = SpecializeBranches(b.module(), node);
  if (branches.size() != 2) return std::nullopt;
  const int kept = ParameterOf(branches[1].results[next.index()]);
  if (kept < 0 || ParameterOf(node.inputs[kept + 1]) != carry)
    return std::nullopt;
  Graph& taken = branches[0];
  taken.results = {taken.results[next.index()]};
  taken.Prune();
  const Value item =
      Inline(b, taken, absl::MakeConstSpan(node.inputs).subspan(1)).results[0];
  if (!item) return std::nullopt;
  return Update{SkipIdentities(node.inputs[0]), item,
                MayRunForAllRows(b.module().costs(), taken)};
}

// The role of the carry that `test` compares with a rival, and that rival.
std::optional<std::pair<Carry, Value>> ContestOf(const MapLoop& map,
                                                 const Node& test) {
  const bool is_greater = test.IsOneOf({"Greater", "GreaterEqual"});
  if (!is_greater && !test.IsOneOf({"Less", "LessEqual"})) return std::nullopt;
  const Shape& shape = test.types[0].shape;
  for (const int side : {0, 1}) {
    if (!map.Has(test.inputs[side], Carry::Role::kStore) || !shape.has_rank() ||
        !test.inputs[side].shape().SameAs(shape))
      continue;
    return std::pair(
        Carry{.role = Carry::Role::kChoose,
              .op = is_greater == (side == 1) ? "Max" : "Min",
              .last_wins = test.IsOneOf({"GreaterEqual", "LessEqual"}),
              .key = ParameterOf(test.inputs[side])},
        test.inputs[1 - side]);
  }
  return std::nullopt;
}

bool CanReplace(const MapLoop& map, int carry, Value item) {
  return item && !IsHandle(item.dtype()) &&
         item.shape().SameAs(map.inputs[carry].shape());
}

// Where each element has its own contest, one number may stand for all.
Value ItemFor(Builder& b, MapLoop& map, int carry, const Update& update) {
  if (update.condition.rank() == 0) return update.item;
  if (!map.inputs[carry].shape().SameAs(update.condition.shape())) return {};
  return update.item.rank() == 0
             ? b.BroadcastTo(update.item,
                             b.ShapeOf(map.AddInvariant(map.inputs[carry])))
             : update.item;
}

}  // namespace

absl::Status FindChoices(Module& module, MapLoop& map) {
  Graph& body = map.body;
  Builder b(module, body, "choice");
  bool has_tried = false;
  for (int id = 0, size = body.size(); id < size; ++id) {
    const Value test = body.nodes()[id]->output(0);
    const auto contest = ContestOf(map, *test.node());
    if (!contest) continue;
    has_tried = true;
    const auto [role, rival] = *contest;
    const std::optional<Update> best = UpdateOf(b, role.key);
    if (!best || best->condition != test ||
        !AreComputedAlike(module, best->item, rival))
      continue;
    for (int i = 0; i < map.carries.size(); ++i) {
      if (map.carries[i].role != Carry::Role::kStore) continue;
      const std::optional<Update> own =
          i == role.key ? Update{test, rival} : UpdateOf(b, i);
      if (!own || own->condition != test || !own->is_harmless) continue;
      if (const Value item = ItemFor(b, map, i, *own);
          CanReplace(map, i, item)) {
        map.carries[i] = role;
        body.results[i] = item;
      }
    }
  }
  return has_tried ? map.Tidy(module) : absl::OkStatus();
}

Value FindLastItem(Builder& b, MapLoop& map, int carry) {
  const int counter = map.FirstCounter();
  if (counter < 0) return {};
  std::optional<Update> update = UpdateOf(b, carry);
  if (!update)
    update = Update{b.Constant(1, DType::kBool), map.body.results[carry]};
  const auto [condition, item, is_harmless] = *update;
  if (condition.rank() != 0 || condition.dtype() != DType::kBool ||
      !is_harmless || !CanReplace(map, carry, item) ||
      map.body.Ancestors({item.node()})[carry])
    return {};
  // The key starts at 0, as a counter does. Rows that assign tie with that.
  const Value start = map.inputs[counter];
  const Value key = b.Sub(b.Cast(condition, start.dtype()), 1);
  if (!key) return {};
  map.carries[carry] = {.role = Carry::Role::kChoose,
                        .op = "Max",
                        .last_wins = true,
                        .key = static_cast<int>(map.carries.size())};
  map.AddCarry(map.carries[carry], start, key.type());
  map.body.results.back() = key;
  return item;
}

}  // namespace hoist
