// Finds work in a batched graph that treats all rows alike, as the body of a
// map would: pointwise ops, and those along the last axis.

#ifndef HOIST_COMPILER_CLUSTERS_H_
#define HOIST_COMPILER_CLUSTERS_H_

#include <optional>
#include <vector>

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ir/uses.h"
#include "hoist/graph/module/module.h"

namespace hoist::compiler {

// Nodes of which only the last is needed by others.
struct Cluster {
  // In topological order.
  std::vector<Node*> nodes;
  // So many first axes of each result count the rows. At most one more follows.
  int leading = 0;
};

class ClusterFinder {
 public:
  // `order` has the nodes of a graph, with their types, in topological order.
  ClusterFinder(Module& module, const Uses& uses,
                const std::vector<Node*>& order);

  // The best that ends at `root`. It may be empty.
  Cluster At(Node& root) const;

 private:
  Cluster Grow(Node& root, int leading) const;

  Module& module_;
  const Uses& uses_;
  // By id.
  std::vector<int> positions_;
};

// What a cluster does for one row.
struct RowFunction {
  Graph graph;
  // For each parameter, what it stands for, and whether that has rows.
  std::vector<Value> inputs;
  std::vector<bool> varies;
};

std::optional<RowFunction> ForOneRow(Module& module, const Cluster& cluster);

}  // namespace hoist::compiler

#endif  // HOIST_COMPILER_CLUSTERS_H_
