#include "hoist/graph/v1/frames.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "hoist/graph/ir/status_macros.h"

namespace hoist {
namespace {

// Ops on references have the same structure as the others.
bool IsKind(const Node& node, std::string_view op) {
  return absl::StripPrefix(node.op->name, "Ref") == op;
}

absl::Status Tangled() {
  return absl::UnimplementedError("its loops and branches do not nest");
}

}  // namespace

bool IsSwitch(const Node& node) {
  return IsKind(node, "Switch") || node.Is("_SwitchN");
}

bool IsLoopMerge(const Node& node) {
  return IsKind(node, "Merge") &&
         std::ranges::any_of(node.inputs, [](Value input) {
           return IsKind(*input.node(), "NextIteration");
         });
}

absl::StatusOr<Frames> Frames::Analyze(const Graph& graph) {
  HOIST_ASSIGN_OR_RETURN(const std::vector<Node*> order,
                         graph.TopologicalOrder());
  Frames frames;
  frames.regions_.resize(graph.size());
  for (Node* node : order) {
    if (const absl::Status placed = frames.Place(*node); !placed.ok())
      return absl::UnimplementedError(
          absl::StrCat(placed.message(), " at '", node->name, "'"));
  }
  for (Region& region : frames.regions_)
    region.construct = frames.Find(region.construct);
  for (Construct& construct : frames.constructs_)
    construct.parent.construct = frames.Find(construct.parent.construct);
  for (Node* node : order) {
    const auto owner = frames.owners_.find(node);
    if (owner == frames.owners_.end()) continue;
    Construct& construct =
        frames.constructs_[owner->second = frames.Find(owner->second)];
    (IsSwitch(*node) || IsKind(*node, "Enter") ? construct.entries
                                               : construct.exits)
        .push_back(node);
  }
  return frames;
}

Region Frames::RegionOf(Value value) const {
  const Node& node = *value.node();
  if ((IsSwitch(node) || IsKind(node, "Enter")) && owners_.contains(&node))
    return {owners_.at(&node), value.index()};
  return RegionOf(&node);
}

absl::Status Frames::Place(Node& node) {
  Region& region = regions_[node.id];
  // Branches outside of loops are left as they are, so they need not nest.
  const auto is_in_loop = [&](Value x) { return RegionOf(x).construct >= 0; };
  if (IsKind(node, "Merge") && !IsLoopMerge(node) &&
      std::ranges::any_of(node.inputs, is_in_loop)) {
    for (const Value input : node.inputs) {
      const Region branch = RegionOf(input);
      if (branch.construct < 0 || constructs_[branch.construct].is_frame() ||
          Depth(branch) != Depth(RegionOf(node.inputs[0])))
        return Tangled();
      HOIST_ASSIGN_OR_RETURN(region, Combine(region, {branch.construct, 0}));
    }
    if (region.construct < 0) return Tangled();
    owners_[&node] = region.construct;
    region = constructs_[region.construct].parent;
    return absl::OkStatus();
  }
  for (const Value input : node.inputs) {
    if (IsKind(*input.node(), "NextIteration")) continue;
    HOIST_ASSIGN_OR_RETURN(region, Combine(region, RegionOf(input)));
  }
  for (Node* control : node.control_inputs) {
    HOIST_ASSIGN_OR_RETURN(
        region,
        Combine(region, IsKind(*control, "Enter") ? RegionOf(control->output(0))
                                                  : RegionOf(control)));
  }
  if (IsSwitch(node) && region.construct >= 0) {
    if (node.num_inputs() != 2) return Tangled();
    owners_[&node] = Open(region, SkipIdentities(node.inputs[1]));
  } else if (IsKind(node, "Enter")) {
    const auto [frame, is_new] =
        frames_by_name_.try_emplace(node.Attr<std::string>("frame_name"));
    if (is_new) frame->second = Open(region, Value());
    // All of a frame lies as deep as its first Enter does.
    if (Depth(region) >= constructs_[frame->second].depth) return Tangled();
    owners_[&node] = frame->second;
  } else if (IsKind(node, "Exit")) {
    if (Depth(region) < 2) return Tangled();
    const int frame = constructs_[region.construct].parent.construct;
    if (!constructs_[frame].is_frame()) return Tangled();
    owners_[&node] = frame;
    region = constructs_[frame].parent;
  }
  return absl::OkStatus();
}

int Frames::Open(Region parent, Value predicate) {
  constructs_.push_back({parent, Depth(parent) + 1, predicate});
  return leaders_.emplace_back(static_cast<int>(leaders_.size()));
}

absl::StatusOr<Region> Frames::Combine(Region a, Region b) {
  if (Depth(a) < Depth(b)) std::swap(a, b);
  const Region deeper = a;
  while (Depth(a) > Depth(b)) a = constructs_[a.construct].parent;
  for (; a.construct >= 0; a = constructs_[a.construct].parent,
                           b = constructs_[b.construct].parent) {
    if (a.branch != b.branch) return Tangled();
    if (Find(a.construct) == Find(b.construct)) break;
    const Construct& first = constructs_[a.construct];
    if (first.is_frame() ||
        first.predicate != constructs_[b.construct].predicate)
      return Tangled();
    leaders_[Find(a.construct)] = Find(b.construct);
  }
  return deeper;
}

int Frames::Find(int construct) {
  while (construct >= 0 && leaders_[construct] != construct)
    construct = leaders_[construct] = leaders_[leaders_[construct]];
  return construct;
}

}  // namespace hoist
