#ifndef HOIST_OPTIMIZER_FORMATS_META_GRAPH_H_
#define HOIST_OPTIMIZER_FORMATS_META_GRAPH_H_

#include "hoist/optimizer/passes/pass.h"
#include "hoist/proto/saved_model.pb.h"

namespace hoist {

// Runs the pipeline, and keeps whatever the rest of `meta_graph` may refer to.
// `debug_info`, unless it is null, stands for that of the graph.
absl::StatusOr<Report> OptimizeMetaGraph(
    proto::MetaGraphDef& meta_graph, const OptimizeOptions& options,
    const proto::GraphDebugInfo* debug_info);

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_FORMATS_META_GRAPH_H_
