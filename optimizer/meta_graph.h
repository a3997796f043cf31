#ifndef HOIST_OPTIMIZER_META_GRAPH_H_
#define HOIST_OPTIMIZER_META_GRAPH_H_

#include "hoist/optimizer/pass.h"
#include "hoist/proto/saved_model.pb.h"

namespace hoist {

// The nodes and functions that the rest of `meta_graph` may refer to.
Scope ScopeOf(const proto::MetaGraphDef& meta_graph);

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_META_GRAPH_H_
