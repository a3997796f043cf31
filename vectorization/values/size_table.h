#ifndef HOIST_VECTORIZATION_VALUES_SIZE_TABLE_H_
#define HOIST_VECTORIZATION_VALUES_SIZE_TABLE_H_

#include "absl/container/flat_hash_map.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/vectorization/values/lifted.h"

namespace hoist {

// The symbols that are known to be the same in all rows, each with a tensor of
// the batched graph that it can be read from.
class SizeTable {
 public:
  // Records the symbols of `type`, which `lifted` holds.
  void Add(const TensorType& type, const Lifted& lifted);

  // Whether all rows have one such size or shape, and it can be computed.
  bool Has(Dim size) const { return size.known() || sources_.contains(size); }
  bool Has(const Shape& shape) const;

  // Computes it, in int32. Fails unless Has().
  Value Size(Builder& b, Dim size) const;
  Value ShapeVector(Builder& b, const Shape& shape) const;

  // The same for a scalar or vector of integers that consists of such sizes.
  bool HasElements(const TensorType& type) const;
  Value Elements(Builder& b, const TensorType& type) const;

 private:
  struct Source {
    Value tensor;
    // For a shape of unknown rank, the axis where it begins.
    int axis;
  };

  absl::flat_hash_map<Dim, Source> sources_;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_VALUES_SIZE_TABLE_H_
