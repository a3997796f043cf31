// What the graph around a map loop does with its outputs.

#ifndef HOIST_VECTORIZATION_LOOPS_LOOP_OUTPUTS_H_
#define HOIST_VECTORIZATION_LOOPS_LOOP_OUTPUTS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ir/uses.h"
#include "hoist/vectorization/loops/loop_analysis.h"

namespace hoist {

struct LoopOutputs {
  // A node that stacks or concatenates the list that a carry ends as.
  struct Stack {
    int carry;
    Node* node;
    bool stops_gradient = false;
  };

  std::vector<Stack> stacks;
  // The carries that have other uses.
  std::vector<int> needed;
  // The nodes that hand on the others, and that something waits for.
  std::vector<Node*> forwarders;
  // What comes after the loop and leads nowhere.
  std::vector<Node*> dead;
};

// Fails if the batched form cannot give an output that is in use.
absl::StatusOr<LoopOutputs> FindLoopOutputs(const Graph& graph,
                                            const Uses& uses, Node& loop,
                                            const MapLoop& map);

// All that is done with a stack: each Sum or Mean of its rows, and the nodes
// that hand it on to those. Nothing, if there is more.
struct StackSums {
  std::vector<Node*> sums;
  std::vector<Node*> forwarders;
};
StackSums FindSumsOf(const Uses& uses, Node& stack);

// Whether `node` looks like one of the Identity nodes that tf.while_loop puts
// on every output in a plain tf.Graph, and that nothing consumes.
bool IsStrayIdentity(const Uses& uses, const Node& node);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_LOOPS_LOOP_OUTPUTS_H_
