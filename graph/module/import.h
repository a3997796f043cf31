// From messages to graphs. Whatever these return has passed validation.

#ifndef HOIST_GRAPH_MODULE_IMPORT_H_
#define HOIST_GRAPH_MODULE_IMPORT_H_

#include "absl/status/statusor.h"
#include "hoist/graph/module/module.h"

namespace hoist {

absl::StatusOr<Graph> ImportTopGraph(Module& module,
                                     const proto::GraphDef& def);

// `bindings` gives values to the function's attrs. If it is null, they stay
// placeholders, and the dtypes that depend on them stay unknown.
absl::StatusOr<Graph> ImportFunction(Module& module,
                                     const proto::FunctionDef& def,
                                     const AttrMap* bindings);

}  // namespace hoist

#endif  // HOIST_GRAPH_MODULE_IMPORT_H_
