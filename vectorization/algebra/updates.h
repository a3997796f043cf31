#ifndef HOIST_VECTORIZATION_ALGEBRA_UPDATES_H_
#define HOIST_VECTORIZATION_ALGEBRA_UPDATES_H_

#include <optional>

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/rewrite/builder.h"

namespace hoist {

// A table with another item at one position of axis 0.
struct Update {
  // Emits the last two members. The graph fails if the table has no such item.
  static std::optional<Update> Of(Builder& b, const Node& node);

  Value table;
  Value position;
  Value item;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ALGEBRA_UPDATES_H_
