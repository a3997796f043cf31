// Being right under XLA too.
//
// Whoever loads a graph may compile it. Where that would change what a rewrite
// computes, and the target does not tell, the graph finds out for itself.

#ifndef HOIST_VECTORIZATION_CONVERSION_XLA_H_
#define HOIST_VECTORIZATION_CONVERSION_XLA_H_

#include <string>

#include "hoist/graph/rewrite/builder.h"
#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {

// A bool that holds where XLA compiles the graph, and is a constant to XLA.
Value IsCompiled(Builder& b);

// XLA may know only a bound on a size that Hoist knows, as where a selection is
// padded. Gives `x` such that the target xla knows its `shape` too.
Value ExactForXla(Builder& b, Value x, const Shape& shape);

// Runs `under_xla` under XLA, and `elsewhere` otherwise. XLA never sees the
// latter.
Values BuildXlaChoice(Builder& b, const std::string& name,
                      const Values& arguments, BodyBuilder under_xla,
                      BodyBuilder elsewhere);

// For a converter that computes what TensorFlow's own kernel does, of an op for
// which XLA gives other values. There, the op itself runs row by row.
LiftingConverter OutsideXla(LiftingConverter convert);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_CONVERSION_XLA_H_
