#include "hoist/vectorization/schedule/regions.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/ops/custom_gradient.h"
#include "hoist/graph/rewrite/copier.h"
#include "hoist/vectorization/schedule/windows.h"

namespace hoist {
namespace {

using Place = Outcome::Place;

class RegionFinder {
 public:
  RegionFinder(Module& module, const Trial& trial,
               absl::FunctionRef<bool(const Amount&)> is_bulky)
      : module_(module),
        trial_(trial),
        nodes_(trial.source().nodes()),
        is_bulky_(is_bulky),
        measure_(TypesOf(trial.source().parameters)),
        covered_(CoveredGroups(trial.source())),
        leaders_(nodes_.size()),
        is_member_(nodes_.size()),
        last_user_(nodes_.size()),
        uses_(nodes_.size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  std::vector<Region> Run() && {
    Group();
    std::vector<Region> regions;
    for (const auto& [first, last] : Spans())
      regions.push_back(Cut(Between(first, last)));
    return regions;
  }

 private:
  bool IsInner(const Node* node) const {
    return !node->is_parameter() && trial_[node].place != Place::kUnneeded;
  }

  int Leader(int id) {
    while (leaders_[id] != id) id = leaders_[id] = leaders_[leaders_[id]];
    return id;
  }

  // Whether `value` has to stay in one region with its user.
  bool Binds(Value value, const Node* user) const {
    const Outcome::Output& held = trial_[value];
    if (held.form == Form::kUniform || !IsInner(value.node())) return false;
    if (held.is_irregular() || IsHandle(value.dtype())) return true;
    // Converters look into these, for what is uniform in a slice's bounds.
    if (value.node()->Is("Pack") && IsInteger(value.dtype()) &&
        value.rank() == 1)
      return true;
    // Several views of one tensor would each be split into chunks.
    const bool is_own_view =
        SharesMemory(*value.node()) && uses_[value.node()->id] == 1;
    return trial_[user].place == Place::kHoisted &&
           trial_[value.node()].place == Place::kHoisted &&
           (is_own_view || is_bulky_(measure_.Bytes(value.type())));
  }

  // `is_looped` says whether the loop has some of the node's group.
  bool IsCostly(const Node& node, bool is_looped) const {
    const Outcome& outcome = trial_[&node];
    if (is_looped)
      return !WindowsOf(node).empty() || trial_.IsConvertedWithOwnSizes(node);
    return is_bulky_(outcome.scratch) ||
           std::ranges::any_of(outcome.outputs, &Outcome::Output::varies);
  }

  // Marks the groups that have a costly node.
  void Group() {
    for (const Node* node : nodes_) {
      if (!IsInner(node)) continue;
      ForEachEdge(module_, *node, [&](Value input) {
        last_user_[input.node()->id] = node->id;
        ++uses_[input.node()->id];
      });
    }
    for (const Node* node : nodes_) {
      if (!IsInner(node)) continue;
      ForEachEdge(module_, *node, [&](Value input) {
        if (Binds(input, node))
          leaders_[Leader(input.node()->id)] = Leader(node->id);
      });
    }
    for (const std::vector<Node*>& group : covered_) {
      for (const Node* node : group) {
        if (IsInner(node))
          leaders_[Leader(node->id)] = Leader(group.back()->id);
      }
    }
    std::vector<bool> is_looped(nodes_.size());
    for (const Node* node : nodes_) {
      if (trial_[node].place == Place::kLooped)
        is_looped[Leader(node->id)] = true;
    }
    std::vector<bool> is_costly(nodes_.size());
    for (const Node* node : nodes_) {
      const int leader = Leader(node->id);
      if (IsInner(node) && IsCostly(*node, is_looped[leader]))
        is_costly[leader] = true;
    }
    for (const Node* node : nodes_)
      is_member_[node->id] = is_costly[Leader(node->id)];
  }

  // Groups whose ids overlap become one, so no two can depend on each other.
  std::vector<std::pair<int, int>> Spans() {
    std::vector<int> last_of(nodes_.size());
    for (const Node* node : nodes_) last_of[Leader(node->id)] = node->id;
    std::vector<std::pair<int, int>> spans;
    for (int id = 0; id < nodes_.size(); ++id) {
      if (!is_member_[id]) continue;
      if (spans.empty() || spans.back().second < id) spans.emplace_back(id, id);
      spans.back().second = std::max(spans.back().second, last_of[Leader(id)]);
    }
    return spans;
  }

  void ForEachBefore(const Node& node, auto visit) const {
    ForEachEdge(module_, node, [&](Value input) { visit(input.node()->id); });
    for (const Node* control : node.control_inputs) visit(control->id);
  }

  // The members in a span, and all that lies between them.
  std::vector<Node*> Between(int first, int last) const {
    const auto span = nodes_.subspan(first, last - first + 1);
    std::vector<bool> follows(is_member_.begin() + first,
                              is_member_.begin() + last + 1);
    std::vector<bool> leads = follows;
    for (const Node* node : span) {
      ForEachBefore(*node, [&](int id) {
        if (id >= first && follows[id - first])
          follows[node->id - first] = true;
      });
    }
    std::vector<Node*> members;
    for (Node* node : span | std::views::reverse) {
      if (!leads[node->id - first] || !follows[node->id - first]) continue;
      members.push_back(node);
      ForEachBefore(*node, [&](int id) {
        if (id >= first) leads[id - first] = true;
      });
    }
    std::ranges::reverse(members);
    return members;
  }

  std::vector<Value> Outputs(const absl::flat_hash_set<const Node*>& inside,
                             int first, int last) const {
    std::vector<Value> outputs;
    const auto leave = [&](Value value) {
      if (inside.contains(value.node()) && !IsKnown(value) &&
          std::ranges::count(outputs, value) == 0)
        outputs.push_back(value);
    };
    for (const Node* user : nodes_.subspan(first, last - first + 1)) {
      if (IsInner(user) && !inside.contains(user))
        ForEachEdge(module_, *user, leave);
    }
    std::ranges::for_each(trial_.source().results, leave);
    return outputs;
  }

  Region Cut(const std::vector<Node*>& members) const {
    const absl::flat_hash_set<const Node*> inside(members.begin(),
                                                  members.end());
    Region region{.members = members};
    absl::flat_hash_set<Value> seen;
    int last = members.back()->id;
    for (const Node* member : members) {
      // Each copy of an op with a seed would draw the same numbers.
      region.is_closed &=
          !HasOpaqueGradient(*member) && !EffectsOf(module_, *member).seeded;
      last = std::max(last, last_user_[member->id]);
      region.is_looped |= trial_[member].place == Place::kLooped;
      region.is_padded |= trial_[member].pads;
      region.is_irregular |=
          std::ranges::any_of(trial_[member].outputs, &Outcome::Output::varies);
      ForEachEdge(module_, *member, [&](Value input) {
        if (inside.contains(input.node()) || !seen.insert(input).second) return;
        if (input.node()->Is("Const") &&
            module_.costs().RepeatsInLoop(input.type())) {
          region.constants.push_back(input.node());
        } else {
          region.inputs.push_back(input);
        }
      });
      for (Node* control : member->control_inputs) {
        if (!inside.contains(control)) region.waits_for.push_back(control);
      }
    }
    for (const std::vector<Node*>& group : covered_) {
      region.is_closed &= std::ranges::all_of(group, [&](const Node* node) {
        return !IsInner(node) ||
               inside.contains(node) == inside.contains(group.back());
      });
    }
    region.outputs = Outputs(inside, members.front()->id, last);

    const auto is_uniform = [&](Value x) {
      return trial_[x].form == Form::kUniform;
    };
    const auto is_plain = [&](Value x) {
      return !trial_[x].is_irregular() && !IsHandle(x.dtype()) &&
             trial_[x].shape;
    };
    const auto others = std::ranges::stable_partition(
        region.inputs, [&](Value x) { return !is_uniform(x); });
    region.is_closed &=
        std::all_of(region.inputs.begin(), others.begin(), is_plain) &&
        !region.outputs.empty() &&
        std::ranges::all_of(region.outputs, [&](Value x) {
          return is_plain(x) || trial_[x].form == Form::kJoined;
        });
    return region;
  }

  Module& module_;
  const Trial& trial_;
  const absl::Span<Node* const> nodes_;
  const absl::FunctionRef<bool(const Amount&)> is_bulky_;
  const Measure measure_;
  const std::vector<std::vector<Node*>> covered_;
  // By id.
  std::vector<int> leaders_;
  std::vector<bool> is_member_;
  std::vector<int> last_user_;
  std::vector<int> uses_;
};

}  // namespace

std::vector<Region> FindRegions(
    Module& module, const Trial& trial,
    absl::FunctionRef<bool(const Amount&)> is_bulky) {
  if (trial.outcomes.empty()) return {};
  return RegionFinder(module, trial, is_bulky).Run();
}

}  // namespace hoist
