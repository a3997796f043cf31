#include "hoist/optimizer/pipeline/catalog.h"

#include <map>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "hoist/converters/builtin.h"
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
  // What a source asks for is all that it takes, unless it says nothing.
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

}  // namespace hoist
