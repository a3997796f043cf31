#ifndef HOIST_GRAPH_V1_RAISE_H_
#define HOIST_GRAPH_V1_RAISE_H_

#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/module/module.h"
#include "hoist/graph/v1/frames.h"

namespace hoist {

// A loop of version 1, written anew as a While.
struct RaisedLoop {
  // That While, after those for the loops inside it.
  std::vector<Node*> whiles;
  // Each Exit node, and the output of the While that has its value.
  std::vector<std::pair<Node*, Value>> exits;
};

// Adds the While for the construct `frame`, whose nodes are `members` in order,
// and changes no other node. Branches and loops inside it are raised too. Call
// it within a Transaction.
absl::StatusOr<RaisedLoop> RaiseLoop(Module& module, Graph& graph,
                                     const Frames& frames, int frame,
                                     const std::vector<Node*>& members);

}  // namespace hoist

#endif  // HOIST_GRAPH_V1_RAISE_H_
