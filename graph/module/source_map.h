// Where in the user's program each node was made.

#ifndef HOIST_GRAPH_MODULE_SOURCE_MAP_H_
#define HOIST_GRAPH_MODULE_SOURCE_MAP_H_

#include <string>

#include "absl/container/flat_hash_map.h"
#include "hoist/graph/ir/graph.h"

namespace hoist {

namespace proto {
class GraphDebugInfo;
class GraphDef;
}  // namespace proto

class SourceMap {
 public:
  // Both must outlive the map.
  SourceMap(const proto::GraphDef& def, const proto::GraphDebugInfo& traces);

  // "file:line" of the node that `node` is, or is a copy of; or else empty.
  std::string Locate(const Node& node) const;

 private:
  const proto::GraphDebugInfo& traces_;
  // Of the nodes that are in a function.
  absl::flat_hash_map<const proto::NodeDef*, const std::string*> functions_;
};

}  // namespace hoist

#endif  // HOIST_GRAPH_MODULE_SOURCE_MAP_H_
