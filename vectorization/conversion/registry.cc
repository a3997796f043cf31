#include "hoist/vectorization/conversion/registry.h"

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "hoist/vectorization/conversion/converters.h"

namespace hoist {

template <typename Function>
void Registry<Function>::Add(std::string_view op, Function converter,
                             std::string_view conditions) {
  entries_.insert_or_assign(
      std::string(op), Entry{std::move(converter), std::string(conditions)});
}

template <typename Function>
void Registry<Function>::Add(std::initializer_list<const char*> ops,
                             const Function& converter,
                             std::string_view conditions) {
  for (const char* op : ops) Add(op, converter, conditions);
}

template <typename Function>
const Registry<Function>::Entry* Registry<Function>::Find(
    std::string_view op) const {
  const auto found = entries_.find(op);
  return found == entries_.end() ? nullptr : &found->second;
}

template class Registry<Converter>;
template class Registry<LiftingConverter>;

}  // namespace hoist
