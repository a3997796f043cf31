// The loops that Hoist writes to run something for one row at a time.

#ifndef HOIST_VECTORIZATION_CONVERSION_ROW_LOOP_H_
#define HOIST_VECTORIZATION_CONVERSION_ROW_LOOP_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/graph/rewrite/function_builder.h"

namespace hoist {

// `shape` as the list ops spell it.
Value ElementShape(Builder& b, const Shape& shape);

// Adds a While that calls `body` with each row of its first `sliced` arguments,
// and with the others whole. Returns the While and the stacked results, of
// which a row has `shapes`; or null and nothing, if `b` has failed.
std::pair<Node*, Values> BuildRowLoop(Builder& b, Value rows, const Graph& body,
                                      const Values& arguments, int sliced,
                                      const std::vector<Shape>& shapes);

// For batched ops that are wrong on rare values. Gives `results`, unless the
// scalar `is_needed` holds. Then `for_row` computes them again, from a row of
// each of `arguments`. What it returns is filled up to the shapes of a row. No
// gradient passes.
Values RedoByRow(Builder& b, Value is_needed, const Values& results,
                 const Values& arguments, BodyBuilder for_row);

// Such a loop carries its purpose in an attr, so that neither this run nor a
// later one takes it for work that is still to do.
enum class LoopPurpose : uint8_t {
  kNone,
  // It holds what could not be hoisted out of a map.
  kLeftover,
  // It runs only under XLA, in the place of ops that would differ there.
  kForXla,
  // It runs a row program until that has had enough time.
  kRetries,
  // It runs for the batches on which the batched ops beside it would be slower,
  // or give other values.
  kFallback,
};

LoopPurpose PurposeOf(const Node& loop);
void SetPurpose(Node& loop, LoopPurpose purpose);

inline bool IsLeftover(const Node& loop) {
  return PurposeOf(loop) == LoopPurpose::kLeftover;
}

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_CONVERSION_ROW_LOOP_H_
