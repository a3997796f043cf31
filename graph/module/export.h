// From valid graphs to messages. Generated nodes get their final names here.

#ifndef HOIST_GRAPH_MODULE_EXPORT_H_
#define HOIST_GRAPH_MODULE_EXPORT_H_

#include "hoist/graph/module/module.h"

namespace hoist {

// Fills in the nodes of `def`.
void ExportTopGraph(Graph& graph, proto::GraphDef& def);

// Fills in the nodes, results and control outputs of `def`, and for a function
// that was not imported its signature and attrs too.
void ExportFunction(Graph& graph, const OpSignature& signature,
                    proto::FunctionDef& def);

}  // namespace hoist

#endif  // HOIST_GRAPH_MODULE_EXPORT_H_
