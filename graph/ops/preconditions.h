// Each of these says whether a node's shapes and constant operands are certain
// to suit its op. op_table.cc says which op has which.

#ifndef HOIST_GRAPH_OPS_PRECONDITIONS_H_
#define HOIST_GRAPH_OPS_PRECONDITIONS_H_

#include "hoist/graph/ir/graph.h"

namespace hoist {

bool Always(const Node& node);
bool AllSameShape(const Node& node);
bool AllBroadcast(const Node& node);
bool HasValidAxes(const Node& node);
bool ExpandsValidAxis(const Node& node);
bool KeepsElementCount(const Node& node);
bool SqueezesOnes(const Node& node);
bool Packs(const Node& node);
bool Unpacks(const Node& node);
bool Concatenates(const Node& node);
bool SlicesInRange(const Node& node);
bool Multiplies(const Node& node);
bool HasKnownResult(const Node& node);
bool HasAxis(const Node& node);

}  // namespace hoist

#endif  // HOIST_GRAPH_OPS_PRECONDITIONS_H_
