// Version 1 control flow: where each node of a graph lies among its loops and
// branches.

#ifndef HOIST_GRAPH_V1_FRAMES_H_
#define HOIST_GRAPH_V1_FRAMES_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "hoist/graph/ir/graph.h"

namespace hoist {

// One branch of a construct. The default is the graph itself.
struct Region {
  int construct = -1;
  int branch = 0;
};

// The frame of a loop, or Switch nodes that act together. The body of a loop is
// branch 1 of its Switch nodes, which lie in its frame.
struct Construct {
  bool is_frame() const { return !predicate; }

  Region parent;
  int depth = 0;
  Value predicate;
  // Enter and Exit nodes, or Switch and Merge nodes.
  std::vector<Node*> entries;
  std::vector<Node*> exits;
};

class Frames {
 public:
  // Fails if the constructs do not nest.
  static absl::StatusOr<Frames> Analyze(const Graph& graph);

  // Some have no entries, as they turned out to be part of another.
  const std::vector<Construct>& constructs() const { return constructs_; }

  // Entries, and the exits of a construct, lie in the region around it.
  Region RegionOf(const Node* node) const { return regions_[node->id]; }
  Region RegionOf(Value value) const;
  int Depth(Region region) const {
    return region.construct < 0 ? 0 : constructs_[region.construct].depth;
  }

 private:
  absl::Status Place(Node& node);
  int Open(Region parent, Value predicate);
  // The region of a node that has inputs from both.
  absl::StatusOr<Region> Combine(Region a, Region b);
  int Find(int construct);

  std::vector<Construct> constructs_;
  // For each construct, one that it is part of, or itself.
  std::vector<int> leaders_;
  std::vector<Region> regions_;
  // The construct that an Enter or a Switch leads into, or a Merge out of.
  absl::flat_hash_map<const Node*, int> owners_;
  absl::flat_hash_map<std::string, int> frames_by_name_;
};

bool IsSwitch(const Node& node);
// Whether `node` joins the start of a loop variable with its next value.
bool IsLoopMerge(const Node& node);

}  // namespace hoist

#endif  // HOIST_GRAPH_V1_FRAMES_H_
