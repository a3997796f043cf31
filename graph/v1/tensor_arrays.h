#ifndef HOIST_GRAPH_V1_TENSOR_ARRAYS_H_
#define HOIST_GRAPH_V1_TENSOR_ARRAYS_H_

#include <optional>
#include <utility>
#include <vector>

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ir/uses.h"
#include "hoist/graph/module/module.h"

namespace hoist {

// A TensorArray of version 1, turned into a TensorList in place. The list takes
// the way of its flow, and the shape of its items that of its handle.
class ArrayAsList {
 public:
  // Null, with nothing changed, unless the flow shows all that happens to it.
  static std::optional<ArrayAsList> Convert(Module& module, Graph& graph,
                                            const Uses& uses, Node& array);

  // Makes the list of a tensor, if that is now known to fill it. Returns
  // whether it has.
  bool FillAtOnce(Module& module);

  // Each node that has changed, and what it was.
  const std::vector<std::pair<Node*, Node>>& changes() const {
    return changes_;
  }
  void Undo() &&;

 private:
  std::vector<std::pair<Node*, Node>> changes_;
  // The TensorListReserve.
  Node* start_ = nullptr;
};

}  // namespace hoist

#endif  // HOIST_GRAPH_V1_TENSOR_ARRAYS_H_
