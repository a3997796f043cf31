#include "hoist/compiler/rules/rules.h"

namespace hoist::compiler {

const Rules& BuiltinRules() {
  static const Rules* const kRules = [] {
    auto* rules = new Rules;
    for (const auto add :
         {AddControlFlowRules, AddIndexingRules, AddLayoutRules, AddListRules,
          AddPointwiseRules, AddProductRules, AddReductionRules,
          AddSlicingRules, AddSolverRules, AddSourceRules})
      add(*rules);
    return rules;
  }();
  return *kRules;
}

}  // namespace hoist::compiler
