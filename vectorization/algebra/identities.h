// Each identity returns what is to replace the output of a node, or null. It
// need not clean up.

#ifndef HOIST_VECTORIZATION_ALGEBRA_IDENTITIES_H_
#define HOIST_VECTORIZATION_ALGEBRA_IDENTITIES_H_

#include <vector>

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/module/module.h"
#include "hoist/graph/rewrite/builder.h"

namespace hoist {

// What is known of the nodes that an identity looks at.
class RowFacts {
 public:
  RowFacts(Module& module, const Graph& body, const std::vector<bool>& varies,
           Dim rows);

  Dim rows() const { return rows_; }
  // Whether rows may differ in it.
  bool Varies(Value value) const { return varies_[value.node()->id]; }
  // The node of `value`, if that varies and goes when its one user does.
  const Node* Dispensable(Value value) const;

  // Takes in the nodes that have been added, among which is `successor`.
  void NoteReplacement(const Node& old, const Node& successor);

 private:
  void AddNewNodes();

  Module& module_;
  const Graph& body_;
  Dim rows_;
  // By id.
  std::vector<bool> varies_;
  std::vector<int> uses_;
};

// A slice of a pointwise result is that op on slices. Of a roll or an update,
// it is a gather.
Value SelectFirst(Builder& b, const RowFacts& facts, const Node& node);

// tf.repeat is a gather.
Value GatherRepeats(Builder& b, const RowFacts& facts, const Node& node);

// A product of a one-hot and a shared table is a gather.
Value LookUpOneHot(Builder& b, const RowFacts& facts, const Node& node);

// The sum of the lines of a shared table that a mask selects is a product.
Value SumMaskedTable(Builder& b, const RowFacts& facts, const Node& node);

// A reduction over what a mask selects is one over all, with the rest neutral.
Value ReduceMasked(Builder& b, const RowFacts& facts, const Node& node);

// A shared table is reduced once, whichever item each row replaces in it.
Value ReduceUpdated(Builder& b, const RowFacts& facts, const Node& node);

// The gradient of x ** n computes n - 1, which hides that it is a small power.
Value FoldExponent(Builder& b, const RowFacts& facts, const Node& node);

// The norm of a product follows from its factors.
Value NormOfProduct(Builder& b, const RowFacts& facts, const Node& node);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ALGEBRA_IDENTITIES_H_
