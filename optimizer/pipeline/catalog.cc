#include "hoist/optimizer/pipeline/catalog.h"

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hoist/converters/builtin.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/optimizer/pipeline/pipeline.h"

namespace hoist {

std::string ListPasses() {
  std::string text;
  for (const Pass& pass : BuiltinPasses()) {
    absl::StrAppend(&text, pass.name, "\t", pass.description,
                    pass.is_default ? "" : " Not run by default.", "\n");
  }
  return text;
}

std::string ListOps() {
  const Converters& converters = BuiltinConverters();
  std::map<std::string_view, std::string_view> conditions;
  for (const LiftingRegistry* registry :
       {&converters.tensors, &converters.variants, &converters.sources,
        &converters.padded, &converters.packed}) {
    for (const auto& [op, entry] : registry->entries())
      conditions.emplace(op, entry.conditions);
  }
  std::string text;
  for (const auto& [op, condition] : conditions)
    absl::StrAppend(&text, op, condition.empty() ? "" : "\t", condition, "\n");
  return text;
}

std::string ListIrregularOps() {
  const Converters& converters = BuiltinConverters();
  std::map<std::string_view, std::vector<std::string_view>> forms;
  for (const auto& [op, entry] : converters.sources.entries()) forms[op];
  for (const auto& [op, entry] : converters.padded.entries())
    forms[op].emplace_back("padded");
  for (const auto& [op, entry] : converters.packed.entries())
    forms[op].emplace_back("packed");
  for (const OpTraits& op : OpTable()) {
    if (op.kind != NodeKind::kPlain && op.kind != NodeKind::kMapDefun)
      forms[op.name] = {"padded"};
  }
  std::string text;
  for (const auto& [op, taken] : forms) {
    absl::StrAppend(&text, op, "\t", absl::StrJoin(taken, ","), "\t",
                    converters.sources.Find(op) != nullptr ? "source" : "",
                    "\n");
  }
  return text;
}

}  // namespace hoist
