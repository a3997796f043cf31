// Running a batched body on a bounded number of rows at a time.

#ifndef HOIST_VECTORIZATION_SCHEDULE_CHUNKS_H_
#define HOIST_VECTORIZATION_SCHEDULE_CHUNKS_H_

#include <vector>

#include "hoist/graph/rewrite/builder.h"
#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/vectorization/conversion/batched_function.h"

namespace hoist {

struct Chunking {
  // The most rows in one, a positive int32.
  Value rows;
  // How many may be under way together.
  int at_once = 1;
  // If not null, a bool for each row: whether it must be alone in its chunk.
  // There must then be a row.
  Value is_alone;
};

// Emits a loop that calls `run` with each chunk of `arguments`, which are those
// of `body`, and joins the results. An empty batch is one empty chunk, except
// for an exporter, which needs a row. Adds the loop to `controls`.
Values RunInChunks(Builder& b, const BatchedFunction& body,
                   const Chunking& chunking, const Values& arguments,
                   std::vector<Node*>& controls, BodyBuilder run);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_SCHEDULE_CHUNKS_H_
