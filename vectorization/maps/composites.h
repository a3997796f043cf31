// Ragged and sparse tensors, which tf.map_fn wraps in variants for each row.
// What takes their place are slices of the whole on the way in, and joined
// results on the way out.

#ifndef HOIST_VECTORIZATION_MAPS_COMPOSITES_H_
#define HOIST_VECTORIZATION_MAPS_COMPOSITES_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/rewrite/function_builder.h"

namespace hoist {

// Whether the node splits a composite into rows, or builds one from its rows.
bool HandlesAllRows(const Node& node);

// Whether `encoder` splits a composite into rows, and `decoder` is certain to
// take one of those.
bool DecodesRowOf(const Node& encoder, const Node& decoder);

// The outputs of that decoder for row `index`, from the encoder's `inputs`.
Values ReadRow(Builder& b, const Node& encoder, const Values& inputs,
               Value index);

// The shape of the encoder's result, without running it.
Value ShapeOfEncoded(Builder& b, const Node& encoder);

// Whether `encoder` wraps one row, and `decoder` is certain to take a stack of
// those.
bool DecodesStackOf(const Node& encoder, const Node& decoder);

// What a row returns in the place of the encoder's result.
Values PartsOfRow(Builder& b, const Node& encoder);

// What a map declares of such a part.
Shape DeclaredShapeOf(Value part);

// The components of the whole, from those parts of all rows; or the outputs of
// the decoder.
Values AssembleRagged(Builder& b, Values parts, DType splits);
Values AssembleSparse(Builder& b, const Values& parts);
Values Assemble(Builder& b, const Node& decoder, const Values& parts);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_MAPS_COMPOSITES_H_
