#include "hoist/vectorization/algebra/algebra.h"

#include <algorithm>
#include <array>
#include <vector>

#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/rewrite/copier.h"
#include "hoist/graph/rewrite/patterns.h"
#include "hoist/graph/rewrite/rewriter.h"
#include "hoist/vectorization/algebra/identities.h"

namespace hoist {

RowFacts::RowFacts(Module& module, const Graph& body,
                   const std::vector<bool>& varies, Dim rows)
    : module_(module), body_(body), rows_(rows), varies_(varies) {
  AddNewNodes();
  for (const Value result : body.results) ++uses_[result.node()->id];
}

const Node* RowFacts::Dispensable(Value value) const {
  const Node& node = *value.node();
  return Varies(value) && uses_[node.id] == 1 && IsTransparent(node) &&
                 !node.is_parameter() && EffectsOf(module_, node).is_pure()
             ? &node
             : nullptr;
}

void RowFacts::NoteReplacement(const Node& old, const Node& successor) {
  AddNewNodes();
  uses_[successor.id] += uses_[old.id];
}

// The parameters of a copied function are its first nodes.
void RowFacts::AddNewNodes() {
  uses_.resize(body_.size());
  for (const Node* node : body_.nodes().subspan(varies_.size())) {
    bool varies = !EffectsOf(module_, *node).is_repeatable();
    ForEachEdge(module_, *node, [&](Value input) {
      varies |= Varies(input);
      ++uses_[input.node()->id];
    });
    varies_.push_back(varies);
  }
}

absl::StatusOr<bool> AvoidIntermediates(Module& module, Graph& body,
                                        const std::vector<bool>& varies,
                                        Dim rows) {
  constexpr std::array kIdentities = {
      GatherRepeats, SelectFirst,   LookUpOneHot,  SumMaskedTable,
      ReduceMasked,  ReduceUpdated, NormOfProduct, FoldExponent};
  RowFacts facts(module, body, varies, rows);
  return Sweep(module, body, [&](Node& node, Replacements& replacements) {
    if (node.num_outputs() != 1 || !node.op->is_known || !IsTransparent(node) ||
        !facts.Varies(node.output(0)))
      return;
    for (const auto identity : kIdentities) {
      Rewriter b(module, body, node);
      const Value better = identity(b, facts, node);
      if (better && better.shape().Refines(node.types[0].shape) &&
          b.Replace(*better.node(), {better}, replacements).ok())
        return facts.NoteReplacement(node, *better.node());
    }
  });
}

}  // namespace hoist
