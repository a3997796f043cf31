// Running a batched body on a bounded number of rows at a time.

#ifndef HOIST_VECTORIZATION_CHUNKS_H_
#define HOIST_VECTORIZATION_CHUNKS_H_

#include <vector>

#include "hoist/graph/builder.h"
#include "hoist/graph/function_builder.h"
#include "hoist/vectorization/engine.h"

namespace hoist {

// Emits a loop that calls `run` with each chunk of `arguments`, which are those
// of `body`, and joins the results. An empty batch is one empty chunk. Adds the
// loop to `controls`.
Values RunInChunks(Builder& b, const BatchedFunction& body,
                   const Values& arguments, std::vector<Node*>& controls,
                   BodyBuilder run);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_CHUNKS_H_
